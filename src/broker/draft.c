#include "broker/draft.h"

#include <stdlib.h>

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

void draft_add_target(struct draft *draft, const struct plan_target *target)
{
	add(&draft->targets, target, sizeof(*target));
}

static int compare_targets(const void *left, const void *right)
{
	const struct plan_target *a = left, *b = right;

	return (a->class_index > b->class_index) - (a->class_index < b->class_index);
}

int draft_finish(struct draft *draft, uint32_t app, struct buffer *out, struct error *err)
{
	const struct plan_header header = {
		.magic = PLAN_MAGIC,
		.version = PLAN_VERSION,
		.app = app,
		.file_count = (uint32_t)draft_file_count(draft),
		.channel_count = (uint32_t)(draft->channels.size / sizeof(struct plan_channel)),
		.target_count = (uint32_t)(draft->targets.size / sizeof(struct plan_target)),
	};

	if (header.target_count)
		qsort(draft->targets.data, header.target_count, sizeof(struct plan_target),
		      compare_targets);
	buffer_append(out, &header, sizeof(header));
	buffer_append(out, draft->channels.data, draft->channels.size);
	buffer_append(out, draft->targets.data, draft->targets.size);
	if (out->failed || draft->files.failed || draft->channels.failed || draft->targets.failed)
		return error_set(err, ENOMEM, "out of memory or descriptors");
	return 0;
}

void draft_release(struct draft *draft)
{
	for (size_t i = 0; i < draft_file_count(draft); i++)
		close(draft_file(draft, i)->fd);
	buffer_release(&draft->files);
	buffer_release(&draft->channels);
	buffer_release(&draft->targets);
}
