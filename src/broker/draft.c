#include "broker/draft.h"

#include <stdlib.h>
#include <string.h>

#define CODE_ALIGNMENT 32

static uint32_t add(struct buffer *items, const void *item, size_t size)
{
	uint32_t index = (uint32_t)(items->size / size);

	buffer_append(items, item, size);
	return index;
}

uint32_t draft_add_file(struct draft *draft, const struct shared_file *file)
{
	struct draft_file copy = { file->identity };

	for (uint32_t i = 0; i < draft_file_count(draft); i++)
		if (draft_file(draft, i)->identity.id == file->identity.id)
			return i;
	if (!buffer_reserve(&draft->files, sizeof(copy)))
		return 0;
	copy.fd = fcntl(file->fd, F_DUPFD_CLOEXEC, 0);
	draft->files.failed |= copy.fd < 0;
	return add(&draft->files, &copy, sizeof(copy));
}

uint32_t draft_add_channel(struct draft *draft, const struct plan_channel *channel)
{
	return add(&draft->channels, channel, sizeof(*channel));
}

uint32_t draft_add_map(struct draft *draft, const struct plan_map *map)
{
	return add(&draft->maps, map, sizeof(*map));
}

uint32_t draft_align_code(struct buffer *code)
{
	static const char zeros[CODE_ALIGNMENT];

	buffer_append(code, zeros, CODE_ALIGNMENT - code->size % CODE_ALIGNMENT);
	code->failed |= code->size > INT32_MAX;
	return (uint32_t)code->size;
}

uint32_t draft_add_code(struct draft *draft, struct bytes code)
{
	uint32_t start;

	if (!code.size)
		return 0;
	start = draft_align_code(&draft->code);
	buffer_append(&draft->code, code.data, code.size);
	return start;
}

void draft_add_target(struct draft *draft, const struct plan_target *target)
{
	add(&draft->targets, target, sizeof(*target));
}

static int compare_targets(const void *left, const void *right)
{
	const struct plan_target *a = left, *b = right;

	if (a->class_index != b->class_index)
		return a->class_index < b->class_index ? -1 : 1;
	/* An event is recorded and counted before its notice can stop the session. */
	return (a->action > b->action) - (a->action < b->action);
}

static uint32_t add_code_file(struct draft *draft)
{
	struct shared_file file;
	struct error err;
	uint32_t index;

	if (!draft->code.size && !draft->code.failed)
		return PLAN_NONE;
	if (draft->code.failed ||
	    shared_file_create_fixed(&file, "sillage-code", buffer_bytes(&draft->code), &err)) {
		draft->files.failed = true;
		return PLAN_NONE;
	}
	index = draft_add_file(draft, &file);
	close(file.fd);
	return index;
}

int draft_encode(struct draft *draft, uint32_t app, struct buffer *out, struct error *err)
{
	uint32_t code_file = add_code_file(draft);
	const struct plan_header header = {
		.magic = PLAN_MAGIC,
		.version = draft->version,
		.app = app,
		.file_count = (uint32_t)draft_file_count(draft),
		.channel_count = (uint32_t)(draft->channels.size / sizeof(struct plan_channel)),
		.map_count = (uint32_t)(draft->maps.size / sizeof(struct plan_map)),
		.code_file = code_file,
		.target_count = (uint32_t)(draft->targets.size / sizeof(struct plan_target)),
	};

	if (header.target_count)
		qsort(draft->targets.data, header.target_count, sizeof(struct plan_target),
		      compare_targets);
	buffer_append(out, &header, sizeof(header));
	buffer_append(out, draft->channels.data, draft->channels.size);
	buffer_append(out, draft->maps.data, draft->maps.size);
	buffer_append(out, draft->targets.data, draft->targets.size);
	if (out->failed || draft->files.failed || draft->channels.failed || draft->maps.failed ||
	    draft->targets.failed)
		return error_set(err, ENOMEM, "out of memory or descriptors");
	return 0;
}

void draft_release(struct draft *draft)
{
	for (size_t i = 0; i < draft_file_count(draft); i++)
		close(draft_file(draft, i)->fd);
	buffer_release(&draft->files);
	buffer_release(&draft->channels);
	buffer_release(&draft->maps);
	buffer_release(&draft->targets);
	buffer_release(&draft->code);
}
