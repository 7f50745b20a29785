#include "ctl/markup/element.h"

#include <string.h>

#include "base/file.h"
#include "base/text.h"
#include "ctl/markup/libxml.h"
#include "ctl/markup/markup.h"

struct builder {
	xmlParserCtxt *parser;
	struct bytes input;
	uint32_t skipped_lines;
	struct arena *arena;

	/* What is open, below a first level that stands for the document. */
	struct level {
		struct element *element, **tail;
	} levels[MARKUP_MAX_DEPTH + 1];
	size_t depth;
	struct buffer text; /* since the last tag */
	bool has_cdata;

	struct error *err;
	uint32_t failed_line; /* or 0 */
};

struct bytes text_without_layout(const char *text)
{
	const char *start = text + strspn(text, BLANKS), *end = strchr(text, '\0'), *last = end;

	while (last > start && strchr(BLANKS, last[-1]))
		last--;
	if (!memchr(text, '\n', start - text))
		start = text;
	if (strchr(last, '\n'))
		end = last;
	return (struct bytes){ start, end - start };
}

static uint32_t current_line(const struct builder *builder)
{
	return builder->skipped_lines + MAX(libxml.xmlSAX2GetLineNumber(builder->parser), 1);
}

/* The first failure is the cause of the others. */
#define FAIL(builder, code, ...)                                         \
	do {                                                             \
		if (!(builder)->failed_line) {                           \
			error_format((builder)->err, code, __VA_ARGS__); \
			(builder)->failed_line = current_line(builder);  \
		}                                                        \
	} while (0)

/* Between elements, there may only be blanks. */
static void drop_text(struct builder *builder)
{
	const char *text = builder->text.size ? text_trim(builder->text.data) : "";

	if (*text)
		FAIL(builder, EBADMSG, "the text `%.*s` is out of place in <%.64s>",
		     (int)MIN(strcspn(text, "\n"), 64), text,
		     builder->levels[builder->depth].element->name);
}

static void after_tag(struct builder *builder)
{
	if (builder->text.failed)
		FAIL(builder, ENOMEM, "out of memory");
	buffer_truncate(&builder->text, 0);
	builder->has_cdata = false;
	if (builder->failed_line)
		libxml.xmlStopParser(builder->parser);
}

static void on_start(void *context, const xmlChar *name, const xmlChar *prefix UNUSED,
		     const xmlChar *uri UNUSED, int namespace_count UNUSED,
		     const xmlChar **namespaces UNUSED, int attribute_count UNUSED,
		     int default_count UNUSED, const xmlChar **attributes UNUSED)
{
	struct builder *builder = context;
	struct level *level = &builder->levels[builder->depth];
	struct element *element = arena_alloc(builder->arena, sizeof(*element));
	char *copy = arena_copy(builder->arena, name, strlen((const char *)name));

	drop_text(builder);
	if (!element || !copy) {
		FAIL(builder, ENOMEM, "out of memory");
	} else if (builder->depth == MARKUP_MAX_DEPTH) {
		FAIL(builder, EBADMSG, "elements nest at most %d deep", MARKUP_MAX_DEPTH);
	} else {
		*element =
			(struct element){ copy, strchr(copy, '\0'), .line = current_line(builder) };
		*level->tail = element;
		level->tail = &element->next;
		builder->levels[++builder->depth] = (struct level){ element, &element->children };
	}
	after_tag(builder);
}

static void on_end(void *context, const xmlChar *name UNUSED, const xmlChar *prefix UNUSED,
		   const xmlChar *uri UNUSED)
{
	struct builder *builder = context;
	struct element *element = builder->levels[builder->depth].element;
	struct bytes text = buffer_bytes(&builder->text);

	if (builder->failed_line)
		return;
	if (element->children) {
		drop_text(builder);
	} else if (text.size) {
		if (!builder->has_cdata)
			text = text_without_layout(text.data);
		element->text = arena_copy(builder->arena, text.data, text.size);
		builder->text.failed |= !element->text;
	}
	builder->depth--;
	after_tag(builder);
}

static void on_text(void *context, const xmlChar *text, int size)
{
	buffer_append(&((struct builder *)context)->text, text, size);
}

static void on_cdata(void *context, const xmlChar *text, int size)
{
	((struct builder *)context)->has_cdata = true;
	on_text(context, text, size);
}

static void on_document_type(void *context, const xmlChar *name UNUSED,
			     const xmlChar *public_id UNUSED, const xmlChar *system_id UNUSED)
{
	struct builder *builder = context;

	FAIL(builder, EBADMSG, "a document type is not allowed, nor are the entities it declares");
	after_tag(builder);
}

static void on_error(void *context, xmlError *error)
{
	struct builder *builder = context;
	const char *message = error->message ? error->message : "";

	if (error->level >= XML_ERR_ERROR)
		FAIL(builder, EBADMSG, "this is not valid XML: %.*s", (int)strcspn(message, "\n"),
		     message);
}

static int give_input(void *context, char *out, int room)
{
	struct bytes *input = context;
	size_t size = MIN((size_t)room, input->size);

	memcpy(out, bytes_take(input, size), size);
	return (int)size;
}

/* XML allows nothing before its declaration, but a pasted file often starts with empty lines. */
static void skip_blanks(struct builder *builder)
{
	const char *text = builder->input.data;
	size_t start = strncmp(text, BYTE_ORDER_MARK, 3) ? 0 : 3;
	size_t end = start + strspn(text + start, BLANKS);

	for (size_t i = start; i < end; i++)
		builder->skipped_lines += text[i] == '\n';
	if (end > start && text[end] == '<')
		bytes_take(&builder->input, end);
	else
		builder->skipped_lines = 0;
}

static int build(struct builder *builder, const char *path)
{
	xmlSAXHandler handler = {
		.initialized = XML_SAX2_MAGIC,
		.startElementNs = on_start,
		.endElementNs = on_end,
		.characters = on_text,
		.ignorableWhitespace = on_text,
		.cdataBlock = on_cdata,
		.internalSubset = on_document_type,
	};
	/* Without a handler for the whole thread, which may be the caller's, libxml2 prints. */
	xmlStructuredErrorFunc their_handler = *libxml.__xmlStructuredError();
	void *their_context = *libxml.__xmlStructuredErrorContext();

	skip_blanks(builder);
	builder->parser = libxml.xmlCreateIOParserCtxt(&handler, builder, give_input, NULL,
						       &builder->input, XML_CHAR_ENCODING_NONE);
	if (!builder->parser)
		return error_no_memory(builder->err);
	libxml.xmlCtxtUseOptions(builder->parser, XML_PARSE_NONET);
	libxml.xmlSetStructuredErrorFunc(builder, (xmlStructuredErrorFunc)on_error);
	if (libxml.xmlParseDocument(builder->parser))
		FAIL(builder, EBADMSG, "this is not valid XML");
	libxml.xmlSetStructuredErrorFunc(their_context, their_handler);
	libxml.xmlFreeParserCtxt(builder->parser);
	if (builder->failed_line)
		return error_prefix(builder->err, "%s:%u", path, builder->failed_line);
	return 0;
}

struct element *element_parse(const char *path, struct arena *arena, struct error *err)
{
	struct element document = { "" };
	struct builder builder = { .arena = arena,
				   .levels = { { &document, &document.children } },
				   .err = err };
	struct buffer content = { 0 };
	int result = libxml_load(err) ? -1 : file_read(path, XML_MAX_FILE_SIZE, &content, err);

	builder.input = buffer_bytes(&content);
	if (!result)
		result = build(&builder, path);
	buffer_release(&builder.text);
	buffer_release(&content);
	return result ? NULL : document.children;
}

struct element *element_find(const struct element *parent, const char *name)
{
	struct element *child = parent ? parent->children : NULL;

	while (child && strcmp(child->name, name) != 0)
		child = child->next;
	return child;
}
