/*
 * The folder of one trace, in LTTng's layout: `metadata`, a file for each stream, and `index/`.
 *
 * Classes are declared from one thread, in memory, so that apps never wait for the disk; others
 * do all the writing.
 *
 * An excerpt is a trace that holds only the newest events. Its metadata says so, and each of its
 * streams starts with two empty packets, of which the second counts the older ones as discarded.
 */
#pragma once

#include <sys/types.h>

#include "base/units.h"
#include "output/trace_files.h"
#include "output/trace_store.h"

/* The folder of the traces of user space. */
#define TRACE_DOMAIN "ust"
#define TRACE_ROOT_COUNT 3

/* The folders that a chunk may have. */
extern const char *const trace_roots[TRACE_ROOT_COUNT];

struct traced_process {
	uint32_t vpid;
	char name[16]; /* never empty */
	time_t date;   /* when it came */
};

struct trace_folder {
	struct trace_store *store;
	char *name; /* from the store's folder down */
	char *path; /* NULL if the store's is */
	uint8_t uuid[CTF_UUID_SIZE];
	enum trace_domain domain;
	uid_t uid;
	struct traced_process process; /* all zeros in the trace of a user */
	bool is_excerpt;

	pthread_mutex_t lock; /* over `declarations` */
	struct buffer declarations;

	/* Under the store's lock. */
	struct buffer preamble; /* the metadata before the declarations */
	uint64_t clock_offset_ns;
	uint64_t chunk; /* of the store, when the folder was created on disk; or 0 */
	size_t metadata_written;
	size_t file_count;
	struct relay_stream *remote; /* with a relay, once there is metadata */
	struct list tenancies;	     /* see retention.c; they outlive the folder's owner */
	bool is_freed;
};

/* These touch no file and never wait. The first is for one user's part of a session. */
struct trace_folder *trace_folder_create(struct trace_store *store, uid_t uid, struct error *err);
/* For the part of a process, under the file name `name`. */
struct trace_folder *trace_folder_create_process(struct trace_store *store, const char *name,
						 const struct traced_process *process,
						 struct error *err);
struct trace_folder *trace_folder_create_kernel(struct trace_store *store, struct error *err);
/* For the counts of loss_tally.h. */
struct trace_folder *trace_folder_create_tally(struct trace_store *store, enum trace_domain domain,
					       struct error *err);
/* For a trace whose metadata is all there. */
struct trace_folder *trace_folder_adopt(struct trace_store *store, const char *name,
					const uint8_t *uuid, struct bytes metadata,
					struct error *err);
/* After its streams. It takes the store's lock, if anything was ever written to the folder. */
void trace_folder_free(struct trace_folder *folder);

int trace_folder_declare_stream(struct trace_folder *folder, uint32_t id, bool is_per_cpu,
				const struct sillage_field *context, struct error *err);
int trace_folder_declare_event(struct trace_folder *folder, uint32_t stream_id, uint32_t id,
			       const struct sillage_class *class,
			       const struct sillage_field *context, struct error *err);
/* Whether its streams are written, here or by a relay. */
static inline bool trace_folder_has_output(const struct trace_folder *folder)
{
	return folder->path || folder->store->relay;
}

/* It grows with each declaration. */
size_t trace_folder_declared_size(struct trace_folder *folder);
/* Appends the metadata of an excerpt of the trace, which has an identity of its own. */
void trace_folder_describe_excerpt(struct trace_folder *folder, const uint8_t *uuid,
				   struct buffer *out);

/* A date as in metadata and in the names of archives. */
struct label trace_date(time_t date);

/* The rest is called with the store's lock. */

static inline bool trace_folder_exists(const struct trace_folder *folder)
{
	return folder->chunk == folder->store->chunk;
}

/* What the metadata would take if it were written now. */
size_t trace_folder_metadata_size(struct trace_folder *folder);
/* Puts on disk all that was declared. The first call replaces a trace that was there before. */
int trace_folder_sync(struct trace_folder *folder, struct error *err);
/* Writes metadata that is on disk again, with the store's latest clock offset. */
int trace_folder_refresh(struct trace_folder *folder, struct error *err);
/* Syncs, then creates a stream's file and its index. Remove the stream even after a failure. */
int trace_folder_add_stream(struct trace_folder *folder, const char *name, int *fd, int *index_fd,
			    struct error *err);
void trace_folder_remove_stream(struct trace_folder *folder, const char *name);
/* Removes the folder from the disk if it has no stream left. A later sync brings it back. */
void trace_folder_prune(struct trace_folder *folder);
/* Frees a folder that was waiting for the end of its last tenancy. */
void trace_folder_collect(struct trace_folder *folder);
/* Removes every trace of the store's current chunk, and leaves any other file. */
int trace_folders_remove(const struct trace_store *store, struct error *err);

/* Whether a session has written its traces under the folder. */
bool trace_folder_is_used(const char *path);
/* Makes a folder for traces to go under, if need be, and checks that it can be written to. */
int trace_folder_prepare(const char *path, struct error *err);
