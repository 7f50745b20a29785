#include "protocol/control/group.h"

#include <ctype.h>
#include <grp.h>
#include <stdlib.h>

#include "base/buffer.h"

static gid_t look_up(const char *name)
{
	struct buffer room = { 0 };
	struct group entry, *found = NULL;

	/* The entry lists every member. */
	for (size_t size = 4096; buffer_reserve(&room, size); size *= 4)
		if (getgrnam_r(name, &entry, room.data, size, &found) != ERANGE)
			break;
	buffer_release(&room);
	return found ? entry.gr_gid : NO_GROUP;
}

gid_t tracing_group_find(const char *name, struct error *err)
{
	gid_t group = look_up(name);
	char *end;
	unsigned long long number = strtoull(name, &end, 10);

	if (group == NO_GROUP && isdigit((unsigned char)name[0]) && !*end && number < NO_GROUP)
		group = (gid_t)number;
	if (group == NO_GROUP)
		error_format(err, ENOENT, "there is no group `%.255s`", name);
	return group;
}
