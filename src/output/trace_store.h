/*
 * All that a session has on disk. Traces are written under PATH/ust and in PATH/kernel; they are
 * the current chunk, which a rotation moves to PATH/archives in one piece.
 *
 * Every file of a session is made, written, moved or removed between trace_store_lock() and
 * trace_store_unlock(). The lock is also over the parts of folders, streams and retentions that
 * describe those files. It is held during writes, so the thread that serves apps never takes it.
 * Its holder has the rights of the thread that created the store.
 *
 * A store with a relay has no path. The lock is then over what it queues, and is never held long.
 */
#pragma once

#include <pthread.h>
#include <sys/queue.h>

#include "base/rights.h"
#include "ctf/write/metadata.h"
#include "model/session.h"
#include "output/relay/relay.h"

#define TRACE_FOLDER_MODE 0770
#define TRACE_FILE_MODE 0660

struct size_alarm {
	uint64_t size;		     /* 0 for none */
	void (*ring)(void *context); /* on the thread that writes, with the lock */
	void *context;
};

struct trace_store {
	const struct session *session; /* NULL if no metadata is ever composed */
	char *path;		       /* NULL if nothing is written */
	struct relay *relay;	       /* the store's; or NULL */
	size_t unopened_count;	       /* atomic: the live buffers whose streams the relay lacks */
	struct rights *rights;
	bool is_draft; /* nobody reads it before trace_store_publish() */
	uint8_t clock_uuid[CTF_UUID_SIZE];
	uint64_t clock_offset_ns;

	/* The commands'. Both are 0 while the session has not run in the current chunk. */
	time_t chunk_date;
	uint64_t chunk_time;

	pthread_mutex_t turnstile, lock;
	struct rights *holders_own;
	uint64_t chunk; /* changes when all files have gone; never 0 */
	uint64_t chunk_size;
	bool has_files;
	uint64_t remote_count;		  /* of the streams that a relay was ever given */
	uint16_t beacon_count;		  /* it wraps */
	LIST_HEAD(, stream_file) streams; /* those that were ever open */
	struct list retentions;
	struct trace_folder *tally_folders[DOMAIN_KERNEL + 1];
	struct size_alarm alarm;
};

/* Touches no file. */
struct trace_store *trace_store_create(const struct session *session, const char *path,
				       struct error *err);
/* After its streams and folders. The files stay. */
void trace_store_free(struct trace_store *store);

static inline bool trace_store_is_live(const struct trace_store *store)
{
	return store->relay && store->session->live_timer_us;
}

void trace_store_lock(struct trace_store *store);
void trace_store_unlock(struct trace_store *store);
/* With the lock: more bytes of packets are in the current chunk. */
void trace_store_grow(struct trace_store *store, uint64_t size);

/* The functions below are for commands, and all but the first take the lock. */

/* The session runs. */
void trace_store_resume(struct trace_store *store);
/* Has the relay connect if it is not connected. After a failure, the traces begin again. */
int trace_store_connect(struct trace_store *store, struct error *err);
/* Sets the alarm for each chunk that reaches its size. Returns whether the current one has. */
bool trace_store_watch(struct trace_store *store, struct size_alarm alarm);

/* Moves the current chunk to archives/BEGIN-END-ID. Returns that path, to free; or NULL. */
char *trace_store_archive(struct trace_store *store, uint64_t id, struct error *err);
/* Has the relay do that. It tells where the archive is once it has. */
int trace_store_archive_remotely(struct trace_store *store, struct error *err);
/* Removes the traces of the current chunk. Streams start again, as if nothing had been lost. */
int trace_store_clear(struct trace_store *store, struct error *err);
/* Measures the wall clock again, and rewrites the metadata of the traces that go on. */
int trace_store_regenerate(struct trace_store *store, struct error *err);
/* Adds what the channel's limits have removed. */
void trace_store_read_stats(struct trace_store *store, uint32_t class_id,
			    struct channel_stats *stats);

/* Renames the store's folder to `path` or, if that is taken, to the like. Returns as archiving. */
char *trace_store_publish(struct trace_store *store, const char *path, struct error *err);
/* Removes the store's folder, with whatever is in it. */
void trace_store_discard(struct trace_store *store);
