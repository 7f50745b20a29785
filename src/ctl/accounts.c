#include "ctl/accounts.h"

#include <grp.h>
#include <pwd.h>

#include "base/buffer.h"

#define FIRST_ROOM 4096

/* Returns an errno value: ERANGE if the entry needs more room, as a large group does. */
static int look_up_in(bool is_user, struct tracked_value *value, char *room, size_t size)
{
	struct passwd user, *found_user = NULL;
	struct group group, *found_group = NULL;
	int code = is_user ? getpwnam_r(value->name, &user, room, size, &found_user)
			   : getgrnam_r(value->name, &group, room, size, &found_group);

	if (!found_user && !found_group)
		return code ?: ENOENT;
	value->id = found_user ? found_user->pw_uid : found_group->gr_gid;
	return 0;
}

int tracked_value_look_up(enum tracked_attribute attribute, struct tracked_value *value,
			  struct error *err)
{
	const bool is_user = attribute == TRACKED_VUID || attribute == TRACKED_UID;
	struct buffer room = { 0 };
	int code = ERANGE;

	for (size_t size = FIRST_ROOM; code == ERANGE && buffer_reserve(&room, size); size *= 2)
		code = look_up_in(is_user, value, room.data, size);
	buffer_release(&room);
	if (code == ERANGE)
		return error_no_memory(err);
	return code ? error_set(err, EINVAL, "there is no %s `%.255s`", is_user ? "user" : "group",
				value->name)
		    : 0;
}
