/*
 * The folder of one trace, in LTTng's layout: `metadata`, a file for each stream, and `index/`.
 *
 * Classes are declared from one thread, in memory, so that apps never wait for the disk; another
 * thread does all the writing.
 */
#pragma once

#include <pthread.h>
#include <sys/types.h>

#include "ctf/write/metadata.h"
#include "model/session.h"

#define TRACE_FOLDER_MODE 0770

struct trace_folder {
	char *path;
	uint8_t uuid[CTF_UUID_SIZE];
	const struct metadata_format *format;

	pthread_mutex_t lock; /* over `metadata` */
	struct buffer metadata;

	bool exists;
	size_t metadata_written;
};

/* For one user's part of a session that has an output. Touches no file of the trace. */
struct trace_folder *trace_folder_create(const struct session *session, uid_t uid,
					 struct error *err);
void trace_folder_free(struct trace_folder *folder);

int trace_folder_declare_stream(struct trace_folder *folder, uint32_t id,
				const struct sillage_field *context, struct error *err);
int trace_folder_declare_event(struct trace_folder *folder, uint32_t stream_id, uint32_t id,
			       const struct sillage_class *class,
			       const struct sillage_field *context, struct error *err);

/* Puts on disk all that was declared. The first call replaces a trace that was there before. */
int trace_folder_sync(struct trace_folder *folder, struct error *err);
/* Syncs, then creates a stream's file and its index. On failure, remove the stream. */
int trace_folder_add_stream(struct trace_folder *folder, const char *name, int *fd, int *index_fd,
			    struct error *err);
void trace_folder_remove_stream(const struct trace_folder *folder, const char *name);
