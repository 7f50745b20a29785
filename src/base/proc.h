/* What /proc tells of a process or a thread. One that has ended, or is hidden, has nothing. */
#pragma once

#include <dirent.h>

#include "base/file.h"

/* /proc/PID/NAME */
struct path proc_path(pid_t pid, const char *name);
/* Replaces `text` with the content of that file. */
int proc_read(pid_t pid, const char *name, struct buffer *text, struct error *err);
/* The next id in /proc or in /proc/PID/task; 0 at the end. */
pid_t proc_next_id(DIR *folder);
/* Leaves `name` as it is if there is none. */
void proc_name(pid_t pid, char *name, size_t size);

/* Of the ids on a line, that in the process's own namespace. */
#define PROC_LAST_COLUMN INT_MAX

/* The number in a column of a line of /proc/PID/status, from 0, or else in its last; or -1. */
long proc_status(pid_t pid, const char *key, int column);
/* A field of /proc/PID/stat from the 4th on, numbered as in proc(5); or -1. */
long long proc_stat(pid_t pid, int field);

/* The same in a file that has been read, so that all values are of one moment. */
long proc_status_number(const char *status, const char *key, int column);
long long proc_stat_number(const char *stat, int field);
/* What follows the key, up to the end of the file; or "". */
const char *proc_status_text(const char *status, const char *key);
