#pragma once

#include <limits.h>
#include <sys/types.h>

#include "base/buffer.h"

/* Appends the content of a file to `out`; a file larger than `limit` is refused with EFBIG. */
int file_read(const char *path, size_t limit, struct buffer *out, struct error *err);
/* The same for a descriptor; -1 stands for one that has just failed to open. */
int fd_read_all(int fd, const char *path, size_t limit, struct buffer *out, struct error *err);
/* Gives `path` its new content in one step: a reader sees all of the old or all of the new. */
int file_replace(const char *path, struct bytes content, mode_t mode, struct error *err);
/* Writes everything, or returns -1 with errno set. */
int fd_write_all(int fd, struct bytes content);
/* mkdir -p */
int folder_create(const char *path, mode_t mode, struct error *err);
/* $TMPDIR, or else /tmp. */
const char *folder_for_scratch(void);
/* rm -rf */
void folder_remove(const char *path);

struct path {
	char text[PATH_MAX + 1]; /* what had to be cut is refused by the kernel */
};

/* FOLDER/NAME, returned by value. */
struct path path_join(const char *folder, const char *name);

/* The file that execvp() would run, for free(); or NULL. */
char *program_find(const char *name);

/* asprintf: a string to free, or NULL. */
char *text_format(const char *format, ...) PRINTF_LIKE(1, 2);
/* Lets this process open as many descriptors as it may ask for. */
void descriptors_raise_limit(void);
