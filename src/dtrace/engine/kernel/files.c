/* Probes in files: one link for all that a file has in a process, where the kernel can. */
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "dtrace/engine/kernel/kernel.h"
#include "kernel/engine/uprobe_link.h"

/* The kernel's own ENOTSUPP, which it gives for an instruction that it cannot step over. */
#define UNSTEPPABLE 524

static int compare_files(const void *left, const void *right)
{
	const struct site_use *a = first_use(*(struct place *const *)left);
	const struct site_use *b = first_use(*(struct place *const *)right);

	return a->process != b->process ? a->process - b->process
					: strcmp(a->site->name, b->site->name);
}

static int leave_out(const struct batch *batch, const struct place *place, struct error *err)
{
	char name[PLACE_NAME_SIZE], *warning;

	error_set(err, ENOTSUP, "%s is at an instruction that the kernel cannot probe",
		  place_name(place, name));
	if (batch->places.count == 1)
		return -1;
	warning = text_format("%s, and is left out", err->message);
	if (warning && !list_append(&batch->engine->kernel->warnings, warning, err))
		return 0;
	free(warning);
	return error_no_memory(err);
}

static int link_together(struct in_kernel *kernel, int program, struct place **places, size_t count,
			 struct error *err)
{
	uint64_t *words = calloc(3 * count, sizeof(*words));
	int result;

	if (!words)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++) {
		words[i] = site_of(places[i])->offset;
		words[count + i] = site_of(places[i])->semaphore;
		words[2 * count + i] = places[i]->selector;
	}
	const struct uprobe_batch all = { site_of(*places), words, words + count, words + 2 * count,
					  count };

	result = link_keep(kernel,
			   uprobe_link_create_many(program, &all, first_use(*places)->process),
			   all.site->kind, err);
	free(words);
	return result;
}

/* The kernel refuses all of a link's probes if it refuses one. Halving finds which. */
static int attach_some(const struct batch *batch, int program, struct place **places, size_t count,
		       struct error *err)
{
	char name[PLACE_NAME_SIZE];

	if (!count)
		return 0;
	if (uprobe_links_work()) {
		if (!link_together(batch->engine->kernel, program, places, count, err))
			return 0;
	} else if (count == 1 && !place_attach(batch->engine, program, *places, err)) {
		return 0;
	}
	if (count == 1)
		return err->code == UNSTEPPABLE
			       ? leave_out(batch, *places, err)
			       : error_prefix(err, "%s", place_name(*places, name));
	if (attach_some(batch, program, places, count / 2, err))
		return -1;
	return attach_some(batch, program, places + count / 2, count - count / 2, err);
}

/*
 * The kernel refuses a lock and most segment prefixes, but takes long to, and says nothing if the
 * file is not mapped yet.
 */
static bool is_known_unsteppable(int file, const struct place *place)
{
	static const uint8_t prefixes[] = { 0xf0, 0x26, 0x2e, 0x36, 0x3e };
	uint8_t first;

	return pread(file, &first, 1, (off_t)site_of(place)->offset) == 1 &&
	       memchr(prefixes, first, sizeof(prefixes));
}

static int attach_file(const struct batch *batch, int program, struct place **places, size_t count,
		       struct error *err)
{
	int file = open(site_of(*places)->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK), result = 0;
	size_t kept = 0;

	for (size_t i = 0; !result && i < count; i++) {
		if (is_known_unsteppable(file, places[i]))
			result = leave_out(batch, places[i], err);
		else
			places[kept++] = places[i];
	}
	descriptor_close(file);
	return result ? -1 : attach_some(batch, program, places, kept, err);
}

int files_attach(struct batch *batch, int program, struct error *err)
{
	struct place **places = (struct place **)batch->places.items;
	size_t count = batch->places.count, end;

	qsort(places, count, sizeof(*places), compare_files);
	for (size_t first = 0; first < count; first = end) {
		for (end = first; end < count && !compare_files(&places[first], &places[end]);)
			end++;
		if (attach_file(batch, program, places + first, end - first, err))
			return -1;
	}
	return 0;
}
