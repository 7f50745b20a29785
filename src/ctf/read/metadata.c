#include "ctf/read/metadata.h"

#include <byteswap.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ctf/read/json/fragments.h"
#include "ctf/read/link.h"
#include "ctf/read/tsdl/blocks.h"

#define METADATA_MAGIC 0x75d11d57

/* What precedes each piece of packetized metadata. */
struct piece_header {
	uint32_t magic;
	uint8_t uuid[CTF_UUID_SIZE];
	uint32_t checksum;
	uint32_t content_bits;
	uint32_t packet_bits;
	uint8_t compression, encryption, checksum_scheme;
	uint8_t major, minor;
} __attribute__((packed));

/* CTF 2 adds three reserved bytes and the size of the header. */
#define CTF2_PIECE_HEADER_SIZE (sizeof(struct piece_header) + 7)

static bool starts_with_piece(struct bytes content, struct piece_header *header)
{
	if (content.size < sizeof(*header))
		return false;
	memcpy(header, content.data, sizeof(*header));
	if (header->magic != bswap_32(METADATA_MAGIC))
		return header->magic == METADATA_MAGIC;
	header->content_bits = bswap_32(header->content_bits);
	header->packet_bits = bswap_32(header->packet_bits);
	return true;
}

static int join_pieces(struct bytes content, struct buffer *text, struct error *err)
{
	const size_t total = content.size;
	struct piece_header header;

	while (content.size >= sizeof(header)) {
		size_t at = total - content.size, header_size, size;

		if (!starts_with_piece(content, &header))
			return error_set(err, EINVAL, "no metadata packet starts at byte %zu", at);
		header_size = header.major == 2 ? CTF2_PIECE_HEADER_SIZE : sizeof(header);
		size = header.content_bits / 8;
		if (header.compression || header.encryption)
			return error_set(err, ENOTSUP, "the metadata is compressed or encrypted");
		if (size < header_size || header.packet_bits < header.content_bits)
			return error_set(err, EINVAL,
					 "the metadata packet at byte %zu has impossible sizes",
					 at);
		if (size > content.size)
			return error_set(err, EINVAL,
					 "the file ends at byte %zu, inside a metadata packet",
					 total);
		buffer_append(text, (const char *)content.data + header_size, size - header_size);
		bytes_take(&content, MIN(header.packet_bits / 8, content.size));
	}
	return 0;
}

static int extract_text(struct bytes content, struct buffer *text, struct error *err)
{
	const size_t mark_size = strlen(BYTE_ORDER_MARK);
	struct piece_header header;

	if (content.size >= mark_size && !memcmp(content.data, BYTE_ORDER_MARK, mark_size))
		bytes_take(&content, mark_size);
	if (!starts_with_piece(content, &header))
		buffer_append(text, content.data, content.size);
	else if (join_pieces(content, text, err))
		return -1;
	if (buffer_check(text, err))
		return -1;
	if (!text->size)
		return error_set(err, EINVAL, "the metadata is empty");
	if (memchr(text->data, '\0', MIN(text->size, 4)))
		return error_set(err, EINVAL, "the metadata is not UTF-8 text");
	return 0;
}

static int parse_text(struct ctf_metadata *metadata, const struct buffer *text, const char *path,
		      struct error *err)
{
	struct ctf_builder builder = { .metadata = metadata, .line = 1, .err = err };
	char first = text->data[strspn(text->data, " \t\r\n")];
	int result = first == JSON_RECORD_SEPARATOR || first == '{'
			     ? json_parse_fragments(&builder, buffer_bytes(text))
			     : tsdl_parse(&builder, buffer_bytes(text));

	if (!result)
		result = ctf_link(&builder);
	arena_release(&builder.scratch);
	table_release(&builder.clocks, NULL);
	return result ? error_prefix(err, "%s:%u", path, builder.line) : 0;
}

struct ctf_metadata *ctf_metadata_parse(struct bytes content, const char *path, struct error *err)
{
	struct ctf_metadata *metadata = calloc(1, sizeof(*metadata));
	struct buffer text = { 0 };
	int result;

	if (!metadata)
		result = error_no_memory(err);
	else if (extract_text(content, &text, err))
		result = error_prefix(err, "%s", path);
	else
		result = parse_text(metadata, &text, path, err);
	buffer_release(&text);
	if (!result)
		return metadata;
	ctf_metadata_free(metadata);
	return NULL;
}

void ctf_metadata_free(struct ctf_metadata *metadata)
{
	struct ctf_stream_class *stream;

	if (!metadata)
		return;
	list_for_each(stream, &metadata->stream_classes) {
		table_release(&stream->events, NULL);
		list_release(&stream->event_classes, NULL);
	}
	table_release(&metadata->streams, NULL);
	list_release(&metadata->stream_classes, NULL);
	list_release(&metadata->event_classes, NULL);
	list_release(&metadata->environment, NULL);
	arena_release(&metadata->arena);
	free(metadata);
}

const struct ctf_setting *ctf_environment_find(const struct ctf_metadata *metadata,
					       const char *name)
{
	const struct ctf_setting *setting;

	list_for_each(setting, &metadata->environment)
		if (!strcmp(setting->name, name))
			return setting;
	return NULL;
}

struct ctf_place ctf_place_in(const struct ctf_event_class *class, enum ctf_scope scope,
			      const char *name)
{
	const struct ctf_type *type = class->scopes[scope];

	for (size_t i = 0; type && i < type->member_count; i++)
		if (!strcmp(type->members[i].name, name))
			return (struct ctf_place){ type->members[i].type, scope, i };
	return (struct ctf_place){ 0 };
}

struct ctf_place ctf_place_in_contexts(const struct ctf_event_class *class, const char *name)
{
	static const enum ctf_scope contexts[] = { CTF_EVENT_CONTEXT, CTF_STREAM_EVENT_CONTEXT,
						   CTF_PACKET_CONTEXT };
	struct ctf_place place = { 0 };

	for (size_t i = 0; i < ARRAY_SIZE(contexts) && !place.type; i++)
		place = ctf_place_in(class, contexts[i], name);
	return place;
}
