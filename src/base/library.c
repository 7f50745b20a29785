#include "base/library.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int library_load(const char *soname, const struct library_symbol *symbols, size_t count,
		 struct error *err)
{
	void *library = dlopen(soname, RTLD_LAZY);

	for (size_t i = 0; i < count; i++)
		if (!library || !(*symbols[i].address = dlsym(library, symbols[i].name)))
			return error_set(err, ELIBACC, "%s", dlerror());
	return 0;
}

struct path library_installed(const char *name)
{
	static const char *const folders[] = { "", "../lib/" };
	char self[PATH_MAX], guess[2 * PATH_MAX];
	struct path path = { "" };
	Dl_info info;

	if (!(dladdr(folders, &info) && strstr(info.dli_fname, ".so") &&
	      realpath(info.dli_fname, self)) &&
	    !realpath("/proc/self/exe", self))
		return path;
	*basename(self) = '\0';
	for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
		snprintf(guess, sizeof(guess), "%s%s%s", self, folders[i], name);
		if (realpath(guess, path.text))
			return path;
	}
	return (struct path){ "" };
}

int library_preload(const char *name, variable_extender *extend, void *environment,
		    struct error *err)
{
	const struct path library = library_installed(name);

	if (!library.text[0])
		return error_set(err, ENOENT,
				 "cannot find %s in the lib folder of this installation", name);
	if (strpbrk(library.text, ": "))
		return error_set(err, EINVAL,
				 "%s cannot be preloaded: its path has a space or a colon\n"
				 "Install Sillage in another folder.",
				 library.text);
	/* A program built with AddressSanitizer refuses to start behind any preloaded library. */
	if (extend(environment, "ASAN_OPTIONS", "verify_asan_link_order=0", err))
		return -1;
	return extend(environment, "LD_PRELOAD", library.text, err);
}
