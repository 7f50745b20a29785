/* The field `how` of the pthread:* events, whichever probes fire them. */
#pragma once

#include <sillage/abi.h>
#include <stddef.h>

/* The kind of call that took a lock, or failed to. */
enum how {
	HOW_LOCK,
	HOW_TRY,
	HOW_TIMED,
	HOW_COND
};

static const struct sillage_enum_entry how_entries[] = {
	{ "lock", HOW_LOCK, HOW_LOCK },
	{ "try", HOW_TRY, HOW_TRY },
	{ "timed", HOW_TIMED, HOW_TIMED },
	{ "cond", HOW_COND, HOW_COND },
	{ NULL },
};
