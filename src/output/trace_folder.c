#include "output/trace_folder.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/utsname.h>
#include <uuid/uuid.h>

#include "base/atomic.h"
#include "base/file.h"
#include "base/raw.h"
#include "kernel/catalog.h"
#include "output/remote.h"

#define WORD_BITS (8 * sizeof(long))
#define MOST_ENTRIES 16
#define KERNEL_FOLDER "kernel"
/* Readers look for no trace inside another. */
#define KERNEL_TALLY_FOLDER KERNEL_FOLDER ".overwritten"
/* That of a folder that was on disk, and was pruned. */
#define NO_CHUNK UINT64_MAX

const char *const trace_roots[] = { TRACE_DOMAIN, KERNEL_FOLDER, KERNEL_TALLY_FOLDER };
static const char *const tally_folders[] = {
	[DOMAIN_USER] = TRACE_DOMAIN "/overwritten", [DOMAIN_KERNEL] = KERNEL_TALLY_FOLDER
};

struct label trace_date(time_t date)
{
	struct label label;
	struct tm local;

	strftime(label.text, sizeof(label.text), "%Y%m%dT%H%M%S%z", localtime_r(&date, &local));
	return label;
}

static const struct metadata_format *format_of(const struct trace_folder *folder)
{
	return folder->store->session->trace_format == TRACE_CTF_2 ? &metadata_ctf_2
								   : &metadata_ctf_1_8;
}

/* Trace Compass and Babeltrace's plug-ins choose their analyses by the tracer's name. */
static size_t describe_kernel(const struct utsname *machine, struct environment_entry *out)
{
	const struct environment_entry entries[] = {
		{ "domain", "kernel" },
		{ "sysname", machine->sysname },
		{ "kernel_release", machine->release },
		{ "kernel_version", machine->version },
		{ "tracer_name", KERNEL_TRACER_NAME },
		{ "tracer_major", NULL, KERNEL_TRACER_MAJOR },
		{ "tracer_minor", NULL, KERNEL_TRACER_MINOR },
		{ "tracer_patchlevel", NULL, 0 },
		{ "sillage_version", SILLAGE_VERSION },
		{ "trace_buffering_scheme", "global" },
	};

	memcpy(out, entries, sizeof(entries));
	return ARRAY_SIZE(entries);
}

static size_t describe_apps(const struct trace_folder *folder, struct environment_entry *out)
{
	const bool is_process = folder->process.name[0];
	const struct environment_entry entries[] = {
		{ "domain", "ust" },
		{ "tracer_name", "lttng-ust" },
		{ "tracer_major", NULL, 2 },
		{ "tracer_minor", NULL, 16 },
		{ "sillage_version", SILLAGE_VERSION },
		{ "tracer_buffering_scheme", is_process ? "pid" : "uid" },
		{ "tracer_buffering_id", NULL, is_process ? folder->process.vpid : folder->uid },
		{ "architecture_bit_width", NULL, WORD_BITS },
	};

	memcpy(out, entries, sizeof(entries));
	return ARRAY_SIZE(entries);
}

/* Returns the clock offset that it used. */
static uint64_t declare_trace(const struct trace_folder *folder, const uint8_t *uuid,
			      bool is_excerpt, struct buffer *out)
{
	const struct session *session = folder->store->session;
	const struct label created = trace_date(session->created);
	const struct traced_process *process = &folder->process;
	const struct label came = trace_date(process->date);
	struct environment_entry environment[MOST_ENTRIES] = { 0 }, *next = environment;
	struct trace_description trace = {
		.clock_offset_ns = load_relaxed(&folder->store->clock_offset_ns),
		.environment = environment,
	};
	struct utsname machine;

	uname(&machine);
	next += folder->domain == DOMAIN_KERNEL ? describe_kernel(&machine, next)
						: describe_apps(folder, next);
	*next++ = (struct environment_entry){ "trace_name", session->name };
	*next++ = (struct environment_entry){ "trace_creation_datetime", created.text };
	*next++ = (struct environment_entry){ "hostname", machine.nodename };
	if (is_excerpt)
		*next++ = (struct environment_entry){ "sillage_excerpt", NULL, 1 };
	if (process->name[0]) {
		next[0] = (struct environment_entry){ "procname", process->name };
		next[1] = (struct environment_entry){ "vpid", NULL, process->vpid };
		next[2] = (struct environment_entry){ "vpid_datetime", came.text };
	}
	memcpy(trace.uuid, uuid, CTF_UUID_SIZE);
	memcpy(trace.clock_uuid, folder->store->clock_uuid, CTF_UUID_SIZE);
	format_of(folder)->trace(out, &trace);
	return trace.clock_offset_ns;
}

/* Takes `name`, which is NULL if memory ran out. Without `metadata`, the trace is a new one. */
static struct trace_folder *create(struct trace_folder setting, char *name,
				   const struct bytes *metadata, struct error *err)
{
	struct trace_folder *folder = name ? malloc(sizeof(*folder)) : NULL;
	const char *root = setting.store->path;

	if (!folder) {
		free(name);
		error_no_memory(err);
		return NULL;
	}
	*folder = setting;
	folder->name = name;
	folder->path = root ? text_format("%s/%s", root, name) : NULL;
	pthread_mutex_init(&folder->lock, NULL);
	if (metadata) {
		buffer_append(&folder->preamble, metadata->data, metadata->size);
	} else {
		uuid_generate_random(folder->uuid);
		folder->clock_offset_ns =
			declare_trace(folder, folder->uuid, folder->is_excerpt, &folder->preamble);
	}
	if ((folder->path || !root) && !folder->preamble.failed)
		return folder;
	trace_folder_free(folder);
	error_no_memory(err);
	return NULL;
}

struct trace_folder *trace_folder_create(struct trace_store *store, uid_t uid, struct error *err)
{
	return create((struct trace_folder){ store, .uid = uid },
		      text_format(TRACE_DOMAIN "/uid/%u/%zu-bit", uid, WORD_BITS), NULL, err);
}

struct trace_folder *trace_folder_create_process(struct trace_store *store, const char *name,
						 const struct traced_process *process,
						 struct error *err)
{
	return create((struct trace_folder){ store, .process = *process },
		      text_format(TRACE_DOMAIN "/pid/%s", name), NULL, err);
}

struct trace_folder *trace_folder_create_kernel(struct trace_store *store, struct error *err)
{
	return create((struct trace_folder){ store, .domain = DOMAIN_KERNEL },
		      strdup(KERNEL_FOLDER), NULL, err);
}

struct trace_folder *trace_folder_create_tally(struct trace_store *store, enum trace_domain domain,
					       struct error *err)
{
	struct trace_folder *folder =
		create((struct trace_folder){ store, .domain = domain, .uid = store->session->owner,
					      .is_excerpt = true },
		       strdup(tally_folders[domain]), NULL, err);

	if (!folder ||
	    !trace_folder_declare_stream(folder, 0, true, &(struct sillage_field){ 0 }, err))
		return folder;
	trace_folder_free(folder);
	return NULL;
}

struct trace_folder *trace_folder_adopt(struct trace_store *store, const char *name,
					const uint8_t *uuid, struct bytes metadata,
					struct error *err)
{
	struct trace_folder setting = { store, .clock_offset_ns = store->clock_offset_ns };

	memcpy(setting.uuid, uuid, CTF_UUID_SIZE);
	return create(setting, strdup(name), &metadata, err);
}

void trace_folder_collect(struct trace_folder *folder)
{
	if (!folder->is_freed || folder->tenancies.count)
		return;
	list_release(&folder->tenancies, NULL);
	pthread_mutex_destroy(&folder->lock);
	free(folder->name);
	free(folder->path);
	free(folder);
}

void trace_folder_free(struct trace_folder *folder)
{
	struct trace_store *store;

	if (!folder)
		return;
	store = load_relaxed(&folder->chunk) ? folder->store : NULL;
	if (store)
		trace_store_lock(store);
	relay_end_stream(folder->remote);
	buffer_release(&folder->declarations);
	buffer_release(&folder->preamble);
	folder->is_freed = true;
	trace_folder_collect(folder);
	if (store)
		trace_store_unlock(store);
}

/* Adds a declaration whole or not at all, and releases it. */
static int declare(struct trace_folder *folder, struct buffer *declaration, struct error *err)
{
	int result = buffer_check(declaration, err);

	pthread_mutex_lock(&folder->lock);
	if (!result) {
		buffer_append(&folder->declarations, declaration->data, declaration->size);
		result = buffer_check(&folder->declarations, err);
	}
	pthread_mutex_unlock(&folder->lock);
	buffer_release(declaration);
	return result;
}

int trace_folder_declare_stream(struct trace_folder *folder, uint32_t id, bool is_per_cpu,
				const struct sillage_field *context, struct error *err)
{
	struct buffer declaration = { 0 };

	format_of(folder)->stream(&declaration, id, is_per_cpu, context);
	return declare(folder, &declaration, err);
}

int trace_folder_declare_event(struct trace_folder *folder, uint32_t stream_id, uint32_t id,
			       const struct sillage_class *class,
			       const struct sillage_field *context, struct error *err)
{
	struct buffer declaration = { 0 };

	format_of(folder)->event(&declaration, stream_id, id, class, context);
	return declare(folder, &declaration, err);
}

static void append_declarations(struct trace_folder *folder, struct buffer *out)
{
	pthread_mutex_lock(&folder->lock);
	if (folder->declarations.size)
		buffer_append(out, folder->declarations.data, folder->declarations.size);
	pthread_mutex_unlock(&folder->lock);
}

void trace_folder_describe_excerpt(struct trace_folder *folder, const uint8_t *uuid,
				   struct buffer *out)
{
	declare_trace(folder, uuid, true, out);
	append_declarations(folder, out);
}

size_t trace_folder_declared_size(struct trace_folder *folder)
{
	size_t size;

	pthread_mutex_lock(&folder->lock);
	size = folder->declarations.size;
	pthread_mutex_unlock(&folder->lock);
	return size;
}

size_t trace_folder_metadata_size(struct trace_folder *folder)
{
	return folder->preamble.size + trace_folder_declared_size(folder);
}

static void remove_tallies(const struct trace_store *store)
{
	for (size_t i = 0; i < ARRAY_SIZE(tally_folders); i++)
		folder_remove(path_join(store->path, tally_folders[i]).text);
}

int trace_folders_remove(const struct trace_store *store, struct error *err)
{
	const struct path users = path_join(store->path, TRACE_DOMAIN);
	const struct path kernel = path_join(store->path, KERNEL_FOLDER);

	remove_tallies(store);
	if (trace_files_remove_all(users.text))
		return error_errno(err, "cannot remove the traces in %s", users.text);
	if (trace_files_remove(kernel.text))
		return error_errno(err, "cannot remove the trace in %s", kernel.text);
	rmdir(kernel.text);
	return 0;
}

/* Streams of an earlier trace would not fit the new metadata, nor its tally the new streams. */
static int create_afresh(struct trace_folder *folder, struct error *err)
{
	struct trace_store *store = folder->store;

	if (store->relay) {
		store_relaxed(&folder->chunk, store->chunk);
		return 0;
	}
	if (!store->has_files)
		remove_tallies(store);
	store->has_files = true;
	if (folder_create(folder->path, TRACE_FOLDER_MODE, err))
		return -1;
	if (trace_files_remove(folder->path))
		return error_errno(err, "cannot replace the trace in %s", folder->path);
	store_relaxed(&folder->chunk, store->chunk);
	folder->metadata_written = folder->file_count = 0;
	return 0;
}

static int follow_clock(struct trace_folder *folder, struct error *err)
{
	struct buffer preamble = { 0 };
	uint64_t offset;

	if (folder->clock_offset_ns == load_relaxed(&folder->store->clock_offset_ns))
		return 0;
	offset = declare_trace(folder, folder->uuid, folder->is_excerpt, &preamble);
	if (buffer_check(&preamble, err)) {
		buffer_release(&preamble);
		return -1;
	}
	buffer_release(&folder->preamble);
	folder->preamble = preamble;
	folder->clock_offset_ns = offset;
	folder->metadata_written = 0;
	return 0;
}

static int write_metadata(struct trace_folder *folder, struct bytes text, struct error *err)
{
	if (folder->store->relay)
		return remote_describe(folder, text, err);
	/* Appending could be cut short, and half a declaration makes the whole trace unreadable. */
	return file_replace(path_join(folder->path, TRACE_METADATA).text, text, TRACE_FILE_MODE,
			    err);
}

int trace_folder_sync(struct trace_folder *folder, struct error *err)
{
	struct buffer text = { 0 };
	int result = -1;

	if ((!trace_folder_exists(folder) && create_afresh(folder, err)) ||
	    follow_clock(folder, err))
		return -1;
	if (folder->metadata_written == trace_folder_metadata_size(folder))
		return 0;

	buffer_append(&text, folder->preamble.data, folder->preamble.size);
	append_declarations(folder, &text);
	if (!buffer_check(&text, err))
		result = write_metadata(folder, buffer_bytes(&text), err);
	if (!result)
		folder->metadata_written = text.size;
	buffer_release(&text);
	return result;
}

int trace_folder_refresh(struct trace_folder *folder, struct error *err)
{
	if (!trace_folder_exists(folder))
		return 0;
	folder->metadata_written = 0;
	return trace_folder_sync(folder, err);
}

static int create_file(const char *path, int *fd, struct error *err)
{
	/* A FIFO or a lease in its place would otherwise keep every command waiting. */
	*fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
		   TRACE_FILE_MODE);
	return *fd < 0 ? error_errno(err, "cannot create %s", path) : 0;
}

int trace_folder_add_stream(struct trace_folder *folder, const char *name, int *fd, int *index_fd,
			    struct error *err)
{
	int result = trace_folder_sync(folder, err);

	if (!folder->file_count++)
		mkdir(path_join(folder->path, TRACE_INDEX_FOLDER).text, TRACE_FOLDER_MODE);
	if (result || create_file(trace_files_index(folder->path, name).text, index_fd, err))
		return -1;
	return create_file(path_join(folder->path, name).text, fd, err);
}

void trace_folder_remove_stream(struct trace_folder *folder, const char *name)
{
	trace_files_remove_stream(folder->path, name);
	folder->file_count--;
}

void trace_folder_prune(struct trace_folder *folder)
{
	struct path parent;

	if (!trace_folder_exists(folder) || folder->file_count)
		return;
	trace_files_remove(folder->path);
	rmdir(folder->path);
	parent = path_join(folder->store->path, folder->name);
	*strrchr(parent.text, '/') = '\0';
	if (folder->domain == DOMAIN_USER)
		rmdir(parent.text);
	store_relaxed(&folder->chunk, NO_CHUNK);
}

bool trace_folder_is_used(const char *path)
{
	return !access(path_join(path, TRACE_DOMAIN).text, F_OK) ||
	       !access(path_join(path, KERNEL_FOLDER "/" TRACE_METADATA).text, F_OK);
}

int trace_folder_prepare(const char *path, struct error *err)
{
	if (folder_create(path, TRACE_FOLDER_MODE, err))
		return -1;
	return eaccess(path, W_OK | X_OK) ? error_errno(err, "cannot write to %s", path) : 0;
}
