/* Libraries that are loaded when first needed, as linking them would slow every command. */
#pragma once

#include "base/error.h"

struct library_symbol {
	const char *name;
	void **address; /* of the pointer to set */
};

/* Sets every pointer, or fails with ELIBACC and the loader's words. It is never unloaded. */
int library_load(const char *soname, const struct library_symbol *symbols, size_t count,
		 struct error *err);
