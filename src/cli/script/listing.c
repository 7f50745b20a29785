#include "cli/script/listing.h"

struct listing {
	struct session *session;
	const dtrace_ecbdesc_t *last;
	int argument_count;
	bool has_failed;
};

static int print_argument(int index, const char *type, const char *name, void *context)
{
	struct listing *listing = context;

	listing->argument_count++;
	fprintf(listing->session->out, "\t\targs[%d]: %s%s%s\n", index, type, name ? " " : "",
		name ? name : "");
	return 0;
}

static int print_probe(dtrace_hdl_t *dtp, const dtrace_probedesc_t *probe, void *context)
{
	struct listing *listing = context;
	FILE *out = listing->session->out;

	fprintf(out, "%5u %10s %17s %33s %s\n", probe->dtpd_id, probe->dtpd_provider,
		probe->dtpd_mod, probe->dtpd_func, probe->dtpd_name);
	if (!session_has(listing->session, 'v'))
		return 0;
	fputs("\n\tArgument Types\n", out);
	listing->argument_count = 0;
	if (dtrace_argument_iter(dtp, probe->dtpd_id, print_argument, listing))
		return -1;
	fputs(listing->argument_count ? "\n" : "\t\tNone\n\n", out);
	return 0;
}

/* The statements of a clause come together, for each of its descriptions. */
static int print_matches(dtrace_hdl_t *dtp, dtrace_prog_t *program UNUSED,
			 dtrace_stmtdesc_t *statement, void *context)
{
	const dtrace_probedesc_t *pattern = &statement->dtsd_ecbdesc->dted_probe;
	struct listing *listing = context;
	char name[DTRACE_DESC2STR_MAX];

	if (listing->last != statement->dtsd_ecbdesc &&
	    dtrace_probe_iter(dtp, pattern, print_probe, listing))
		listing->has_failed = session_fail(listing->session, "failed to match %s",
						   dtrace_desc2str(pattern, name, sizeof(name)));
	listing->last = statement->dtsd_ecbdesc;
	return 0;
}

int listing_print_probes(struct session *session)
{
	struct listing listing = { session };

	fprintf(session->out, "%5s %10s %17s %33s %s\n", "ID", "PROVIDER", "MODULE", "FUNCTION",
		"NAME");
	if (!session->program_count && dtrace_probe_iter(session->dtp, NULL, print_probe, &listing))
		return session_fail(session, "failed to list probes");
	for (size_t i = 0; i < session->program_count; i++)
		dtrace_stmt_iter(session->dtp, session->programs[i].compiled, print_matches,
				 &listing);
	return listing.has_failed ? -1 : 0;
}

static void print_attribute(FILE *out, const char *subject, dtrace_attribute_t attribute)
{
	fprintf(out,
		"\n\tMinimum %s Attributes\n\t\tIdentifier Names: %s\n\t\tData Semantics:   %s\n"
		"\t\tDependency Class: %s\n",
		subject, dtrace_stability_name(attribute.dtat_name),
		dtrace_stability_name(attribute.dtat_data),
		dtrace_class_name(attribute.dtat_class));
}

void listing_print_stability(struct session *session, const struct program *program,
			     const dtrace_proginfo_t *info)
{
	fprintf(session->out, "\nStability attributes for %s %.*s:\n", program->kind,
		program->name_length, program->name);
	print_attribute(session->out, "Probe Description", info->dpi_descattr);
	print_attribute(session->out, "Statement", info->dpi_stmtattr);
	fputc('\n', session->out);
}
