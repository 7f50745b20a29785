/* What bounds a session's trace on disk, and what is taken out of it: snapshots and archives. */
#pragma once

#include "model/schema.h"

/* Of a channel. Zero is no limit. */
struct disk_limits {
	uint64_t file_size;
	uint64_t file_count; /* for each CPU and owner; it needs a file size */
	uint64_t disk_size;  /* of all the channel's streams, with what is needed to read them */
};

/* What a disk size must leave, beside one sub-buffer, for folders, metadata and indexes. */
#define DISK_SIZE_MARGIN (60 << 10)
#define FILE_MAX_COUNT 1000000

struct snapshot_output {
	char *name; /* the start of the name of each snapshot's folder */
	uint32_t id;
	char *path;	   /* absolute, or a relay's URL */
	uint64_t max_size; /* of all the files of a snapshot; 0 for no limit */
};

/* Leaves room, in a file name, for the date and two numbers. */
#define SNAPSHOT_MAX_NAME 200

/* A snapshot that was taken. */
struct snapshot {
	char *path;
	uint64_t events, size;
	uint64_t overwritten; /* older events, which it does not hold */
	uint64_t lost;	      /* since its oldest event */
};

/* A session has at most one schedule of each kind. Zero is none. */
struct rotation_schedules {
	uint64_t period_us;
	uint64_t size;
};

/* The chunk of a trace that a rotation has set aside. */
struct archive {
	uint64_t id; /* of the rotation, from 0 in each session */
	char *path;
};

extern const struct schema disk_limits_schema, snapshot_output_schema, snapshot_schema,
	rotation_schedules_schema, archive_schema;

int disk_limits_validate(const struct disk_limits *limits, uint64_t subbuf_size, struct error *err);
/* The name and the path may be NULL. */
int snapshot_output_validate(const struct snapshot_output *output, struct error *err);
int rotation_schedules_validate(const struct rotation_schedules *schedules, struct error *err);
