#include "probe/catalog.h"

#include <sched.h>
#include <stdio.h>
#include <string.h>

#include "base/atomic.h"
#include "base/hash.h"
#include "base/raw.h"
#include "event/encoding.h"
#include "probe/binding.h"
#include "probe/process.h"
#include "probe/state.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): `event` is declared here */
#define provider_for_each(event, provider)                            \
	for (struct sillage_event *const *event = (provider)->events; \
	     (event) < (provider)->events_end; (event)++)             \
		if (*(event))
/* NOLINTEND(bugprone-macro-parentheses) */

static struct batch *first, *last;

void catalog_lock(void)
{
	process_init();
	while (exchange(&process.life->catalog_lock, 1))
		sched_yield();
}

void catalog_unlock(void)
{
	store_release(&process.life->catalog_lock, 0);
}

const struct batch *catalog_first(void)
{
	return load_acquire(&first);
}

const struct batch *catalog_last(void)
{
	return load_acquire(&last);
}

/* Others may open the file as soon as it has its name, so it gets that last. */
static int create_file(int folder_fd, const char *name, struct bytes content)
{
	char draft[64];
	int fd;

	snprintf(draft, sizeof(draft), INSTANCE_CLASSES_PREFIX "%jx.draft",
		 (uintmax_t)process_token());
	fd = raw_open(folder_fd, draft, O_RDWR | O_CREAT | O_EXCL, 0600);
	if (fd < 0)
		return -1;
	/* Replacing a racing process's file would leave it with one that cannot be found. */
	if (raw_write_at(fd, content.data, content.size, 0))
		(void)!linkat(folder_fd, draft, folder_fd, name, 0);
	unlinkat(folder_fd, draft, 0);
	raw_close(fd);
	return raw_open(folder_fd, name, O_RDONLY, 0);
}

/* The mapping is never read: it puts the file's name in /proc/PID/maps, where daemons look. */
static void *publish(struct bytes encoded)
{
	int folder_fd = source_open(&process.sources[SOURCE_USER]), fd;
	void *publication = NULL;
	char name[64];

	if (folder_fd < 0)
		return NULL;
	snprintf(name, sizeof(name), INSTANCE_CLASSES_PREFIX "%016jx",
		 (uintmax_t)hash_bytes(HASH_START, encoded));
	fd = raw_open(folder_fd, name, O_RDONLY, 0);
	if (fd < 0 && errno == ENOENT)
		fd = create_file(folder_fd, name, encoded);
	if (fd >= 0) {
		publication = raw_map(1, PROT_NONE, MAP_PRIVATE, fd);
		raw_close(fd);
	}
	raw_close(folder_fd);
	return publication;
}

/* One allocation: the batch, its bindings, their steps, and the encoded classes. */
static struct batch *batch_create(const struct sillage_provider *provider, size_t *size)
{
	size_t class_count = 0, field_count = 0, encoded_size = 0;
	struct batch *batch;
	struct step *steps;
	char *out;

	provider_for_each(event, provider) {
		class_count++;
		encoded_size += class_encode(&(*event)->description, NULL);
		class_for_each_field(field, &(*event)->description)
			field_count++;
	}
	*size = sizeof(*batch) + class_count * sizeof(*batch->bindings) +
		field_count * sizeof(*steps) + encoded_size;
	batch = raw_allocate(*size);
	if (!batch)
		return NULL;
	batch->bindings = (struct sillage_binding *)(batch + 1);
	steps = (struct step *)(batch->bindings + class_count);
	out = (char *)(steps + field_count);
	batch->encoded = (struct bytes){ out, encoded_size };
	batch->total_count = last ? last->total_count : 0;
	batch->total_size = (last ? last->total_size : 0) + encoded_size;
	provider_for_each(event, provider) {
		struct sillage_binding *binding = &batch->bindings[batch->class_count++];

		*binding = (struct sillage_binding){ batch->total_count++,
						     steps_compile(&(*event)->description, steps),
						     steps };
		steps += binding->step_count;
		out += class_encode(&(*event)->description, out);
	}
	return batch;
}

static struct batch *batch_intern(const struct sillage_provider *provider)
{
	size_t size;
	struct batch *batch = batch_create(provider, &size);

	if (!batch)
		return NULL;
	for (struct batch *known = first; known; known = known->next) {
		if (known->encoded.size == batch->encoded.size &&
		    !memcmp(known->encoded.data, batch->encoded.data, batch->encoded.size)) {
			munmap(batch, size);
			return known;
		}
	}
	store_release(last ? &last->next : &first, batch);
	store_release(&last, batch);
	return batch;
}

struct batch *catalog_add(const struct sillage_provider *provider)
{
	int saved_errno = errno;
	struct batch *batch;

	if (!first && batch_intern(&state_provider))
		state_read_environment();
	batch = first ? batch_intern(provider) : NULL;
	if (batch) {
		const struct sillage_binding *binding = batch->bindings;

		provider_for_each(event, provider)
			store_release(&(*event)->binding, binding++);
		if (!batch->users++ && batch->class_count)
			batch->publication = publish(batch->encoded);
	}
	errno = saved_errno;
	return batch;
}

void catalog_withdraw(struct batch *batch)
{
	if (--batch->users || !batch->publication)
		return;
	munmap(batch->publication, 1);
	batch->publication = NULL;
}
