#include "event/level.h"

#include <string.h>

#include "base/macros.h"

#define PREFIX "TRACE_"

static const struct {
	const char *name, *ctf2_name;
} levels[LEVEL_COUNT] = {
	{ PREFIX "EMERG", "emergency" },
	{ PREFIX "ALERT", "alert" },
	{ PREFIX "CRIT", "critical" },
	{ PREFIX "ERR", "error" },
	{ PREFIX "WARNING", "warning" },
	{ PREFIX "NOTICE", "notice" },
	{ PREFIX "INFO", "info" },
	{ PREFIX "DEBUG_SYSTEM", "debug:system" },
	{ PREFIX "DEBUG_PROGRAM", "debug:program" },
	{ PREFIX "DEBUG_PROCESS", "debug:process" },
	{ PREFIX "DEBUG_MODULE", "debug:module" },
	{ PREFIX "DEBUG_UNIT", "debug:unit" },
	{ PREFIX "DEBUG_FUNCTION", "debug:function" },
	{ PREFIX "DEBUG_LINE", "debug:line" },
	{ PREFIX "DEBUG", "debug" },
};

const char *level_name(int level)
{
	return levels[level].name;
}

const char *level_ctf2_name(int level)
{
	return levels[level].ctf2_name;
}

int level_from_name(const char *name)
{
	static const char *const prefixes[] = { "", PREFIX, PREFIX "DEBUG_" };

	for (int level = 0; level < LEVEL_COUNT; level++) {
		for (size_t i = 0; i < ARRAY_SIZE(prefixes); i++) {
			size_t skip = strlen(prefixes[i]);

			if (!strncmp(levels[level].name, prefixes[i], skip) &&
			    !strcasecmp(levels[level].name + skip, name))
				return level;
		}
	}
	return -1;
}
