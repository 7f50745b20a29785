/* One stream of a trace on disk: its packets and their index. */
#pragma once

#include "output/trace_folder.h"
#include "ring/reader.h"

struct stream_file {
	struct trace_folder *folder;
	char *name;
	int fd, index_fd; /* -1 until the stream is open */
	uint64_t packet_count;
	uint64_t size;
	uint64_t last_offset;
	struct packet_header last; /* the latest packet written, or what the first will be */
};

struct stream_identity {
	const char *channel;
	uint32_t class_id;
	uint32_t instance;
	uint32_t cpu;
	uint64_t begin; /* before its first event */
};

/* Touches no file. Release the stream even after a failure. */
int stream_file_init(struct stream_file *stream, struct trace_folder *folder,
		     const struct stream_identity *identity, struct error *err);
void stream_file_release(struct stream_file *stream);

/* Creates the files, unless that is done. The functions below do so when they need to. */
int stream_file_open(struct stream_file *stream, struct error *err);
/* Appends one packet. On failure the stream still ends on a whole packet. */
int stream_file_append(struct stream_file *stream, const struct ring_run *run, struct error *err);
/* Has the stream say that `lost` events were lost in all, even on a full disk. */
int stream_file_report_loss(struct stream_file *stream, uint64_t lost, uint64_t time,
			    struct error *err);
