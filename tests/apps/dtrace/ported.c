/*
 * What consumers that come from illumos or FreeBSD count on, beyond running a program. The first
 * argument names the part to run, and the rest is a command to trace.
 */
#include <dtrace.h>
#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define REFUSED(failure) EXPECT((failure) && dtrace_errno(dtp) == ENOTSUP && says("not supported"))

static dtrace_hdl_t *dtp;
static char **command;

static void fail(int line, const char *condition)
{
	fprintf(stderr, "line %d: %s (%s)\n", line, condition,
		dtrace_errmsg(dtp, dtrace_errno(dtp)));
	_exit(1);
}

static int says(const char *text)
{
	return strstr(dtrace_errmsg(dtp, dtrace_errno(dtp)), text) != NULL;
}

static void start(const char *text)
{
	dtrace_prog_t *program =
		dtrace_program_strcompile(dtp, text, DTRACE_PROBESPEC_NAME, 0, 0, NULL);

	EXPECT(program && !dtrace_program_exec(dtp, program, NULL) && !dtrace_go(dtp));
}

static int describe(const char *text, dtrace_probeinfo_t *info)
{
	dtrace_probedesc_t desc;

	EXPECT(!dtrace_str2desc(dtp, DTRACE_PROBESPEC_NAME, text, &desc));
	return dtrace_probe_info(dtp, &desc, info);
}

static void probe_info(void)
{
	dtrace_probeinfo_t info, again;
	char text[64];

	EXPECT(dtrace_proc_create(dtp, command[0], command));
	EXPECT(!describe("dtrace:::BEGIN", &info) && info.dtp_argc == 0);
	EXPECT(info.dtp_attr.dtat_name == DTRACE_STABILITY_STABLE);
	EXPECT(describe("dtrace:::MIDDLE", &info) == -1 && says("No probe matches"));
	EXPECT(describe("test:::", &info) == -1 && says("unstable set"));
	EXPECT(!describe("test:::tick", &info) && !describe("test:::tick", &again));
	EXPECT(info.dtp_argv == again.dtp_argv && info.dtp_argc > 0);
	for (const dtrace_typeinfo_t *type = info.dtp_argv; type < info.dtp_argv + info.dtp_argc;
	     type++) {
		EXPECT(!ctf_type_name(type->dtt_ctfp, type->dtt_type, text, 2));
		EXPECT(ctf_type_name(type->dtt_ctfp, type->dtt_type, text, sizeof(text)));
		puts(text);
	}
	EXPECT(!ctf_type_name(info.dtp_argv->dtt_ctfp, CTF_ERR, text, sizeof(text)));
}

static void in_child(void *arg)
{
	(void)arg;
}

static void driver(void)
{
	const dtrace_vector_t vector = { 0 };
	dtrace_hdl_t *other;
	int error = 0;

	EXPECT(!dtrace_vopen(DTRACE_VERSION, 0, &error, &vector, NULL) && error == ENOTSUP);
	other = dtrace_vopen(DTRACE_VERSION, 0, &error, NULL, NULL);
	EXPECT(other);
	dtrace_close(other);
	REFUSED(dtrace_ctlfd(dtp) == -1);
	REFUSED(!dtrace_dof_create(dtp, NULL, DTRACE_D_STRIP) && says("DOF"));
	REFUSED(dtrace_program_link(dtp, NULL, DTRACE_D_PROBES, "a.o", 0, NULL) == -1 &&
		says("link"));
	REFUSED(!dtrace_getopt_dof(dtp) && !dtrace_geterr_dof(dtp) && says("DOF"));
	REFUSED(dtrace_program_header(dtp, stdout, "a.h") == -1 && says("header"));
	REFUSED(!dtrace_proc_create(dtp, command[0], command, in_child, NULL) && says("child"));
	EXPECT(!dtrace_provider_modules(dtp, NULL, 0));
}

static int name_frame(const dtrace_aggdata_t *row, void *arg)
{
	const uint64_t *stack =
		(void *)(row->dtada_data + row->dtada_desc->dtagd_rec[1].dtrd_offset);
	struct ps_prochandle *process = dtrace_proc_grab(dtp, (pid_t)stack[0], PGRAB_RDONLY);
	char name[64], ours[128], theirs[128];
	prsyminfo_t info;
	GElf_Sym symbol;

	EXPECT(process == arg && Plookup_by_addr(process, 8, name, sizeof(name), &symbol) == -1);
	EXPECT(!Pxlookup_by_addr(process, stack[1], name, sizeof(name), &symbol, &info));
	snprintf(ours, sizeof(ours), "%s`%s+%#lx", info.prs_object, info.prs_name,
		 stack[1] - symbol.st_value);
	dtrace_uaddr2str(dtp, (pid_t)stack[0], stack[1], theirs, sizeof(theirs));
	EXPECT(!strcmp(ours, theirs));
	printf("%s`%s\n", info.prs_object, name);
	dtrace_proc_release(dtp, process);
	return DTRACE_AGGWALK_NEXT;
}

/* As plockstat does, once the process has ended. */
static void symbols(void)
{
	struct ps_prochandle *process = dtrace_proc_create(dtp, command[0], command, NULL, NULL);

	EXPECT(process);
	start("test:::tick { @[ustack(1)] = count(); }");
	dtrace_proc_continue(dtp, process);
	while (Pstate(process) != PS_UNDEAD)
		dtrace_sleep(dtp);
	EXPECT(!dtrace_aggregate_snap(dtp) && !dtrace_aggregate_walk(dtp, name_frame, process));
}

static int add_cpus(const dtrace_aggdata_t *row, void *total)
{
	for (long cpu = 0; cpu <= sysconf(_SC_CPUID_MAX); cpu++)
		*(int64_t *)total += *(int64_t *)row->dtada_percpu[cpu];
	return DTRACE_AGGWALK_NEXT;
}

/* As intrstat does. */
static void every_cpu(void)
{
	int64_t total = 0;

	EXPECT(!dtrace_setopt(dtp, "aggrate", "0") && !dtrace_setopt(dtp, "aggpercpu", NULL));
	start("BEGIN { @ = sum(7); }");
	EXPECT(!dtrace_aggregate_snap(dtp) && !dtrace_aggregate_walk(dtp, add_cpus, &total));
	EXPECT(total == 7);
}

static int print_itself(const dtrace_probedata_t *firing, const dtrace_recdesc_t *record, void *arg)
{
	const dtrace_stmtdesc_t *statement = record ? (void *)record->dtrd_uarg : NULL;

	if (!statement || !statement->dtsd_strdata)
		return DTRACE_CONSUME_NEXT;
	EXPECT(dtrace_print(dtp, arg, statement->dtsd_strdata, firing->dtpda_data, 1) == -1);
	EXPECT(dtrace_print(dtp, arg, "nothing_t", firing->dtpda_data, 8) == -1 &&
	       says("nothing_t"));
	EXPECT(dtrace_print(dtp, arg, statement->dtsd_strdata, firing->dtpda_data,
			    record->dtrd_size) == 8);
	return DTRACE_CONSUME_NEXT;
}

static void print(void)
{
	int status = 0;

	EXPECT(!dtrace_exited(dtp, &status));
	start("struct pair { int a, b; } p; BEGIN { p.b = 2; print(p); exit(-300); }");
	EXPECT(dtrace_work(dtp, stdout, NULL, print_itself, stdout) == DTRACE_WORKSTATUS_DONE);
	EXPECT(dtrace_exited(dtp, &status) && status == -300);
}

static const char *kernel_symbols;

/* Stands in for libc's, so that modules can seem to come and go. */
int open(const char *path, int flags, ...)
{
	va_list rest;
	int mode;

	va_start(rest, flags);
	mode = flags & O_CREAT ? va_arg(rest, int) : 0;
	va_end(rest);
	if (kernel_symbols && !strcmp(path, "/proc/kallsyms"))
		path = kernel_symbols;
	return (int)syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}
int open64(const char *path, int flags, ...) __attribute__((alias("open")));

static void update(void)
{
	dtrace_syminfo_t before, after;

	kernel_symbols = command[0];
	EXPECT(!dtrace_lookup_by_addr(dtp, 0xffffffffc0000004, NULL, &before));
	kernel_symbols = command[1];
	EXPECT(dtrace_lookup_by_name(dtp, DTRACE_OBJ_KMODS, "late", NULL, NULL) == -1);
	dtrace_update(dtp);
	EXPECT(!dtrace_lookup_by_addr(dtp, 0xffffffffc0000004, NULL, &after));
	printf("%s`%s %s`%s\n", before.dts_object, before.dts_name, after.dts_object,
	       after.dts_name);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "probe_info", probe_info }, { "driver", driver }, { "symbols", symbols },
		{ "every_cpu", every_cpu },   { "print", print },   { "update", update },
	};
	int status = 2;

	dtp = dtrace_open(DTRACE_VERSION, 0, NULL);
	EXPECT(argc >= 2 && dtp && !strncmp(_dtrace_version, "Sun D 1.", 8));
	command = argv + 2;
	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (!strcmp(parts[i].name, argv[1])) {
			parts[i].run();
			status = 0;
		}
	dtrace_close(dtp);
	return status;
}
