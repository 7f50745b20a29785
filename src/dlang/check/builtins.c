/* D's own variables. */
#include <string.h>

#include "dlang/check/parts.h"
#include "dlang/parse/parser.h"

#ifdef __x86_64__
#define HAS_UNWINDER true
#else
#define HAS_UNWINDER false
#endif

static const struct builtin {
	const char *name;
	enum d_builtin number;
	const char *type;
} builtins[] = {
	{ "caller", D_CALLER, "uintptr_t" },
	{ "cpu", D_CPU, "processorid_t" },
	{ "curthread", D_CURTHREAD, "struct task_struct *" },
	{ "epid", D_EPID, "uint_t" },
	{ "errno", D_ERRNO, "int" },
	{ "execname", D_EXECNAME, "string" },
	{ "gid", D_GID, "gid_t" },
	{ "id", D_PROBE_ID, "uint_t" },
	{ "ipl", D_IPL, "uint_t" },
	{ "pid", D_PID, "pid_t" },
	{ "ppid", D_PPID, "pid_t" },
	{ "probefunc", D_PROBEFUNC, "string" },
	{ "probemod", D_PROBEMOD, "string" },
	{ "probename", D_PROBENAME, "string" },
	{ "probeprov", D_PROBEPROV, "string" },
	{ "stackdepth", D_STACKDEPTH, "uint32_t" },
	{ "tid", D_TID, "id_t" },
	{ "timestamp", D_TIMESTAMP, "uint64_t" },
	{ "ucaller", D_UCALLER, "uint64_t" },
	{ "uid", D_UID, "uid_t" },
	{ "ustackdepth", D_USTACKDEPTH, "uint32_t" },
	{ "vtimestamp", D_VTIMESTAMP, "uint64_t" },
	{ "walltimestamp", D_WALLTIMESTAMP, "int64_t" },
};

static const struct builtin *find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(builtins); i++) {
		if (!strcmp(builtins[i].name, name))
			return &builtins[i];
	}
	return NULL;
}

/* arg0 to arg9, and args. */
static bool is_argument(const char *name)
{
	return !strncmp(name, "arg", 3) && name[3] && strchr("0123456789s", name[3]) && !name[4];
}

bool d_is_builtin_variable(const char *name)
{
	return is_argument(name) || find(name);
}

void d_need_unwinding(struct d_compiler *compiler, const char *name)
{
	if (!HAS_UNWINDER)
		d_fail(compiler, "D_FUNC_UNDEF", "%s is only for x86-64", name);
}

bool d_find_builtin_variable(struct d_compiler *compiler, const char *name, struct d_value *value)
{
	const struct builtin *builtin = find(name);

	if (builtin) {
		if (builtin->number == D_UCALLER || builtin->number == D_USTACKDEPTH)
			d_need_unwinding(compiler, name);
		*value = d_plain(d_parse_type_text(compiler, builtin->type),
				 d_call(compiler, D_BUILTIN, d_number(compiler, builtin->number)));
	} else if (!strcmp(name, "args")) {
		d_fail(compiler, "D_IDENT_BADREF",
		       "args needs an index, or -> and the name of a field");
		*value = d_zero(compiler);
	} else if (is_argument(name)) {
		*value = d_raw_argument(compiler, (uint32_t)(name[3] - '0'));
	}
	return d_is_builtin_variable(name);
}
