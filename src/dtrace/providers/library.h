/* The declarations in D that go with the providers. */
#pragma once

#include "base/buffer.h"

#define LIBRARY_PARTS 7

/* All zeros at first. */
struct library {
	struct buffer texts[LIBRARY_PARTS];
};

/* The text that declares a name, at the same address each time; or NULL. */
const char *library_find(struct library *library, const char *name);
void library_release(struct library *library);
