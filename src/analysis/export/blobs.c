/* Each BLOB as a file, named NUMBER-TIME-EVENT-FIELD.EXTENSION. The number keeps names apart. */
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unictype.h>
#include <unistd.h>
#include <unistr.h>

#include "analysis/export/format.h"
#include "analysis/export/media.h"
#include "analysis/fields.h"
#include "analysis/render.h"
#include "base/file.h"

/* Bytes of an event's or a field's name, so that the whole stays under NAME_MAX. */
#define MAX_NAME_PART 80

struct blobs {
	const struct export_options *options;
	struct media_types media;
	struct buffer path;
	uint64_t count;
};

struct blobs_plan {
	bool has_blobs;
};

static bool holds_blob(const struct ctf_type *type)
{
	if (type->kind == CTF_ARRAY || type->kind == CTF_OPTIONAL)
		return holds_blob(type->element);
	for (size_t i = 0; i < type->member_count; i++)
		if (holds_blob(type->members[i].type))
			return true;
	return type->kind == CTF_BLOB;
}

/* Letters and digits, and an underscore for anything else. */
static void append_name_part(struct buffer *path, const char *name)
{
	struct bytes rest = { name, strnlen(name, MAX_NAME_PART) };

	buffer_puts(path, "-");
	while (rest.size) {
		ucs4_t character;
		size_t size = (size_t)u8_mbtouc(&character, rest.data, rest.size);
		const void *encoded = bytes_take(&rest, size);

		if (uc_is_alnum(character))
			buffer_append(path, encoded, size);
		else
			buffer_puts(path, "_");
	}
}

static int write_file(const char *path, struct bytes content, bool force, struct error *err)
{
	int fd, result;

	/* Replacing the name, not the content, never writes through a link. */
	if (force)
		unlink(path);
	fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (fd < 0 && errno == EEXIST && !force)
		return refuse_existing(path, err);
	if (fd < 0)
		return error_errno(err, "cannot write %s", path);
	result = fd_write_all(fd, content);
	if (close(fd) || result) {
		result = error_errno(err, "cannot write %s", path);
		unlink(path);
	}
	return result;
}

static int save_blob(struct blobs *blobs, const struct ctf_event *event, const char *field,
		     const struct ctf_value *blob, struct error *err)
{
	const char *extension = media_extension(&blobs->media, blob->type->media_type, err);
	struct buffer *path = &blobs->path;

	if (!extension)
		return -1;
	buffer_truncate(path, 0);
	buffer_printf(path, "%s/%08" PRIu64, blobs->options->output, ++blobs->count);
	if (event_has_time(event))
		buffer_printf(path, "-%" PRId64, event->time);
	append_name_part(path, event->class->name);
	append_name_part(path, field);
	buffer_printf(path, ".%s", extension);
	if (buffer_check(path, err))
		return -1;
	return write_file(path->data, (struct bytes){ blob->data, blob->count },
			  blobs->options->force, err);
}

static int save_within(struct blobs *blobs, const struct ctf_event *event, const char *field,
		       const struct ctf_value *value, struct error *err)
{
	const struct ctf_type *type = value->type;

	if (type->kind == CTF_BLOB)
		return save_blob(blobs, event, field, value, err);
	if (!holds_blob(type))
		return 0;
	for (uint64_t i = 0; i < (type->kind == CTF_VARIANT ? 1 : value->count); i++) {
		struct ctf_value part =
			type->kind == CTF_ARRAY ? ctf_element(value, i) : value->items[i];
		const char *name = type->kind == CTF_STRUCT ? type->members[i].name : field;

		if (save_within(blobs, event, name, &part, err))
			return -1;
	}
	return 0;
}

static int blobs_begin(void *state, const struct export_options *options,
		       struct outlet *outlet UNUSED, struct error *err)
{
	struct blobs *blobs = state;

	blobs->options = options;
	return folder_create(options->output, 0777, err);
}

static int blobs_plan(void *state UNUSED, const struct export_item *item, struct error *err UNUSED)
{
	struct blobs_plan *plan = item->plan;

	for (struct field field = { 0 }; field_next(item->event->class, &field);)
		plan->has_blobs |= holds_blob(field.place.type);
	return 0;
}

static int blobs_write(void *state, const struct export_item *item, struct error *err)
{
	const struct blobs_plan *plan = item->plan;
	const struct ctf_event *event = item->event;

	for (struct field field = { 0 }; plan->has_blobs && field_next(event->class, &field);)
		if (save_within(state, event, field.name, ctf_event_field(event, field.place), err))
			return -1;
	return 0;
}

static int blobs_finish(void *state, struct error *err UNUSED)
{
	const struct blobs *blobs = state;

	return blobs->count ? 0 : EXPORT_NO_BLOB;
}

static void blobs_release(void *state)
{
	struct blobs *blobs = state;

	media_types_release(&blobs->media);
	buffer_release(&blobs->path);
}

const struct export_format blobs_format = {
	.name = "blobs",
	.target = EXPORT_TO_FOLDER,
	.state_size = sizeof(struct blobs),
	.plan_size = sizeof(struct blobs_plan),
	.begin = blobs_begin,
	.plan = blobs_plan,
	.write = blobs_write,
	.finish = blobs_finish,
	.release = blobs_release,
};
