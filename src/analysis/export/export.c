#include "analysis/export/export.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/export/format.h"
#include "analysis/render.h"

static const struct export_format *const formats[] = {
	&jsonl_format, &csv_format, &sqlite_format, &chrome_format, &blobs_format,
};

/* A class that has had an event. */
struct met_class {
	struct buffer origin;
	max_align_t plan[];
};

struct exporter {
	const struct export_format *format;
	struct outlet outlet;
	struct met_class **classes;
	size_t class_count;
	uint64_t event_count;
	max_align_t state[];
};

static const struct export_format *choose_format(const struct export_options *options,
						 struct error *err)
{
	const struct export_format *format = NULL;
	struct buffer known = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(formats); i++) {
		buffer_printf(&known, "%s%s", i ? ", " : "", formats[i]->name);
		if (options->format && !strcmp(options->format, formats[i]->name))
			format = formats[i];
	}
	if (!format && !buffer_check(&known, err))
		error_format(err, EINVAL, "`--format` must be one of %s", known.data);
	buffer_release(&known);
	return format;
}

static int open_target(struct exporter *exporter, const struct export_options *options,
		       struct error *err)
{
	const struct export_format *format = exporter->format;

	if (format->target != EXPORT_TO_TEXT && !options->output)
		return error_set(err, EINVAL, "the format `%s` needs `--output=%s`", format->name,
				 format->target == EXPORT_TO_FILE ? "FILE" : "FOLDER");
	if (format->target != EXPORT_TO_FOLDER &&
	    outlet_open(&exporter->outlet, options->output, options->force,
			format->target == EXPORT_TO_FILE, err))
		return -1;
	return format->begin(exporter->state, options, &exporter->outlet, err);
}

struct exporter *exporter_open(const struct export_options *options, struct error *err)
{
	const struct export_format *format = choose_format(options, err);
	struct exporter *exporter;

	if (!format)
		return NULL;
	exporter = calloc(1, sizeof(*exporter) + format->state_size);
	if (exporter)
		exporter->classes = calloc(options->class_count + 1, sizeof(*exporter->classes));
	if (!exporter || !exporter->classes) {
		free(exporter);
		(void)error_no_memory(err);
		return NULL;
	}
	exporter->format = format;
	exporter->class_count = options->class_count;
	if (open_target(exporter, options, err)) {
		exporter_close(exporter);
		return NULL;
	}
	return exporter;
}

static int describe_origin(struct buffer *out, const struct ctf_metadata *metadata,
			   struct error *err)
{
	static const char *const parts[] = { "hostname", "procname", "vpid" };

	buffer_puts(out, "");
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		const struct ctf_setting *setting = ctf_environment_find(metadata, parts[i]);

		if (!setting)
			continue;
		buffer_puts(out, out->size ? ":" : "");
		if (setting->text)
			render_utf8(out, text_bytes(setting->text));
		else
			buffer_printf(out, "%" PRId64, setting->number);
	}
	return buffer_check(out, err);
}

int exporter_write(struct exporter *exporter, const struct ctf_event *event, struct error *err)
{
	const struct export_format *format = exporter->format;
	struct met_class **met = &exporter->classes[event->class->index];
	struct export_item item = { event, ++exporter->event_count };
	bool first = !*met;

	if (first) {
		*met = calloc(1, sizeof(**met) + format->plan_size);
		if (!*met)
			return error_no_memory(err);
		if (describe_origin(&(*met)->origin, event->stream->metadata, err))
			return -1;
	}
	item.origin = (*met)->origin.data;
	item.plan = (*met)->plan;
	if (first && format->plan(exporter->state, &item, err))
		return -1;
	if (format->write(exporter->state, &item, err))
		return -1;
	return outlet_drain(&exporter->outlet, err);
}

int exporter_note_loss(struct exporter *exporter, int64_t until, struct error *err)
{
	const struct export_format *format = exporter->format;

	return format->note_loss ? format->note_loss(exporter->state, until, err) : 0;
}

int exporter_finish(struct exporter *exporter, struct error *err)
{
	int result = exporter->format->finish ? exporter->format->finish(exporter->state, err) : 0;

	return result ? result : outlet_finish(&exporter->outlet, err);
}

void exporter_close(struct exporter *exporter)
{
	if (!exporter)
		return;
	for (size_t i = 0; i < exporter->class_count; i++) {
		struct met_class *met = exporter->classes[i];

		if (!met)
			continue;
		if (exporter->format->release_plan)
			exporter->format->release_plan(met->plan);
		buffer_release(&met->origin);
		free(met);
	}
	exporter->format->release(exporter->state);
	outlet_release(&exporter->outlet);
	free(exporter->classes);
	free(exporter);
}
