#include "dtrace/process/spaces.h"

#include <string.h>

#include "base/raw.h"
#include "symbols/symbol_file.h"

#define READING_PERIOD_NS (100 * NS_PER_MS)

struct space {
	const struct region *regions;
	uint64_t read_at;
};

static struct space *space_of(struct spaces *spaces, pid_t pid)
{
	struct space *space = table_find(&spaces->by_pid, table_key(pid));
	struct error ignored;

	if (space)
		return space;
	space = arena_alloc(&spaces->arena, sizeof(*space));
	return space && !table_add(&spaces->by_pid, table_key(pid), space, &ignored) ? space : NULL;
}

static struct mapped_object *object_of(struct spaces *spaces, const struct mapped *mapped)
{
	struct {
		uint64_t inode;
		char path[PATH_MAX];
	} identity;
	size_t length = strnlen(mapped->path, PATH_MAX);
	const struct bytes key = { &identity, sizeof(identity.inode) + length };
	struct mapped_object *object;
	struct error ignored;

	identity.inode = mapped->inode;
	memcpy(identity.path, mapped->path, length);
	object = table_find(&spaces->objects, key);
	if (object)
		return object;
	object = arena_alloc(&spaces->arena, sizeof(*object));
	if (!object || !(object->path = arena_copy(&spaces->arena, mapped->path, length)))
		return NULL;
	object->inode = mapped->inode;
	return table_add(&spaces->objects, key, object, &ignored) ? NULL : object;
}

const struct region *spaces_find(const struct spaces *spaces, pid_t pid, uint64_t address)
{
	const struct space *space = table_find(&spaces->by_pid, table_key(pid));
	const struct region *region = space ? space->regions : NULL;

	while (region && (address < region->start || address >= region->end))
		region = region->next;
	return region;
}

void spaces_find_around(const struct spaces *spaces, pid_t pid, uint64_t address,
			const struct region *around[2])
{
	const struct space *space = table_find(&spaces->by_pid, table_key(pid));

	around[0] = around[1] = NULL;
	for (const struct region *at = space ? space->regions : NULL; at; at = at->next) {
		bool is_above = at->start > address;
		const struct region *best = around[is_above];

		if (at->object->inode &&
		    (!best || (is_above ? at->start < best->start : at->start > best->start)))
			around[is_above] = at;
	}
}

void spaces_add(struct spaces *spaces, pid_t pid, const struct mapped *mapped)
{
	const struct region *known = spaces_find(spaces, pid, mapped->start);
	struct mapped_object *object;
	struct region *region;
	struct space *space;

	if (spaces->region_count >= SPACES_MOST_REGIONS || !(object = object_of(spaces, mapped)) ||
	    (known && known->object == object && known->start == mapped->start &&
	     known->end == mapped->end && known->offset == mapped->offset))
		return;
	space = space_of(spaces, pid);
	region = space ? arena_alloc(&spaces->arena, sizeof(*region)) : NULL;
	if (!region)
		return;
	*region = (struct region){ mapped->start, mapped->end, mapped->offset, object,
				   space->regions };
	space->regions = region;
	spaces->region_count++;
}

void spaces_fork(struct spaces *spaces, pid_t pid, pid_t parent)
{
	const struct space *source = table_find(&spaces->by_pid, table_key(parent));
	struct space *space = source ? space_of(spaces, pid) : NULL;

	if (space)
		space->regions = source->regions;
}

static int add_if_code(pid_t pid, const struct mapped *mapped, void *spaces)
{
	if (mapped->is_code)
		spaces_add(spaces, pid, mapped);
	return 0;
}

void spaces_read(struct spaces *spaces, pid_t pid)
{
	if (pid < 0)
		maps_visit_all(add_if_code, spaces);
	else
		maps_visit(pid, add_if_code, spaces);
}

bool spaces_may_read_again(struct spaces *spaces, pid_t pid)
{
	struct space *space = space_of(spaces, pid);

	if (!space || monotonic_ns() - space->read_at < READING_PERIOD_NS)
		return false;
	space->read_at = monotonic_ns();
	return true;
}

static void close_object(void *item)
{
	struct mapped_object *object = item;

	if (object->binary)
		symbol_file_free(object->binary);
}

void spaces_release(struct spaces *spaces)
{
	table_release(&spaces->objects, close_object);
	table_release(&spaces->by_pid, NULL);
	arena_release(&spaces->arena);
}
