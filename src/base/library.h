/* Shared libraries: the system's that we load late, and our own that commands are given. */
#pragma once

#include "base/file.h"

struct library_symbol {
	const char *name;
	void **address; /* of the pointer to set */
};

/*
 * For a library that would slow every command if it were linked. Sets every pointer, or fails with
 * ELIBACC and the loader's words. It is never unloaded.
 */
int library_load(const char *soname, const struct library_symbol *symbols, size_t count,
		 struct error *err);

/* One that is installed with us, beside this code or in its ../lib; empty if it is missing. */
struct path library_installed(const char *name);

#define THREAD_PROBES_LIBRARY "libsillage-pthread.so"

/* Adds an item to a variable whose items are parted by colons. */
typedef int variable_extender(void *environment, const char *name, const char *item,
			      struct error *err);

/* Has the loader preload an installed library into what runs in that environment. */
int library_preload(const char *name, variable_extender *extend, void *environment,
		    struct error *err);
