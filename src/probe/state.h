/*
 * The state dump: LTTng's events that say which objects are loaded, and where.
 *
 * A survey gives the whole list to each channel whose `dump_id` is new to this process, and what
 * has been loaded or unloaded to the others. There is one with each new plan, when an object that
 * has tracepoints starts, and at exit; so an object is in the trace before its first event is.
 * While no channel takes these events, each call here is one test. They keep errno.
 */
#pragma once

#include <sillage/abi.h>

/* The first in the catalog. */
extern const struct sillage_provider state_provider;

void state_read_environment(void);
/* From inside thread_enter(), with signals blocked. */
void state_follow_new_plan(void);
/* For the constructors and destructors of the object at an address. */
void state_note_start(const void *address);
void state_note_end(const void *address);

/*
 * For our own preloaded libraries, whose events have addresses in any object. Makes sure that
 * the one at `address` is in the trace or, given NULL, looks for any change.
 */
SILLAGE_API void sillage_private_survey(const void *address);
