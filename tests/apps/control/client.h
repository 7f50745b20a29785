/* A client of the control API as LTTng 2.13 has it. It prints what it learns, to be compared. */
#pragma once

#include <lttng/lttng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "provider.h"

#define SHOW(call) printf("%s = %lld\n", #call, (long long)(call))
/* Shows what a getter returns and, if that is 0, what it gives through `value`. */
#define SHOW_NUMBER(type, call)                                                        \
	do {                                                                           \
		type value = 0;                                                        \
		int status = call;                                                     \
		printf("%s = %d, %.15g\n", #call, status, status ? 0 : (double)value); \
	} while (0)
#define SHOW_TEXT(call)                                                                    \
	do {                                                                               \
		const char *value = NULL;                                                  \
		int status = call;                                                         \
		printf("%s = %d, %s\n", #call, status, !status && value ? value : "none"); \
	} while (0)

/* In the working folder. It lasts until the next call. */
const char *path_of(const char *name);
/* Creates the session, with a trace in the folder of its name unless it is for snapshots. */
struct lttng_handle *create_session(const char *name, bool is_snapshot);
int enable_event(struct lttng_handle *handle, const char *pattern, const char *channel);
void fire_steps(int first, int last);
void rotate(const char *session);
void show_location(const struct lttng_trace_archive_location *location);
/* For arrays whose items begin with a name. */
int compare_names(const void *left, const void *right);

void try_sessions(void);
void try_channels(void);
void try_events(void);
void try_trackers(void);
void try_snapshots(void);
void try_rotation(void);
void try_saving(void);
void try_triggers(void);
void try_notifications(void);
