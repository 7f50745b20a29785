#include "broker/draft.h"

#include <stdlib.h>
#include <string.h>

#include "bpf/jit.h"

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

/* Where the next thing in the code file starts: never at 0, which stands for nothing. */
static uint32_t align_code(struct draft *draft)
{
	static const char zeros[CODE_ALIGNMENT];

	buffer_append(&draft->code, zeros, CODE_ALIGNMENT - draft->code.size % CODE_ALIGNMENT);
	draft->code.failed |= draft->code.size > INT32_MAX;
	return (uint32_t)draft->code.size;
}

uint32_t draft_add_filter(struct draft *draft, const struct ebpf_program *program, uint32_t members)
{
	struct plan_filter filter = { .members = members };
	uint32_t start = align_code(draft);
	struct error err;

	buffer_append(&draft->code, &filter, sizeof(filter));
	buffer_append(&draft->code, program, ebpf_program_size(program));
	filter.native = align_code(draft) - start;
	if (EBPF_HAS_JIT && !ebpf_jit(program, &draft->code, &err) && !draft->code.failed)
		memcpy(draft->code.data + start, &filter, sizeof(filter));
	return start;
}

uint32_t draft_add_captures(struct draft *draft, const struct sillage_class *view, uint32_t members)
{
	struct step steps[CLASS_MAX_FIELDS];
	struct plan_captures captures = { members, steps_compile(view, steps) };
	uint32_t start = align_code(draft);

	buffer_append(&draft->code, &captures, sizeof(captures));
	buffer_append(&draft->code, steps, captures.step_count * sizeof(steps[0]));
	return start;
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

int draft_finish(struct draft *draft, uint32_t app, struct buffer *out, struct error *err)
{
	uint32_t code_file = add_code_file(draft);
	const struct plan_header header = {
		.magic = PLAN_MAGIC,
		.version = PLAN_VERSION,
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
