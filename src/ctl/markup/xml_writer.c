#include "ctl/markup/xml_writer.h"

#include <stdlib.h>
#include <string.h>
#include <unistr.h>

#include "ctl/markup/element.h"
#include "ctl/markup/libxml.h"

struct xml_writer {
	struct markup markup;
	enum xml_purpose purpose;
	xmlTextWriter *writer;
	struct buffer repaired;
};

static struct xml_writer *own(struct markup *out)
{
	return container_of(out, struct xml_writer, markup);
}

/* With names that are ours and text that is checked, only memory can be lacking. */
#define CALL(out, function, ...) \
	((out)->text.failed |= libxml.function(own(out)->writer, ##__VA_ARGS__) < 0)

static void open_element(struct markup *out, const char *name, enum markup_shape shape)
{
	if (shape != MARKUP_RUN)
		CALL(out, xmlTextWriterStartElement, BAD_CAST name);
}

static void close_element(struct markup *out, enum markup_shape shape)
{
	if (shape != MARKUP_RUN)
		CALL(out, xmlTextWriterEndElement);
}

void xml_write_attribute(struct markup *out, const char *name, const char *value)
{
	CALL(out, xmlTextWriterWriteAttribute, BAD_CAST name, BAD_CAST value);
}

/* Returns whether XML can hold all of the text as it is. */
static bool repair(const char *text, struct buffer *repaired)
{
	bool is_whole = true;

	buffer_truncate(repaired, 0);
	for (size_t left = strlen(text); left;) {
		ucs4_t character;
		int size = u8_mbtoucr(&character, (const uint8_t *)text, left);

		if (size > 0 && (character >= ' ' ? (character | 1) != 0xffff
						  : strchr("\t\n\r", (int)character) != NULL)) {
			buffer_append(repaired, text, size);
		} else {
			buffer_puts(repaired, "\uFFFD");
			is_whole = false;
		}
		text += MAX(size, 1);
		left -= MAX(size, 1);
	}
	return is_whole;
}

static void write_leaf(struct markup *out, const struct markup_leaf *leaf)
{
	struct buffer *repaired = &own(out)->repaired;
	const bool stores = own(out)->purpose == XML_TO_STORE;
	const char *text = leaf->text;

	if (!leaf->is_literal && !repair(text, repaired)) {
		out->text.failed |= repaired->failed;
		text = repaired->failed ? "" : repaired->data;
		if (stores)
			error_format(&out->failure, EILSEQ,
				     "XML cannot hold the %s `%.255s`: "
				     "it has a control character, or is not UTF-8",
				     leaf->name, text);
	}
	open_element(out, leaf->name, MARKUP_RECORD);
	if (leaf->flag_name)
		xml_write_attribute(out, leaf->flag_name, leaf->flag ? "true" : "false");
	if (stores && text_without_layout(text).size != strlen(text))
		CALL(out, xmlTextWriterWriteCDATA, BAD_CAST "");
	CALL(out, xmlTextWriterWriteString, BAD_CAST text);
	close_element(out, MARKUP_RECORD);
}

static void end_document(struct markup *out)
{
	CALL(out, xmlTextWriterEndDocument);
	libxml.xmlFreeTextWriter(own(out)->writer);
	buffer_release(&own(out)->repaired);
}

static int take_output(void *text, const char *data, int size)
{
	buffer_append(text, data, size);
	return size;
}

struct markup *xml_writer_create(enum xml_purpose purpose, struct error *err)
{
	static const struct markup_syntax syntax = { open_element, close_element, write_leaf,
						     end_document };
	xmlOutputBuffer *output = NULL;
	struct xml_writer *xml;

	if (libxml_load(err))
		return NULL;
	xml = calloc(1, sizeof(*xml));
	if (xml)
		output = libxml.xmlOutputBufferCreateIO(take_output, NULL, &xml->markup.text, NULL);
	if (!output || !(xml->writer = libxml.xmlNewTextWriter(output))) {
		libxml.xmlOutputBufferClose(output);
		free(xml);
		error_no_memory(err);
		return NULL;
	}
	xml->markup.syntax = &syntax;
	xml->purpose = purpose;
	CALL(&xml->markup, xmlTextWriterSetIndent, purpose == XML_TO_STORE);
	CALL(&xml->markup, xmlTextWriterSetIndentString, BAD_CAST "\t");
	CALL(&xml->markup, xmlTextWriterStartDocument, NULL, "UTF-8", NULL);
	return &xml->markup;
}
