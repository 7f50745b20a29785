/*
 * Commands on what a session has recorded. Each is complete when it returns. Errors are as in
 * client.h, where ENOENT and EEXIST are also about snapshot outputs and rotation schedules, and:
 *
 *   ENODATA   a stopped session has not run since it was rotated or cleared
 *   EFBIG     the largest size of a snapshot is too small for any event
 */
#pragma once

#include "model/session.h"

/*
 * What `wish` leaves NULL or 0 is as in the session's output, unless it has a path of its own. On
 * success, release `snapshot` with schema_release().
 */
int ctl_record_snapshot(const char *session, const struct snapshot_output *wish,
			struct snapshot *snapshot, struct error *err);
/* Returns the session, for session_free(), whose last output is the new one; or NULL. */
struct session *ctl_add_snapshot_output(const char *session, const struct snapshot_output *output,
					struct error *err);
/* Removes the output that has the name of `output` or, if that is NULL, its id. */
int ctl_remove_snapshot_output(const char *session, const struct snapshot_output *output,
			       struct error *err);

/* Returns the session, for session_free(), with the outcome in `last_archive`; or NULL. */
struct session *ctl_rotate_session(const char *session, struct error *err);
/* These two act on the kinds of schedule that are not 0. */
int ctl_add_rotation_schedules(const char *session, struct rotation_schedules schedules,
			       struct error *err);
int ctl_remove_rotation_schedules(const char *session, struct rotation_schedules schedules,
				  struct error *err);

int ctl_clear_session(const char *session, struct error *err);
int ctl_regenerate_metadata(const char *session, struct error *err);
int ctl_regenerate_statedump(const char *session, struct error *err);
