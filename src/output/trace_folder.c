#include "output/trace_folder.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <uuid/uuid.h>

#include "base/file.h"
#include "base/raw.h"

#define WORD_BITS (8 * sizeof(long))
#define FILE_MODE 0660
#define INDEX_FOLDER "index"
#define INDEX_SUFFIX ".idx"

/* The tightest of a few tries, as any may be interrupted. */
static uint64_t measure_clock_offset(void)
{
	uint64_t tightest = UINT64_MAX, offset = 0;

	for (int i = 0; i < 8; i++) {
		uint64_t before = monotonic_ns(), real = clock_ns(CLOCK_REALTIME);
		uint64_t width = monotonic_ns() - before;

		if (width < tightest) {
			tightest = width;
			offset = MAX(real, before + width) - before - width / 2;
		}
	}
	return offset;
}

/* The monotonic clock is the same one until the machine restarts. */
static void identify_clock(uint8_t *uuid)
{
	struct buffer text = { 0 };
	struct error err;

	if (!file_read("/proc/sys/kernel/random/boot_id", 64, &text, &err)) {
		buffer_truncate(&text, UUID_STR_LEN - 1);
		uuid_parse(text.data, uuid);
	}
	buffer_release(&text);
}

static void declare_trace(struct trace_folder *folder, const struct session *session, uid_t uid)
{
	char created[32];
	struct utsname machine;
	/* Trace Compass and Babeltrace's plug-ins choose their analyses by the tracer's name. */
	const struct environment_entry environment[] = {
		{ "domain", "ust" },
		{ "tracer_name", "lttng-ust" },
		{ "tracer_major", NULL, 2 },
		{ "tracer_minor", NULL, 16 },
		{ "sillage_version", SILLAGE_VERSION },
		{ "tracer_buffering_scheme", "uid" },
		{ "tracer_buffering_id", NULL, uid },
		{ "architecture_bit_width", NULL, WORD_BITS },
		{ "trace_name", session->name },
		{ "trace_creation_datetime", created },
		{ "hostname", machine.nodename },
		{ NULL },
	};
	struct trace_description trace = { .environment = environment };
	time_t when = session->created;
	struct tm local;

	uname(&machine);
	strftime(created, sizeof(created), "%Y%m%dT%H%M%S%z", localtime_r(&when, &local));
	memcpy(trace.uuid, folder->uuid, CTF_UUID_SIZE);
	identify_clock(trace.clock_uuid);
	trace.clock_offset_ns = measure_clock_offset();
	folder->format->trace(&folder->metadata, &trace);
}

struct trace_folder *trace_folder_create(const struct session *session, uid_t uid,
					 struct error *err)
{
	struct trace_folder *folder = calloc(1, sizeof(*folder));

	if (folder) {
		pthread_mutex_init(&folder->lock, NULL);
		folder->path =
			text_format("%s/ust/uid/%u/%zu-bit", session->output_path, uid, WORD_BITS);
		folder->format =
			session->trace_format == TRACE_CTF_2 ? &metadata_ctf_2 : &metadata_ctf_1_8;
		uuid_generate_random(folder->uuid);
		declare_trace(folder, session, uid);
	}
	if (folder && folder->path && !folder->metadata.failed)
		return folder;
	trace_folder_free(folder);
	error_no_memory(err);
	return NULL;
}

void trace_folder_free(struct trace_folder *folder)
{
	if (!folder)
		return;
	pthread_mutex_destroy(&folder->lock);
	buffer_release(&folder->metadata);
	free(folder->path);
	free(folder);
}

/* Adds a declaration whole or not at all, and releases it. */
static int declare(struct trace_folder *folder, struct buffer *declaration, struct error *err)
{
	int result = buffer_check(declaration, err);

	pthread_mutex_lock(&folder->lock);
	if (!result) {
		buffer_append(&folder->metadata, declaration->data, declaration->size);
		result = buffer_check(&folder->metadata, err);
	}
	pthread_mutex_unlock(&folder->lock);
	buffer_release(declaration);
	return result;
}

int trace_folder_declare_stream(struct trace_folder *folder, uint32_t id,
				const struct sillage_field *context, struct error *err)
{
	struct buffer declaration = { 0 };

	folder->format->stream(&declaration, id, context);
	return declare(folder, &declaration, err);
}

int trace_folder_declare_event(struct trace_folder *folder, uint32_t stream_id, uint32_t id,
			       const struct sillage_class *class,
			       const struct sillage_field *context, struct error *err)
{
	struct buffer declaration = { 0 };

	folder->format->event(&declaration, stream_id, id, class, context);
	return declare(folder, &declaration, err);
}

static struct path path_of(const struct trace_folder *folder, const char *name, bool is_index)
{
	struct path path;

	snprintf(path.text, sizeof(path.text),
		 is_index ? "%s/" INDEX_FOLDER "/%s" INDEX_SUFFIX : "%s/%s", folder->path, name);
	return path;
}

void trace_folder_remove_stream(const struct trace_folder *folder, const char *name)
{
	unlink(path_of(folder, name, false).text);
	unlink(path_of(folder, name, true).text);
}

/* Streams of an earlier trace would not fit the new metadata. Their indexes name them. */
static int create_afresh(const struct trace_folder *folder, struct error *err)
{
	struct path path = path_of(folder, INDEX_FOLDER, false);
	struct dirent *entry;
	DIR *indexes;

	if (folder_create(path.text, TRACE_FOLDER_MODE, err))
		return -1;
	indexes = opendir(path.text);
	if (!indexes)
		return error_errno(err, "cannot read %s", path.text);
	while ((entry = readdir(indexes))) {
		char *suffix = strrchr(entry->d_name, '.');

		if (suffix && !strcmp(suffix, INDEX_SUFFIX)) {
			*suffix = '\0';
			trace_folder_remove_stream(folder, entry->d_name);
		}
	}
	closedir(indexes);
	return 0;
}

int trace_folder_sync(struct trace_folder *folder, struct error *err)
{
	struct buffer text = { 0 };
	int result = 0;

	if (!folder->exists && create_afresh(folder, err))
		return -1;
	folder->exists = true;

	pthread_mutex_lock(&folder->lock);
	if (folder->metadata.size > folder->metadata_written)
		buffer_append(&text, folder->metadata.data, folder->metadata.size);
	pthread_mutex_unlock(&folder->lock);

	/* Appending could be cut short, and half a declaration makes the whole trace unreadable. */
	if (buffer_check(&text, err) ||
	    (text.size && file_replace(path_of(folder, "metadata", false).text, buffer_bytes(&text),
				       FILE_MODE, err)))
		result = -1;
	else
		folder->metadata_written = MAX(text.size, folder->metadata_written);
	buffer_release(&text);
	return result;
}

static int create_file(struct path path, int *fd, struct error *err)
{
	*fd = open(path.text, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, FILE_MODE);
	return *fd < 0 ? error_errno(err, "cannot create %s", path.text) : 0;
}

int trace_folder_add_stream(struct trace_folder *folder, const char *name, int *fd, int *index_fd,
			    struct error *err)
{
	if (trace_folder_sync(folder, err) ||
	    create_file(path_of(folder, name, true), index_fd, err))
		return -1;
	return create_file(path_of(folder, name, false), fd, err);
}
