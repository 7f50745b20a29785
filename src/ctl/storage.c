#include "ctl/storage.h"

#include "ctl/exchange.h"

int ctl_record_snapshot(const char *session, const struct snapshot_output *wish,
			struct snapshot *snapshot, struct error *err)
{
	const struct request request = { REQUEST_RECORD_SNAPSHOT, (char *)session,
					 .snapshot_output = *wish };
	struct reply reply;

	if (ctl_exchange(&request, &reply, err))
		return -1;
	*snapshot = reply.snapshot;
	reply.snapshot = (struct snapshot){ 0 };
	schema_release(&reply_schema, &reply);
	return 0;
}

struct session *ctl_add_snapshot_output(const char *session, const struct snapshot_output *output,
					struct error *err)
{
	const struct request request = { REQUEST_ADD_SNAPSHOT_OUTPUT, (char *)session,
					 .snapshot_output = *output };

	return ctl_session_command(&request, err);
}

int ctl_remove_snapshot_output(const char *session, const struct snapshot_output *output,
			       struct error *err)
{
	const struct request request = { REQUEST_REMOVE_SNAPSHOT_OUTPUT, (char *)session,
					 .snapshot_output = *output };

	return ctl_command(&request, err);
}

struct session *ctl_rotate_session(const char *session, struct error *err)
{
	return ctl_session_command(&(struct request){ REQUEST_ROTATE_SESSION, (char *)session },
				   err);
}

int ctl_add_rotation_schedules(const char *session, struct rotation_schedules schedules,
			       struct error *err)
{
	const struct request request = { REQUEST_ADD_ROTATION_SCHEDULES, (char *)session,
					 .rotation_schedules = schedules };

	return ctl_command(&request, err);
}

int ctl_remove_rotation_schedules(const char *session, struct rotation_schedules schedules,
				  struct error *err)
{
	const struct request request = { REQUEST_REMOVE_ROTATION_SCHEDULES, (char *)session,
					 .rotation_schedules = schedules };

	return ctl_command(&request, err);
}

int ctl_clear_session(const char *session, struct error *err)
{
	return ctl_command(&(struct request){ REQUEST_CLEAR_SESSION, (char *)session }, err);
}

int ctl_regenerate_metadata(const char *session, struct error *err)
{
	return ctl_command(&(struct request){ REQUEST_REGENERATE_METADATA, (char *)session }, err);
}

int ctl_regenerate_statedump(const char *session, struct error *err)
{
	return ctl_command(&(struct request){ REQUEST_REGENERATE_STATEDUMP, (char *)session }, err);
}
