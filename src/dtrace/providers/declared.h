/* The event classes that a program or a library declares, read from its file. */
#pragma once

#include "base/buffer.h"

/* The sections with pointers to events; CLASS_LIST() and the tracing macros fill them. */
#define DECLARED_EVENTS "sillage_events"
#define DECLARED_TRACEF "sillage_tracef_events"
#define DECLARED_TRACELOG "sillage_tracelog_events"

struct declared {
	struct buffer classes; /* as event/encoding.h has them, and as little to be trusted */
	bool uses_tracef, uses_tracelog;
};

/* Adds those of the section `list`, and of the file's LTTng providers. Other files have none. */
int declared_read(const char *path, const char *list, struct declared *declared, struct error *err);
/* Whether a libsillage is one that never asks a script for a plan. */
bool library_predates_scripts(const char *path);
