#include "output/recovery.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/raw.h"
#include "output/excerpt.h"
#include "output/stored_buffer.h"

#define MOST_CPUS 65536
#define MOST_LEVELS 32
#define METADATA_MAX_SIZE (1 << 30)

/*
 * Version 1 is read with the live reader. A change to any of this, or to what a member means,
 * makes a new STORED_VERSION, and this file must then keep a reader of its own for the old one.
 */
_Static_assert(sizeof(struct stored_header) == 64 && sizeof(struct stored_bookmark) == 64, "v1");
_Static_assert(sizeof(struct ring) == 128 && offsetof(struct ring, slots) == 8 &&
		       offsetof(struct ring, lost_full) == 48 &&
		       offsetof(struct ring, lost_too_large) == 56,
	       "v1");
_Static_assert(sizeof(struct ring_slot) == 16 && sizeof(struct ring_mark) == 32, "v1");
_Static_assert(RING_PAGE == 4096 && RING_SLACK <= 96, "v1");
_Static_assert(sizeof(struct packet_header) == 84, "stored metadata describes the packets");

struct search {
	struct recovery *recovery;
	const char *source;
	struct trace_store *store;
};

/* One buffer, being read. */
struct remains {
	char *channel;
	struct buffer state;
	struct stored_header header;
	struct ring_geometry geometry;
	void *rings;
	struct ring_set set;
	struct ring_reader *readers;
};

static bool is_plausible(const struct stored_header *header)
{
	return header->cpu_count <= MOST_CPUS && header->lanes_per_cpu == RING_LANES_PER_CPU &&
	       header->subbuf_size >= SUBBUF_MIN_SIZE &&
	       __builtin_popcount(header->subbuf_size) == 1 && header->subbuf_count >= 2 &&
	       (uint64_t)header->subbuf_size * header->subbuf_count <= 2 * CHANNEL_MAX_RING_SIZE &&
	       header->overwrites <= 1;
}

static int read_state(struct remains *remains, const char *path, struct error *err)
{
	struct stored_header *header = &remains->header;

	if (file_read(path, (1 + RING_LANES_PER_CPU) * (MOST_CPUS + 1UL) * sizeof(*header),
		      &remains->state, err))
		return -1;
	memcpy(header, remains->state.data, MIN(remains->state.size, sizeof(*header)));
	if (memcmp(header->magic, STORED_MAGIC, sizeof(header->magic)) != 0)
		return error_set(err, EINVAL, "%s does not describe a buffer of Sillage", path);
	if (header->version != STORED_VERSION)
		return error_set(
			err, ENOTSUP,
			"%s is in version %u of the format, and this Sillage reads up to %d", path,
			header->version, STORED_VERSION);
	remains->geometry = (struct ring_geometry){ .cpu_count = header->cpu_count,
						    .subbuf_size = header->subbuf_size,
						    .subbuf_count = header->subbuf_count,
						    .overwrites = header->overwrites };
	if (!is_plausible(header) ||
	    remains->state.size < sizeof(*header) + geometry_ring_count(&remains->geometry) *
							    sizeof(struct stored_bookmark))
		return error_set(err, EINVAL, "%s is damaged", path);
	return 0;
}

static int map_rings(struct remains *remains, const char *path, struct error *err)
{
	size_t size = geometry_file_size(&remains->geometry);
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC), result = 0;
	struct stat status;

	if (fd < 0)
		return error_errno(err, "cannot read %s", path);
	if (fstat(fd, &status) || (uint64_t)status.st_size < size)
		result = error_set(err, EINVAL, "%s is cut short: it should have %s", path,
				   format_size(size).text);
	else if (!(remains->rings = raw_map(size, PROT_READ, MAP_SHARED, fd)))
		result = error_errno(err, "cannot map %s", path);
	close(fd);
	return result;
}

static int place_readers(struct remains *remains, struct error *err)
{
	size_t count = geometry_ring_count(&remains->geometry);
	const char *next = remains->state.data + sizeof(remains->header);

	remains->set = ring_set_at(remains->rings, &remains->geometry);
	remains->readers = calloc(count, sizeof(*remains->readers));
	if (!remains->readers)
		return error_no_memory(err);
	for (uint32_t i = 0; i < count; i++, next += sizeof(struct stored_bookmark)) {
		struct stored_bookmark bookmark;

		memcpy(&bookmark, next, sizeof(bookmark));
		remains->readers[i] = (struct ring_reader){
			.set = &remains->set,
			.index = i,
			.sequence = bookmark.sequence,
			.offset = MIN(bookmark.offset, remains->geometry.subbuf_size - RING_SLACK),
			.time = bookmark.time,
			.records = bookmark.records,
			.forgotten = bookmark.lost,
		};
	}
	return 0;
}

static int open_remains(struct remains *remains, const char *folder, const char *name,
			struct error *err)
{
	char *rings;
	int result;

	remains->channel = strndup(name, strlen(name) - strlen(STORED_STATE_SUFFIX));
	rings = remains->channel
			? text_format("%s/%s" STORED_RINGS_SUFFIX, folder, remains->channel)
			: NULL;
	if (!rings)
		return error_no_memory(err);
	result = read_state(remains, path_join(folder, name).text, err) ||
		 map_rings(remains, rings, err) || place_readers(remains, err);
	free(rings);
	return -result;
}

static void release_remains(struct remains *remains)
{
	if (remains->rings)
		munmap(remains->rings, geometry_file_size(&remains->geometry));
	buffer_release(&remains->state);
	free(remains->readers);
	free(remains->channel);
}

/* A folder of the source, and the trace that it becomes. */
struct site {
	const char *name; /* from the source down */
	struct path path;
	struct trace_folder *folder;
};

static int adopt_folder(const struct search *search, struct site *site, const uint8_t *uuid,
			struct error *err)
{
	struct buffer metadata = { 0 };

	if (!site->folder && !file_read(path_join(site->path.text, TRACE_METADATA).text,
					METADATA_MAX_SIZE, &metadata, err))
		site->folder = trace_folder_adopt(search->store, site->name, uuid,
						  buffer_bytes(&metadata), err);
	buffer_release(&metadata);
	return site->folder ? 0 : -1;
}

static int write_out(const struct search *search, const struct site *site,
		     const struct remains *remains, struct error *err)
{
	const struct excerpt_source source = { site->folder, remains->channel,
					       remains->header.class_id, remains->readers, true };

	if (!trace_folder_exists(site->folder) &&
	    !access(path_join(site->folder->path, TRACE_METADATA).text, F_OK))
		return error_set(err, EEXIST, "%s already holds a trace\nChoose another folder.",
				 site->folder->path);
	search->recovery->buffer_count++;
	return excerpt_write(search->store, &source, 1, 0, &search->recovery->totals, err);
}

static int note_damage(const struct search *search, const struct error *damage)
{
	search->recovery->damaged_count++;
	search->recovery->on_damage(damage);
	return 0;
}

static int recover(const struct search *search, struct site *site, const char *name,
		   struct error *err)
{
	struct remains remains = { 0 };
	int result;

	if (open_remains(&remains, site->path.text, name, err) ||
	    adopt_folder(search, site, remains.header.uuid, err))
		result = note_damage(search, err);
	else
		result = write_out(search, site, &remains, err);
	release_remains(&remains);
	return result;
}

static int is_visible(const struct dirent *entry)
{
	return strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
}

/* NOLINTNEXTLINE(misc-no-recursion): MOST_LEVELS bounds it. */
static int visit(const struct search *search, const char *name, int level, struct error *err)
{
	struct site site = { name, path_join(search->source, name) };
	struct dirent **entries;
	int count = scandir(site.path.text, &entries, is_visible, alphasort), result = 0;

	if (count < 0) {
		error_errno(err, "cannot read %s", level ? site.path.text : search->source);
		return level ? note_damage(search, err) : -1;
	}
	for (int i = 0; i < count; free(entries[i++])) {
		const char *entry = entries[i]->d_name, *suffix = strrchr(entry, '.');
		struct stat status;

		if (result || lstat(path_join(site.path.text, entry).text, &status))
			continue;
		if (S_ISDIR(status.st_mode) && level < MOST_LEVELS)
			result = visit(search, level ? path_join(name, entry).text : entry,
				       level + 1, err);
		else if (S_ISREG(status.st_mode) && suffix && !strcmp(suffix, STORED_STATE_SUFFIX))
			result = recover(search, &site, entry, err);
	}
	free(entries);
	trace_folder_free(site.folder);
	return result;
}

int recovery_run(struct recovery *recovery, const char *source, const char *target,
		 struct error *err)
{
	const struct search search = { recovery, source, trace_store_create(NULL, target, err) };
	int result;

	if (!search.store)
		return -1;
	/* Nothing that is in the target is a leftover of ours. */
	search.store->has_files = true;
	result = visit(&search, ".", 0, err);
	trace_store_free(search.store);
	if (!result && !recovery->buffer_count && !recovery->damaged_count)
		return error_set(
			err, ENOENT,
			"%s holds no buffers\n"
			"They are under the `--shm-path` of a session, until it is destroyed.",
			source);
	return result;
}
