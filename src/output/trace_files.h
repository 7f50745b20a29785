/* The files of a trace by their names. Removals leave any other file, or return -1 with errno. */
#pragma once

#include "base/file.h"

#define TRACE_METADATA "metadata"
#define TRACE_INDEX_FOLDER "index"

/* The index of the stream file `name`. */
struct path trace_files_index(const char *folder, const char *name);

int trace_files_remove_stream(const char *folder, const char *name);
int trace_files_remove(const char *folder);
/* Every trace at any depth, and the folders that this leaves empty. */
int trace_files_remove_all(const char *root);
