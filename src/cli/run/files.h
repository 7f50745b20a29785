/* Finds the files to be probed. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

/*
 * The absolute path of a program or a library, for free(). A name with no slash is looked for among
 * the files that `pid` has loaded, if that is not 0; then here, on PATH, and where the loader
 * looks.
 */
char *files_find_binary(const char *name, pid_t pid, struct error *err);
