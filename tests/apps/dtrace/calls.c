/* Checks what the functions of <dtrace.h> return. The argument names the part to run. */
#undef NDEBUG
#include <assert.h>
#include <dtrace.h>
#include <errno.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define EXPECT(condition) ((condition) ? (void)0 : fail(__LINE__, #condition))
#define FAILS_WITH(call, text) \
	EXPECT((call) == -1 && !strcmp(dtrace_errmsg(dtp, dtrace_errno(dtp)), text))

/* What bindings for illumos have written down. */
static_assert(sizeof(dtrace_probedesc_t) == 324 && sizeof(dtrace_recdesc_t) == 32, "");
static_assert(offsetof(dtrace_recdesc_t, dtrd_arg) == 16 && sizeof(dtrace_rechdr_t) == 12, "");
static_assert(offsetof(dtrace_eprobedesc_t, dtepd_rec) == 24, "");
static_assert(offsetof(dtrace_aggdesc_t, dtagd_nrecs) == 32, "");
static_assert(offsetof(dtrace_aggdesc_t, dtagd_rec) == 40, "");
static_assert(offsetof(dtrace_probedata_t, dtpda_data) == 32, "");
static_assert(offsetof(dtrace_aggdata_t, dtada_normal) == 40 && sizeof(dtrace_aggdata_t) == 96, "");
static_assert(sizeof(dtrace_bufdesc_t) == 48 && sizeof(dtrace_status_t) == 88, "");
static_assert(sizeof(dof_hdr_t) == 64 && sizeof(dtrace_probeinfo_t) == 24, "");
static_assert(DTRACE_QUANTIZE_BUCKETVAL(0) == INT64_MIN / 2, "");
static_assert(DTRACE_QUANTIZE_BUCKETVAL(62) == -1 && DTRACE_QUANTIZE_BUCKETVAL(63) == 0, "");
static_assert(DTRACE_QUANTIZE_BUCKETVAL(64) == 1 && DTRACE_QUANTIZE_BUCKETVAL(74) == 1024, "");

static dtrace_hdl_t *dtp;
static char *output;
static size_t output_size;
static FILE *out;

static void fail(int line, const char *condition)
{
	fprintf(stderr, "line %d: %s (%s)\n", line, condition,
		dtrace_errmsg(dtp, dtrace_errno(dtp)));
	_exit(1);
}

static dtrace_prog_t *compile(const char *text)
{
	dtrace_prog_t *program =
		dtrace_program_strcompile(dtp, text, DTRACE_PROBESPEC_NAME, 0, 0, NULL);

	EXPECT(program);
	return program;
}

static void start(const char *text)
{
	EXPECT(!dtrace_program_exec(dtp, compile(text), NULL) && !dtrace_go(dtp));
}

static void run(const char *text, dtrace_consume_probe_f *on_probe, dtrace_consume_rec_f *on_record)
{
	start(text);
	EXPECT(dtrace_work(dtp, out, on_probe, on_record, NULL) == DTRACE_WORKSTATUS_DONE);
}

static int printed(const char *expected)
{
	int is_same;

	fflush(out);
	is_same = output_size == strlen(expected) && !memcmp(output, expected, output_size);
	if (!is_same)
		fwrite(output, 1, output_size, stderr);
	rewind(out);
	return is_same;
}

static dtrace_optval_t option(const char *name, const char *value)
{
	dtrace_optval_t result;

	EXPECT((!value || !dtrace_setopt(dtp, name, value)) && !dtrace_getopt(dtp, name, &result));
	return result;
}

#define CHECK_REGISTRATION(name)                                                         \
	do {                                                                             \
		name##_f *handler = (name##_f *)(void (*)(void))abort;                   \
                                                                                         \
		EXPECT(name(NULL, handler, NULL) == -1 && dtrace_errno(NULL) == EINVAL); \
		EXPECT(name(dtp, NULL, NULL) == -1 && dtrace_errno(dtp) == EINVAL);      \
		EXPECT(name(dtp, handler, NULL) == 0);                                   \
		EXPECT(name(dtp, handler, NULL) == -1 && dtrace_errno(dtp) == EALREADY); \
	} while (0)

static void handlers(void)
{
	CHECK_REGISTRATION(dtrace_handle_buffered);
	CHECK_REGISTRATION(dtrace_handle_drop);
	CHECK_REGISTRATION(dtrace_handle_err);
	CHECK_REGISTRATION(dtrace_handle_proc);
	CHECK_REGISTRATION(dtrace_handle_setopt);
}

static void opening(void)
{
	int error = 0;

	EXPECT(!dtrace_open(DTRACE_VERSION + 1, 0, &error));
	EXPECT(strstr(dtrace_errmsg(NULL, error), "newer"));
	EXPECT(!dtrace_open(DTRACE_VERSION, 0x100, &error) && error == EINVAL);
	EXPECT(!strcmp(dtrace_faultstr(dtp, DTRACEFLT_DIVZERO), "divide-by-zero"));
	EXPECT(dtrace_status(dtp) == DTRACE_STATUS_NONE);
	EXPECT(dtrace_consume(dtp, out, NULL, NULL, NULL) == -1 && dtrace_errno(dtp) == EINVAL);
	EXPECT(!dtrace_program_strcompile(dtp, "\nBEGIN { nothing(); }", DTRACE_PROBESPEC_NAME,
					  DTRACE_C_ETAGS, 0, NULL));
	EXPECT(!strncmp(dtrace_errmsg(dtp, dtrace_errno(dtp)), "[D_FUNC_UNDEF] line 2: ", 23));
	start("BEGIN { exit(0); }");
	EXPECT(dtrace_go(dtp) == -1 && dtrace_errno(dtp) == EINVAL);
	EXPECT(dtrace_status(dtp) == DTRACE_STATUS_EXITED);
	EXPECT(dtrace_status(dtp) == DTRACE_STATUS_STOPPED && !dtrace_stop(dtp));
}

static void options(void)
{
	EXPECT(option("bufsize", NULL) == DTRACEOPT_UNSET && option("strsize", NULL) == 256);
	EXPECT(option("bufsize", "2M") == 2 << 20 && option("specsize", "0x1000") == 4096);
	EXPECT(option("aggrate", "4") == 250000000 && option("aggrate", "10hz") == 100000000);
	EXPECT(option("aggrate", "3ms") == 3000000 && option("aggrate", "2min") == 120000000000);
	EXPECT(option("quiet", "on") == 1 && option("quiet", "no") == DTRACEOPT_UNSET);
	EXPECT(option("bufpolicy", "fill") == DTRACEOPT_BUFPOLICY_FILL);
	FAILS_WITH(dtrace_setopt(dtp, "colour", "1"), "Invalid option name");
	FAILS_WITH(dtrace_setopt(dtp, "bufsize", "-1"), "Invalid value for specified option");
	FAILS_WITH(dtrace_setopt(dtp, "bufsize", "9999999999t"),
		   "Invalid value for specified option");
	FAILS_WITH(dtrace_setopt(dtp, "grabanon", NULL), "the option grabanon is not supported");
	start("BEGIN { speculation(); }");
	EXPECT(option("switchrate", NULL) == NANOSEC && option("nspec", NULL) == 1);
	EXPECT(option("cpu", NULL) == DTRACE_CPUALL && option("ustackframes", NULL) == 20);
	EXPECT(option("switchrate", "5ms") == 5000000);
	FAILS_WITH(dtrace_setopt(dtp, "bufsize", "1m"), "Operation illegal when tracing is active");
}

static int list_probe(dtrace_hdl_t *handle, const dtrace_probedesc_t *probe, void *answer)
{
	EXPECT(handle == dtp);
	fprintf(out, "%u %s ", probe->dtpd_id, probe->dtpd_name);
	return *(int *)answer;
}

static void probes(void)
{
	char text[DTRACE_DESC2STR_MAX], *macros[] = { "script", "read" };
	dtrace_attribute_t attribute;
	dtrace_probedesc_t desc;

	EXPECT(!dtrace_xstr2desc(dtp, DTRACE_PROBESPEC_FUNC, "libc:p$1v", 2, macros, &desc));
	EXPECT(!strcmp(dtrace_desc2str(&desc, text, sizeof(text)), ":libc:preadv:"));
	FAILS_WITH(dtrace_str2desc(dtp, DTRACE_PROBESPEC_MOD, "a:b:c", &desc),
		   "Overspecified probe description");
	FAILS_WITH(dtrace_str2desc(dtp, DTRACE_PROBESPEC_NAME, "$1", &desc),
		   "Undefined macro variable in probe description");
	EXPECT(!dtrace_str2desc(dtp, DTRACE_PROBESPEC_NAME, "dtrace:::E*", &desc));
	EXPECT(!dtrace_probe_iter(dtp, &desc, list_probe, &(int){ 0 }) &&
	       printed("2 END 3 ERROR "));
	EXPECT(dtrace_probe_iter(dtp, &desc, list_probe, &(int){ 7 }) == 7 && printed("2 END "));
	EXPECT(!dtrace_str2desc(dtp, DTRACE_PROBESPEC_NAME, "dtrace:::MIDDLE", &desc));
	FAILS_WITH(dtrace_probe_iter(dtp, &desc, list_probe, NULL), "No probe matches description");
	EXPECT(!dtrace_id2desc(dtp, 1, &desc) && !strcmp(desc.dtpd_name, "BEGIN"));
	EXPECT(!dtrace_str2attr("evolving/Private", &attribute));
	EXPECT(!strcmp(dtrace_attr2str(attribute, text, sizeof(text)), "Evolving/Private/Common"));
	EXPECT(dtrace_str2attr("Stable/Wobbly", &attribute) == -1);
}

static int list_statement(dtrace_hdl_t *handle, dtrace_prog_t *program,
			  dtrace_stmtdesc_t *statement, void *arg)
{
	char format[16] = "";

	EXPECT(program == arg);
	if (statement->dtsd_fmtdata)
		dtrace_printf_format(handle, statement->dtsd_fmtdata, format, sizeof(format));
	fprintf(out, "%s %x%s%s;", statement->dtsd_ecbdesc->dted_probe.dtpd_name,
		statement->dtsd_action ? statement->dtsd_action->dtad_kind : 0, format,
		statement->dtsd_aggdata ? "@" : "");
	return 0;
}

static void statements(void)
{
	dtrace_prog_t *program = compile("BEGIN, END { printf(\"%d\", 1); @a = sum(2); } ERROR");
	dtrace_proginfo_t info;

	EXPECT(!dtrace_stmt_iter(dtp, program, list_statement, program));
	EXPECT(printed("BEGIN 3%d;BEGIN 705@;END 3%d;END 705@;ERROR 0;"));
	EXPECT(!dtrace_program_exec(dtp, program, &info));
	EXPECT(info.dpi_matches == 3 && info.dpi_aggregates == 2 && info.dpi_recgens == 3);
}

static int skip_second_clause(const dtrace_probedata_t *firing, void *arg)
{
	EXPECT(!arg);
	return firing->dtpda_edesc->dtepd_epid == 2 ? DTRACE_CONSUME_NEXT : DTRACE_CONSUME_THIS;
}

/* Prints trace() in a format of its own, and leaves printf() to the library. */
static int reformat(const dtrace_probedata_t *firing, const dtrace_recdesc_t *record, void *arg)
{
	EXPECT(!arg);
	if (record && record->dtrd_action == DTRACEACT_PRINTF)
		return DTRACE_CONSUME_THIS;
	if (record && record->dtrd_action == DTRACEACT_DIFEXPR)
		EXPECT(dtrace_fprintf(dtp, out, dtrace_printf_create(dtp, "<%#x>"), firing, record,
				      1, firing->dtpda_data - record->dtrd_offset,
				      firing->dtpda_edesc->dtepd_size) == 1);
	fputs(record ? "" : ".", out);
	return DTRACE_CONSUME_NEXT;
}

static void callbacks(void)
{
	run("BEGIN { trace(255); printf(\"%d%s\", 1, \"a\"); } BEGIN { trace(2); } BEGIN { exit(0); }",
	    skip_second_clause, reformat);
	EXPECT(printed("<0xff>1a.."));
}

static int refuse(const dtrace_probedata_t *firing, void *answer)
{
	EXPECT(firing->dtpda_handle == dtp);
	return *(int *)answer;
}

static void refusals(void)
{
	start("BEGIN { trace(1); } BEGIN { trace(2); }");
	FAILS_WITH(dtrace_consume(dtp, out, refuse, NULL, &(int){ DTRACE_CONSUME_ABORT }),
		   "Abort explicitly directed");
	FAILS_WITH(dtrace_consume(dtp, out, refuse, NULL, &(int){ 99 }),
		   "Invalid return value from callback");
	EXPECT(dtrace_status(dtp) == DTRACE_STATUS_OKAY);
}

static int64_t word_of(const dtrace_aggdata_t *row, int record)
{
	const dtrace_recdesc_t *records = row->dtada_desc->dtagd_rec;

	return *(int64_t *)(row->dtada_data + records[record].dtrd_offset);
}

/* Each key is what to answer. */
static int answer_with_key(const dtrace_aggdata_t *row, void *arg)
{
	EXPECT(!arg);
	if (word_of(row, 1) == DTRACE_AGGWALK_NORMALIZE)
		((dtrace_aggdata_t *)row)->dtada_normal = 10;
	return (int)word_of(row, 1);
}

static int show_row(const dtrace_aggdata_t *row, void *answer)
{
	fprintf(out, "%d=%d ", (int)word_of(row, 1), (int)(word_of(row, 2) / row->dtada_normal));
	return *(int *)answer;
}

static void answers(void)
{
	run("BEGIN { @[0ll] = sum(10); @[2ll] = sum(20); @[3ll] = sum(30); @[5ll] = sum(50); exit(0); }",
	    NULL, NULL);
	EXPECT(!dtrace_aggregate_walk(dtp, answer_with_key, NULL));
	EXPECT(!dtrace_aggregate_walk_keysorted(dtp, show_row,
						&(int){ DTRACE_AGGWALK_DENORMALIZE }));
	EXPECT(printed("0=10 2=0 3=3 "));
	FAILS_WITH(
		dtrace_aggregate_walk_keyrevsorted(dtp, show_row, &(int){ DTRACE_AGGWALK_ABORT }),
		"Abort explicitly directed");
	EXPECT(printed("3=30 "));
	dtrace_aggregate_clear(dtp);
	EXPECT(!dtrace_aggregate_walk_sorted(dtp, show_row, &(int){ 0 }) &&
	       printed("0=0 2=0 3=0 "));
}

static int show_line(const dtrace_aggdata_t **rows, const int count, void *arg)
{
	EXPECT(count == 3 && !arg);
	fprintf(out, "%d:%d,%d ", (int)word_of(rows[0], 1), (int)word_of(rows[1], 2),
		(int)word_of(rows[2], 2));
	return DTRACE_AGGWALK_NEXT;
}

static void joined(void)
{
	run("BEGIN { @a[1ll] = sum(9); @a[2ll] = sum(8); @b[2ll] = sum(7); @b[3ll] = sum(6); exit(0); }",
	    NULL, NULL);
	EXPECT(!dtrace_aggregate_walk_joined(dtp, (dtrace_aggvarid_t[]){ 1, 2 }, 2, show_line,
					     NULL));
	EXPECT(printed("3:0,6 2:8,7 1:9,0 ") && option("aggsortpos", "1") == 1);
	EXPECT(!dtrace_aggregate_walk_joined(dtp, (dtrace_aggvarid_t[]){ 1, 2 }, 2, show_line,
					     NULL));
	EXPECT(printed("1:9,0 3:0,6 2:8,7 "));
	FAILS_WITH(
		dtrace_aggregate_walk_joined(dtp, (dtrace_aggvarid_t[]){ 3 }, 1, show_line, NULL),
		"Invalid aggregation variable identifier");
}

static int check_cpu(const dtrace_aggdata_t *row, void *count)
{
	EXPECT(*(int64_t *)row->dtada_percpu[word_of(row, 1)] == 5);
	++*(int *)count;
	return DTRACE_AGGWALK_NEXT;
}

static void per_cpu(void)
{
	int count = 0;

	EXPECT(!dtrace_setopt(dtp, "aggpercpu", NULL));
	run("BEGIN { @[(long)cpu] = min(5); exit(0); }", NULL, NULL);
	EXPECT(!dtrace_aggregate_walk(dtp, check_cpu, &count) && count == 1);
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*run)(void);
	} parts[] = {
		{ "handlers", handlers }, { "opening", opening },	{ "options", options },
		{ "probes", probes },	  { "statements", statements }, { "callbacks", callbacks },
		{ "refusals", refusals }, { "answers", answers },	{ "joined", joined },
		{ "per_cpu", per_cpu },
	};
	int status = 2;

	out = open_memstream(&output, &output_size);
	dtp = dtrace_open(DTRACE_VERSION, 0, NULL);
	EXPECT(argc == 2 && dtp && out);
	for (size_t i = 0; i < sizeof(parts) / sizeof(*parts); i++)
		if (!strcmp(parts[i].name, argv[1])) {
			parts[i].run();
			status = 0;
		}
	dtrace_close(dtp);
	fclose(out);
	free(output);
	return status;
}
