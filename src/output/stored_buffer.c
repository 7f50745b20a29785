#include "output/stored_buffer.h"

#include <dirent.h>
#include <ftw.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/atomic.h"
#include "base/file.h"
#include "base/raw.h"
#include "output/packet_file.h"

struct stored_buffer {
	struct trace_folder *folder;
	const char *channel;
	char *path; /* of its folder */
	struct stored_header header;
	int state_fd;
	size_t described_size;
	uint64_t described_offset;
};

static struct path file_of(const struct stored_buffer *buffer, const char *suffix)
{
	struct path path;

	snprintf(path.text, sizeof(path.text), "%s/%s%s", buffer->path, buffer->channel, suffix);
	return path;
}

static void replace_page(int number, siginfo_t *info, void *context UNUSED)
{
	size_t size = (size_t)getpagesize();
	int saved_errno = errno;

	if (info->si_code != BUS_ADRERR ||
	    mmap((char *)info->si_addr - (uintptr_t)info->si_addr % size, size,
		 PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1,
		 0) == MAP_FAILED) {
		signal(number, SIG_DFL);
		raise(number);
	}
	errno = saved_errno;
}

/* A file cannot be sealed. If it is cut short, we read zeros, as if it had been scribbled on. */
static void survive_truncation(void)
{
	const struct sigaction action = { .sa_sigaction = replace_page, .sa_flags = SA_SIGINFO };

	sigaction(SIGBUS, &action, NULL);
}

/* A page that the file system could not find when an app wrote to it would kill the app. */
static int create_file(const struct stored_buffer *buffer, const char *suffix, size_t size,
		       struct error *err)
{
	struct path path = file_of(buffer, suffix);
	int fd = open(path.text, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, TRACE_FILE_MODE);

	if (fd < 0)
		return error_errno(err, "cannot create %s", path.text);
	errno = posix_fallocate(fd, 0, (off_t)size);
	if (!errno)
		return fd;
	error_errno(err, "cannot reserve %s for %s", format_size(size).text, path.text);
	close(fd);
	return -1;
}

static off_t bookmark_offset(size_t ring)
{
	return (off_t)(sizeof(struct stored_header) + ring * sizeof(struct stored_bookmark));
}

/* The header comes last: without it, the files are not taken for a buffer. */
static int create_files(struct stored_buffer *buffer, const struct ring_geometry *geometry,
			struct error *err)
{
	size_t size = ROUND_UP(geometry_file_size(geometry), (size_t)getpagesize());
	int fd;

	if (folder_create(buffer->path, TRACE_FOLDER_MODE, err))
		return -1;
	buffer->state_fd = create_file(buffer, STORED_STATE_SUFFIX,
				       (size_t)bookmark_offset(geometry_ring_count(geometry)), err);
	if (buffer->state_fd < 0 || stored_buffer_describe(buffer, err) ||
	    (fd = create_file(buffer, STORED_RINGS_SUFFIX, size, err)) < 0)
		return -1;
	if (!packet_file_write(buffer->state_fd, 0, &buffer->header, sizeof(buffer->header)))
		return fd;
	error_errno(err, "cannot write %s", file_of(buffer, STORED_STATE_SUFFIX).text);
	close(fd);
	return -1;
}

struct stored_buffer *stored_buffer_create(const char *root, struct trace_folder *folder,
					   const char *channel, uint32_t class_id,
					   const struct ring_geometry *geometry, int *rings_fd,
					   struct error *err)
{
	struct stored_buffer *buffer = malloc(sizeof(*buffer));
	char *path = text_format("%s/%s", root, folder->name);
	struct rights *before;

	if (!buffer || !path) {
		free(buffer);
		free(path);
		error_no_memory(err);
		return NULL;
	}
	*buffer = (struct stored_buffer){ folder, channel, path, .state_fd = -1 };
	buffer->header = (struct stored_header){
		.version = STORED_VERSION,
		.class_id = class_id,
		.cpu_count = geometry->cpu_count,
		.lanes_per_cpu = RING_LANES_PER_CPU,
		.subbuf_size = geometry->subbuf_size,
		.subbuf_count = geometry->subbuf_count,
		.overwrites = geometry->overwrites,
	};
	memcpy(buffer->header.magic, STORED_MAGIC, sizeof(buffer->header.magic));
	/* What is recovered is another trace than what was written, so both can be read at once. */
	memcpy(buffer->header.uuid, folder->uuid, CTF_UUID_SIZE);
	buffer->header.uuid[0] ^= 0xff;
	survive_truncation();
	before = rights_assume(folder->store->rights);
	*rings_fd = create_files(buffer, geometry, err);
	rights_assume(before);
	if (*rings_fd >= 0)
		return buffer;
	stored_buffer_destroy(buffer);
	return NULL;
}

static bool holds_buffers(const char *path)
{
	DIR *folder = opendir(path);
	const struct dirent *entry;
	bool holds = false;

	while (folder && !holds && (entry = readdir(folder))) {
		const char *suffix = strrchr(entry->d_name, '.');

		holds = suffix && !strcmp(suffix, STORED_STATE_SUFFIX);
	}
	if (folder)
		closedir(folder);
	return holds;
}

void stored_buffer_destroy(struct stored_buffer *buffer)
{
	struct rights *before;

	if (!buffer)
		return;
	before = rights_assume(buffer->folder->store->rights);
	if (buffer->state_fd >= 0) {
		unlink(file_of(buffer, STORED_STATE_SUFFIX).text);
		unlink(file_of(buffer, STORED_RINGS_SUFFIX).text);
		close(buffer->state_fd);
	}
	if (!holds_buffers(buffer->path)) {
		unlink(path_join(buffer->path, TRACE_METADATA).text);
		rmdir(buffer->path);
	}
	rights_assume(before);
	free(buffer->path);
	free(buffer);
}

int stored_buffer_describe(struct stored_buffer *buffer, struct error *err)
{
	size_t size = trace_folder_declared_size(buffer->folder);
	uint64_t offset = load_relaxed(&buffer->folder->store->clock_offset_ns);
	struct buffer text = { 0 };
	struct rights *before;
	int result;

	if (size == buffer->described_size && offset == buffer->described_offset)
		return 0;
	trace_folder_describe_excerpt(buffer->folder, buffer->header.uuid, &text);
	result = buffer_check(&text, err);
	before = rights_assume(buffer->folder->store->rights);
	if (!result)
		result = file_replace(path_join(buffer->path, TRACE_METADATA).text,
				      buffer_bytes(&text), TRACE_FILE_MODE, err);
	rights_assume(before);
	buffer_release(&text);
	if (!result) {
		buffer->described_size = size;
		buffer->described_offset = offset;
	}
	return result;
}

void stored_buffer_bookmark(const struct stored_buffer *buffer, const struct ring_reader *reader,
			    uint64_t reported)
{
	const struct stored_bookmark bookmark = {
		.sequence = reader->sequence,
		.offset = reader->offset,
		.time = reader->time,
		.records = reader->records,
		.lost = reader->forgotten + MAX(reported, reader->overwritten) -
			reader->overwritten,
	};

	packet_file_write(buffer->state_fd, bookmark_offset(reader->index), &bookmark,
			  sizeof(bookmark));
}

int stored_buffers_check(const char *root, struct error *err)
{
	if (!access(path_join(root, TRACE_DOMAIN).text, F_OK))
		return error_set(err, EADDRINUSE,
				 "%s holds the buffers of another session\n"
				 "Recover them with `sillage crash`, or choose another folder.",
				 root);
	return trace_folder_prepare(root, err);
}

static int remove_if_empty(const char *path, const struct stat *status UNUSED, int kind,
			   struct FTW *place UNUSED)
{
	if (kind == FTW_DP)
		rmdir(path);
	return 0;
}

void stored_buffers_prune(const char *root)
{
	nftw(path_join(root, TRACE_DOMAIN).text, remove_if_empty, 8, FTW_DEPTH | FTW_PHYS);
	rmdir(root);
}
