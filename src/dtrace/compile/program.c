#include "dtrace/compile/program.h"

#include <string.h>

#include "base/text.h"
#include "dtrace/compile/preprocess.h"
#include "dtrace/compile/statements.h"
#include "dtrace/providers/providers.h"

#define UNSUPPORTED_FLAGS \
	(DTRACE_C_DIFV | DTRACE_C_EATTR | DTRACE_C_KNODEF | DTRACE_C_UNODEF | DTRACE_C_CTL)

static dtrace_hdl_t *handle_of(struct d_host *host)
{
	return container_of(host, dtrace_hdl_t, host);
}

static int match(struct d_host *host, const struct d_description *description, struct list *probes,
		 struct error *err)
{
	return providers_match(handle_of(host)->providers, description, probes, err);
}

static int set_option(struct d_host *host, const char *name, const char *value, struct error *err)
{
	dtrace_hdl_t *dtp = handle_of(host);

	if (!dtrace_setopt(dtp, name, value))
		return 0;
	return error_set(err, EINVAL, "%s", dtrace_errmsg(dtp, dtrace_errno(dtp)));
}

static const struct btf *kernel_types(struct d_host *host, struct error *err)
{
	return providers_kernel_types(handle_of(host)->providers, err);
}

static int kernel_symbol(struct d_host *host, const char *name, uint64_t *address,
			 struct error *err)
{
	return providers_kernel_symbol(handle_of(host)->providers, name, address, err);
}

static const char *library(struct d_host *host, const char *name)
{
	if (host->flags & DTRACE_C_NOLIBS)
		return NULL;
	return providers_library(handle_of(host)->providers, name);
}

int program_prepare_compiler(dtrace_hdl_t *dtp)
{
	dtp->host.match = match;
	dtp->host.set_option = set_option;
	dtp->host.library = library;
	if (!(dtp->open_flags & DTRACE_O_NOSYS)) {
		dtp->host.kernel_types = kernel_types;
		dtp->host.kernel_symbol = kernel_symbol;
	}
	dtp->compiler = d_compiler_create(&dtp->host, &dtp->error);
	return dtp->compiler ? 0 : -1;
}

static int explain(dtrace_hdl_t *dtp, const struct d_diagnosis *diagnosis,
		   const struct error *cause)
{
	const char *tag = diagnosis->tag ? diagnosis->tag : "D_UNKNOWN";
	const char *hint = strcmp(tag, "D_PDESC_ZERO") ? NULL : providers_hint(dtp->providers);
	struct buffer text = { 0 };

	if (dtp->host.flags & DTRACE_C_ETAGS)
		buffer_printf(&text, "[%s] ", tag);
	if (diagnosis->file && strcmp(diagnosis->file, "<stdin>") != 0)
		buffer_printf(&text, "\"%s\", ", diagnosis->file);
	if (diagnosis->line)
		buffer_printf(&text, "line %u: ", diagnosis->line);
	else if (diagnosis->region)
		buffer_printf(&text, "%s: ", diagnosis->region);
	buffer_puts(&text, cause->message);
	if (hint)
		buffer_printf(&text, "\n%s", hint);
	error_format(&dtp->error, EDT_COMPILER, "%s", text.failed ? cause->message : text.data);
	buffer_release(&text);
	return -1;
}

/* What an editor or the kernel wants at the start of a file is not D. Lines keep their numbers. */
static void blank_preamble(struct buffer *text)
{
	size_t length = 0;

	if (!text->size)
		return;
	if (starts_with(text->data, BYTE_ORDER_MARK))
		length = strlen(BYTE_ORDER_MARK);
	if (!strncmp(text->data + length, "#!", 2))
		length = strcspn(text->data, "\n");
	memmove(text->data, text->data + length, text->size - length);
	buffer_truncate(text, text->size - length);
}

static int check_request(dtrace_hdl_t *dtp, uint_t flags, const struct d_source *source)
{
	if (flags & ~DTRACE_C_MASK || (int)source->argument_count < 0 ||
	    (source->argument_count && !source->arguments) ||
	    source->last_part < DTRACE_PROBESPEC_NONE || source->last_part > DTRACE_PROBESPEC_NAME)
		return handle_fail(dtp, EINVAL);
	if (flags & UNSUPPORTED_FLAGS)
		return error_set(&dtp->error, ENOTSUP, "the compiler's flags %#x are not supported",
				 flags & UNSUPPORTED_FLAGS);
	return dtp->phase == PHASE_PREPARING ? 0 : handle_fail(dtp, EDT_ACTIVE);
}

static dtrace_prog_t *compile(dtrace_hdl_t *dtp, struct buffer *text, uint_t flags,
			      struct d_source *source)
{
	struct d_diagnosis diagnosis = { 0 };
	dtrace_prog_t *program;
	struct error cause;

	if (check_request(dtp, flags, source) || buffer_check(text, &dtp->error))
		return NULL;
	dtp->host.flags = flags | dtp->options.compile_flags;
	blank_preamble(text);
	if (dtp->host.flags & DTRACE_C_CPP && preprocess(dtp, text))
		return NULL;
	program = handle_alloc(dtp, sizeof(*program));
	if (!program)
		return NULL;
	source->text = (struct bytes){ text->size ? text->data : "", text->size };
	if (source->last_part == DTRACE_PROBESPEC_NONE)
		source->last_part = DTRACE_PROBESPEC_NAME;
	dtp->is_compiling = true;
	program->compiled = d_compile(dtp->compiler, source, &diagnosis, &cause);
	dtp->is_compiling = false;
	if (program->compiled ? statements_describe(dtp, program)
			      : explain(dtp, &diagnosis, &cause))
		return NULL;
	return program;
}

dtrace_prog_t *dtrace_program_strcompile(dtrace_hdl_t *dtp, const char *text,
					 dtrace_probespec_t spec, uint_t flags, int argc,
					 char *const argv[])
{
	struct d_source source = { .arguments = argv, .argument_count = argc, .last_part = spec };
	struct buffer copy = { 0 };
	dtrace_prog_t *program;

	if (!dtp || (!text && handle_fail(dtp, EINVAL)))
		return NULL;
	buffer_puts(&copy, text);
	program = compile(dtp, &copy, flags, &source);
	buffer_release(&copy);
	return program;
}

static int read_source(dtrace_hdl_t *dtp, FILE *file, struct buffer *text)
{
	char block[BUFSIZ];

	for (size_t size; text->size <= D_MAX_SOURCE_SIZE && !text->failed &&
			  (size = fread(block, 1, sizeof(block), file));)
		buffer_append(text, block, size);
	if (ferror(file))
		return error_set(&dtp->error, EDT_FIO, "%s: %s", dtrace_errmsg(NULL, EDT_FIO),
				 strerror(errno));
	if (text->size > D_MAX_SOURCE_SIZE)
		return error_set(&dtp->error, EFBIG, "the program is longer than %u MiB",
				 D_MAX_SOURCE_SIZE >> 20);
	return 0;
}

dtrace_prog_t *dtrace_program_fcompile(dtrace_hdl_t *dtp, FILE *file, uint_t flags, int argc,
				       char *const argv[])
{
	struct d_source source = { .arguments = argv,
				   .argument_count = argc,
				   .last_part = DTRACE_PROBESPEC_NAME };
	struct buffer text = { 0 };
	dtrace_prog_t *program;

	if (!dtp || (!file && handle_fail(dtp, EINVAL)))
		return NULL;
	program = read_source(dtp, file, &text) ? NULL : compile(dtp, &text, flags, &source);
	buffer_release(&text);
	return program;
}

int dtrace_program_exec(dtrace_hdl_t *dtp, dtrace_prog_t *program, dtrace_proginfo_t *info)
{
	struct d_clause *clause;

	if (!dtp || !program)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	if (dtp->phase != PHASE_PREPARING)
		return handle_fail(dtp, EDT_ACTIVE);
	if (program->is_to_run)
		return handle_fail(dtp, EALREADY);
	list_for_each(clause, &program->compiled->clauses)
		if (list_append(&dtp->clauses, clause, &dtp->error))
			return -1;
	if (providers_add(dtp->providers, program->compiled, &program->info.dpi_matches,
			  &dtp->error))
		return -1;
	program->is_to_run = true;
	dtrace_program_info(dtp, program, info);
	return 0;
}

void dtrace_program_info(dtrace_hdl_t *dtp UNUSED, dtrace_prog_t *program, dtrace_proginfo_t *info)
{
	if (program && info)
		*info = program->info;
}

int program_link(dtrace_hdl_t *dtp)
{
	struct d_diagnosis diagnosis = { 0 };
	struct error cause;

	dtp->image = d_link(dtp->compiler, &diagnosis, &cause);
	return dtp->image ? 0 : explain(dtp, &diagnosis, &cause);
}
