#include "kernel/sources/returns.h"

#include <string.h>

#include "base/glob.h"

/* Weak ones are sanitizers' wrappers, which C programs have too. */
static bool has_strong_symbol(const struct binary *binary, const char *name)
{
	struct symbol_search search = { binary, { name, strlen(name) } };

	while (symbol_search_next(&search))
		if (GELF_ST_BIND(search.symbol.st_info) != STB_WEAK)
			return true;
	return false;
}

const char *binary_return_danger(const struct binary *binary)
{
	static const char *const unwinders[] = { "__gxx_personality_v0", "__cxa_throw",
						 "rust_eh_personality" };
	GElf_Shdr header;

	if (binary_section(binary, ".gopclntab", &header) ||
	    binary_section(binary, ".note.go.buildid", &header))
		return "Go's moving stacks";
	for (size_t i = 0; i < ARRAY_SIZE(unwinders); i++)
		if (has_strong_symbol(binary, unwinders[i]))
			return "exceptions that pass through it";
	return NULL;
}

const char *function_return_danger(const struct binary *binary, const char *function,
				   uint64_t offset)
{
	static const char *const readers[] = { "setjmp",      "sigsetjmp", "vfork",   "getcontext",
					       "swapcontext", "dlopen",	   "dlmopen", "dlsym",
					       "dlvsym",      "backtrace", "mcount",  "fentry__" };
	static const char *const uncalled[] = { "restore_rt",	 "start_context", "dl_runtime_*",
						"dl_start_user", "Unwind_*",	  "dl_tlsdesc_*" };

	function += strspn(function, "_");
	for (size_t i = 0; i < ARRAY_SIZE(readers); i++)
		if (!strcmp(function, readers[i]))
			return "a function that uses its return address";
	for (size_t i = 0; i < ARRAY_SIZE(uncalled); i++)
		if (glob_match(uncalled[i], function))
			return "code that is not entered by a plain call";
	return offset == binary_offset(binary, binary->header.e_entry, PF_X)
		       ? "the start of the program"
		       : NULL;
}
