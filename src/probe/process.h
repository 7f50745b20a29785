/* What the library knows of the process that it is in. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "protocol/instance.h"

/* Those who may have a plan for this process. */
enum source_kind {
	SOURCE_RECORDER,
	SOURCE_USER,
	SOURCE_ROOT,
	SOURCE_SCRIPT, /* the one that runs this command */
	/* The rest have no folder of their own. */
	SOURCE_USER_SCRIPTS,
	SOURCE_HOST_SCRIPTS = SOURCE_USER_SCRIPTS + INSTANCE_SCRIPTS,
	SOURCE_COUNT = SOURCE_HOST_SCRIPTS + INSTANCE_HOST_SCRIPTS
};

struct socket_name {
	char text[sizeof(INSTANCE_HOST_SCRIPT_PREFIX) + 1];
};

struct source {
	char folder[INSTANCE_PATH_MAX]; /* empty if there is no such source */
	uid_t owner;
	ino_t inode; /* of the folder, if it was there at the start with the right owner */
	bool is_worth_waiting_for;
};

/* The kernel wipes this in the child of a fork(), however the fork was made. */
struct life {
	uint64_t token;
	uint32_t catalog_lock;
	struct {
		uint64_t count, reported;
	} unplanned[SOURCE_COUNT];
};

/* Fixed once process_init() has returned. */
extern struct process {
	const uint64_t *board;
	struct life *life;
	struct source sources[SOURCE_USER_SCRIPTS];
	bool allows_blocking;
	uint64_t patience_ns; /* for a plan, from all the daemons together */
} process;

/* Reads the environment and maps the board, the first time. */
void process_init(void);
uint64_t process_token(void);
/* Zeroed pages that are zeroed again in the child of a fork(); or NULL. */
void *process_allocate_wiped(size_t size);
/* The folder that has a source's socket. */
const struct source *source_of(enum source_kind kind);
struct socket_name source_socket(enum source_kind kind);
/* Opens a source's folder, if it is the right user's. */
int source_open(const struct source *source);
