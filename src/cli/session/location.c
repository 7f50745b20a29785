#include "cli/session/location.h"

#include <stdlib.h>

#include "base/file.h"

int location_read(const char *text, struct event_rule *rule, struct error *err)
{
	struct probe_location *location = &rule->location;
	char *path, *program;

	if (rule->kind < RULE_USER_PROBE)
		return probe_location_parse_kernel(text, location, err);
	if (probe_location_parse_user(text, location, err))
		return -1;
	path = realpath(location->binary, NULL);
	if (!path && (program = program_find(location->binary))) {
		path = realpath(program, NULL);
		free(program);
	}
	if (!path)
		return error_errno(err, "cannot find %.255s", location->binary);
	free(location->binary);
	location->binary = path;
	return 0;
}
