/*
 * A consumer as one is written for illumos. It prints a line of JSON for each thing that it is
 * told.
 *
 * usage: consumer [-x OPTION[=VALUE]] [-n HANDLER] [-a HANDLER] [-w WALK] [-r] PROGRAM [COMMAND...]
 *   -n  leave that handler out      -w  walk the aggregations at the end, instead of printing them
 *   -a  have it abort               -r  show firings and records
 */
#include <dtrace.h>
#include <inttypes.h>
#include <libproc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static dtrace_hdl_t *dtp;
static const char *left_out = "", *aborting = "";
static int shows_records, has_ended;

static const struct {
	const char *name;
	dtrace_aggregate_walk_f *walk;
} walks[] = {
	{ "plain", dtrace_aggregate_walk },
	{ "sorted", dtrace_aggregate_walk_sorted },
	{ "key", dtrace_aggregate_walk_keysorted },
	{ "val", dtrace_aggregate_walk_valsorted },
	{ "keyrev", dtrace_aggregate_walk_keyrevsorted },
	{ "valrev", dtrace_aggregate_walk_valrevsorted },
	{ "keyvar", dtrace_aggregate_walk_keyvarsorted },
	{ "valvar", dtrace_aggregate_walk_valvarsorted },
	{ "keyvarrev", dtrace_aggregate_walk_keyvarrevsorted },
	{ "valvarrev", dtrace_aggregate_walk_valvarrevsorted },
};

static void begin(const char *event)
{
	printf("{\"event\": \"%s\"", event);
}

static void number(const char *name, int64_t value)
{
	printf(", \"%s\": %" PRId64, name, value);
}

static void text(const char *name, const char *value)
{
	printf(value ? ", \"%s\": \"" : ", \"%s\": null", name);
	for (const char *c = value; c && *c; c++)
		printf(*c < ' ' || *c == '"' || *c == '\\' ? "\\u%04x" : "%c", (unsigned char)*c);
	printf("%s", value ? "\"" : "");
}

static void bytes(const char *name, const void *data, size_t size)
{
	printf(", \"%s\": \"", name);
	for (size_t i = 0; i < size; i++)
		printf("%02x", ((const unsigned char *)data)[i]);
	printf("\"");
}

static void records(const dtrace_recdesc_t *record, int count)
{
	printf(", \"records\": [");
	for (int i = 0; i < count; i++)
		printf("%s[%u, %u, %u]", i ? ", " : "", record[i].dtrd_action,
		       record[i].dtrd_offset, record[i].dtrd_size);
	printf("]");
}

static int end(const char *handler)
{
	puts("}");
	fflush(stdout);
	return strcmp(handler, aborting) ? DTRACE_HANDLE_OK : DTRACE_HANDLE_ABORT;
}

static int check(int result, const char *call)
{
	if (result < 0) {
		begin("failure");
		text("call", call);
		number("errno", dtrace_errno(dtp));
		text("message", dtrace_errmsg(dtp, dtrace_errno(dtp)));
		number("status", dtrace_status(dtp));
		end("-");
		dtrace_close(dtp);
		exit(1);
	}
	return result;
}

static int on_output(const dtrace_bufdata_t *data, void *name)
{
	begin(name);
	text("text", data->dtbda_buffered);
	number("flags", data->dtbda_flags);
	text("probe", data->dtbda_probe ? data->dtbda_probe->dtpda_pdesc->dtpd_name : NULL);
	number("action", data->dtbda_recdesc ? data->dtbda_recdesc->dtrd_action : -1);
	text("aggregation",
	     data->dtbda_aggdata ? data->dtbda_aggdata->dtada_desc->dtagd_name : NULL);
	number("has_handle", data->dtbda_handle == dtp);
	return end(name);
}

static int on_drop(const dtrace_dropdata_t *data, void *name)
{
	begin(name);
	number("kind", data->dtdda_kind);
	number("cpu", data->dtdda_cpu);
	number("drops", (int64_t)data->dtdda_drops);
	number("total", (int64_t)data->dtdda_total);
	text("message", data->dtdda_msg);
	number("has_handle", data->dtdda_handle == dtp);
	return end(name);
}

static int on_error(const dtrace_errdata_t *data, void *name)
{
	begin(name);
	number("epid", data->dteda_edesc->dtepd_epid);
	number("id", data->dteda_pdesc->dtpd_id);
	text("probe", data->dteda_pdesc->dtpd_name);
	number("cpu", data->dteda_cpu);
	number("action", data->dteda_action);
	number("offset", data->dteda_offset);
	number("fault", data->dteda_fault);
	number("address", (int64_t)data->dteda_addr);
	text("message", data->dteda_msg);
	number("has_handle", data->dteda_handle == dtp);
	return end(name);
}

static int on_option(const dtrace_setoptdata_t *data, void *name)
{
	begin(name);
	text("option", data->dtsda_option);
	number("old", data->dtsda_oldval);
	number("new", data->dtsda_newval);
	text("probe", data->dtsda_probe->dtpda_pdesc->dtpd_name);
	number("has_handle", data->dtsda_handle == dtp);
	return end(name);
}

static void on_process(struct ps_prochandle *process, const char *message, void *name)
{
	char signal[SIG2STR_MAX];
	int status = 0;

	begin(name);
	text("message", message);
	number("pid", dtrace_proc_pid(process));
	has_ended = !message && dtrace_proc_ended(process, &status);
	number("status", status);
	if (has_ended && Pstate(process) == PS_UNDEAD && WIFSIGNALED(Ppsinfo(process)->pr_wstat))
		text("signal", proc_signame(WTERMSIG(status), signal, sizeof(signal)));
	end(name);
}

static int on_probe(const dtrace_probedata_t *data, void *arg)
{
	const dtrace_eprobedesc_t *enabling = data->dtpda_edesc;
	const dtrace_rechdr_t *header = (const void *)data->dtpda_data;

	if (shows_records) {
		begin("firing");
		text("probe", data->dtpda_pdesc->dtpd_name);
		number("epid", enabling->dtepd_epid);
		number("header_epid", header->dtrh_epid);
		number("time", (int64_t)DTRACE_RECORD_LOAD_TIMESTAMP(header));
		number("cpu", data->dtpda_cpu);
		records(enabling->dtepd_rec, enabling->dtepd_nrecs);
		bytes("data", data->dtpda_data, enabling->dtepd_size);
		end(arg);
	}
	return DTRACE_CONSUME_THIS;
}

static int on_record(const dtrace_probedata_t *data, const dtrace_recdesc_t *record, void *arg)
{
	if (shows_records && record) {
		begin("record");
		number("action", record->dtrd_action);
		bytes("data", data->dtpda_data, record->dtrd_size);
		end(arg);
	}
	return record && record->dtrd_action != DTRACEACT_EXIT ? DTRACE_CONSUME_THIS
							       : DTRACE_CONSUME_NEXT;
}

static int on_row(const dtrace_aggdata_t *row, void *arg)
{
	begin("row");
	text("name", row->dtada_desc->dtagd_name);
	number("variable", row->dtada_desc->dtagd_varid);
	text("probe", row->dtada_pdesc->dtpd_name);
	records(row->dtada_desc->dtagd_rec, row->dtada_desc->dtagd_nrecs);
	bytes("data", row->dtada_data, row->dtada_size);
	end(arg);
	return DTRACE_AGGWALK_NEXT;
}

static int wants(const char *handler)
{
	return strcmp(handler, left_out) != 0;
}

static void add_handlers(void)
{
	if (wants("buffered"))
		check(dtrace_handle_buffered(dtp, on_output, "buffered"), "handle_buffered");
	if (wants("drop"))
		check(dtrace_handle_drop(dtp, on_drop, "drop"), "handle_drop");
	if (wants("err"))
		check(dtrace_handle_err(dtp, on_error, "err"), "handle_err");
	if (wants("setopt"))
		check(dtrace_handle_setopt(dtp, on_option, "setopt"), "handle_setopt");
	check(dtrace_handle_proc(dtp, on_process, "proc"), "handle_proc");
}

static void trace(const char *source, char **command)
{
	struct ps_prochandle *process = NULL;
	dtrace_prog_t *program;

	if (*command)
		check((process = dtrace_proc_create(dtp, *command, command)) ? 0 : -1,
		      "proc_create");
	program = dtrace_program_strcompile(dtp, source, DTRACE_PROBESPEC_NAME, 0, 0, NULL);
	check(program ? 0 : -1, "strcompile");
	check(dtrace_program_exec(dtp, program, NULL), "exec");
	add_handlers();
	check(dtrace_go(dtp), "go");
	if (process)
		dtrace_proc_continue(dtp, process);
	do {
		dtrace_sleep(dtp);
		if (has_ended)
			check(dtrace_stop(dtp), "stop");
	} while (check(dtrace_work(dtp, NULL, on_probe, on_record, "-"), "work") !=
		 DTRACE_WORKSTATUS_DONE);
	if (process)
		dtrace_proc_release(dtp, process);
}

int main(int argc, char **argv)
{
	const char *walk = NULL;
	int error;

	dtp = dtrace_open(DTRACE_VERSION, 0, &error);
	if (!dtp) {
		fprintf(stderr, "%s\n", dtrace_errmsg(NULL, error));
		return 2;
	}
	for (int letter; (letter = getopt(argc, argv, "+x:n:a:w:r")) > 0;) {
		char *value = optarg, *name = letter == 'x' ? strsep(&value, "=") : NULL;

		if (name)
			check(dtrace_setopt(dtp, name, value), "setopt");
		left_out = letter == 'n' ? value : left_out;
		aborting = letter == 'a' ? value : aborting;
		walk = letter == 'w' ? value : walk;
		shows_records |= letter == 'r';
	}
	trace(argv[optind], argv + optind + 1);
	for (size_t i = 0; walk && i < sizeof(walks) / sizeof(*walks); i++)
		if (!strcmp(walks[i].name, walk))
			check(walks[i].walk(dtp, on_row, "-"), "walk");
	if (!walk)
		check(dtrace_aggregate_print(dtp, NULL, NULL), "aggregate_print");
	dtrace_close(dtp);
	return 0;
}
