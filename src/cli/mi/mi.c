#include "cli/mi/mi.h"

#include <stdio.h>
#include <string.h>

#include "cli/mi/json.h"
#include "cli/report.h"
#include "ctl/markup/xml_writer.h"

#define NAMESPACE "https://lttng.org/xml/ns/lttng-mi"
#define SCHEMA_VERSION "4.3"

/* The commands that have a document. */
static const struct document {
	const char *command;
	const char *list;   /* that holds all of the output, and is there even if it is empty */
	const char *name;   /* if it is not the command's */
	bool omits_success; /* unless there is none */
} documents[] = {
	{ "add-context", "contexts" },
	{ "add-map-channel" },
	{ "add-trigger" },
	{ "clear", "sessions" },
	{ "create" },
	{ "destroy", "sessions" },
	{ "disable-channel", "channels" },
	{ "disable-event" },
	{ "disable-rotation" },
	{ "enable-channel", "channels" },
	{ "enable-event", "events" },
	{ "enable-rotation" },
	{ "export-maps" },
	{ "list", .omits_success = true },
	{ "list-triggers", "triggers", "list-trigger", true },
	{ "load" },
	{ "regenerate" },
	{ "remove-trigger" },
	{ "rotate" },
	{ "save" },
	{ "set-session", "sessions" },
	{ "show-maps" },
	{ "snapshot" },
	{ "start", "sessions" },
	{ "status", NULL, "list", true },
	{ "stop", "sessions" },
	{ "track" },
	{ "untrack" },
	{ "version", .omits_success = true },
};

struct markup *mi_output;
static const struct document *document;

static struct markup *open_root(bool is_xml, struct error *err)
{
	struct markup *out =
		is_xml ? xml_writer_create(XML_TO_REPORT, err) : json_markup_create(err);

	if (!out)
		return NULL;
	markup_open(out, "command", MARKUP_RECORD);
	if (is_xml) {
		xml_write_attribute(out, "xmlns", NAMESPACE);
		xml_write_attribute(out, "xmlns:xsi", "http://www.w3.org/2001/XMLSchema-instance");
		xml_write_attribute(out, "xsi:schemaLocation",
				    NAMESPACE " https://lttng.org/xml/schemas/lttng-mi/4/"
					      "lttng-mi-" SCHEMA_VERSION ".xsd");
	}
	(is_xml ? xml_write_attribute : markup_text)(out, "schemaVersion", SCHEMA_VERSION);
	return out;
}

/* LTTng lets the option pass with the two of its commands that have no document. */
static int do_without(const struct command *command, struct error *err)
{
	if (strcmp(command->name, "view") != 0 && strcmp(command->name, "help") != 0)
		return error_set(err, ENOTSUP, "`--mi` is not supported by `%s`", command->name);
	report_warning("`--mi` does not apply to `%s`", command->name);
	return 0;
}

int mi_begin(const char *format, const struct command *command, struct error *err)
{
	if (!format)
		return 0;
	if (strcasecmp(format, "xml") != 0 && strcasecmp(format, "json") != 0)
		return error_set(err, EINVAL, "`--mi` cannot be `%.64s`: expecting `xml` or `json`",
				 format);
	for (size_t i = 0; i < ARRAY_SIZE(documents); i++)
		if (!strcmp(documents[i].command, command->name))
			document = &documents[i];
	if (!document)
		return do_without(command, err);
	mi_output = open_root(!strcasecmp(format, "xml"), err);
	if (!mi_output)
		return -1;
	markup_text(mi_output, "name", document->name ? document->name : command->name);
	markup_open(mi_output, "output", MARKUP_RECORD);
	if (document->list)
		markup_open(mi_output, document->list, MARKUP_LIST);
	report_without_progress = true;
	return 0;
}

int mi_finish(int status, struct error *err)
{
	struct buffer text;
	struct error own;

	if (!mi_output)
		return status;
	markup_close_to(mi_output, 1);
	if (status || !document->omits_success)
		markup_bool(mi_output, "success", !status);
	if (!markup_finish(mi_output, &text, &own)) {
		fwrite(text.data, 1, text.size, stdout);
	} else if (status >= 0) {
		*err = own;
		status = -1;
	}
	mi_output = NULL;
	buffer_release(&text);
	return status;
}
