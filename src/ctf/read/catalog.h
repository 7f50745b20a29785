/* The traces that have been found, with their files sorted into streams. */
#pragma once

#include <sys/stat.h>

#include "ctf/read/stream.h"

/* Folders and files are known by inode, since a rotation renames them while they are followed. */
struct identity {
	dev_t device;
	ino_t inode;
};

/* Changes whenever a file does. */
struct stamp {
	ino_t inode;
	off_t size;
	struct timespec time;
};

struct folder {
	struct trace *trace;
	struct stamp metadata;
	unsigned last_scan, attempts;
	bool has_traces;
};

/* An entry of a trace's folder. */
struct candidate {
	char *path;
	bool lacks_packets;
	struct stat status;
	uint64_t size; /* to be read; 0 if it is no stream file */
};

struct catalog {
	struct stream_setup setup;
	struct list traces;
	struct list streams;
	struct list files;
	struct list
		retired; /* metadata that has been outgrown, but whose classes are still known */
	struct table folders, traces_by_uid, streams_by_id, files_by_inode;
	struct cursor probe;
	unsigned scan_count;
	size_t metadata_count;	      /* files of that name met by this scan */
	struct error first_rejection; /* of metadata */
};

/* Both report what is damaged, and fail only when memory runs out. */
int catalog_update_metadata(struct catalog *catalog, struct folder *folder, const char *path,
			    struct error *err);
/* Takes the candidate's path. */
int catalog_add_file(struct catalog *catalog, struct trace *trace, struct candidate *candidate,
		     struct error *err);
void catalog_release(struct catalog *catalog);
/* From the first packet to the last; false if they do not say when they are. */
bool catalog_span(struct catalog *catalog, struct ctf_span *span);
