/*
 * Sessions and triggers to and from LTTng's XML files, under the rules of client.h. Paths may be
 * relative, or `file://` URLs. The lists to fill start empty, may be NULL, and hold texts: release
 * them with list_release(list, free), even after a failure.
 */
#pragma once

#include "protocol/control/message.h"

#define SAVED_SUFFIX ".lttng"
/* In the user's home, and for all users. */
#define SAVED_USER_FOLDER ".lttng/sessions"
#define SAVED_SYSTEM_FOLDER "/etc/lttng/sessions"

struct save_options {
	const char *session; /* NULL for all */
	const char *folder;  /* NULL for the user's own */
	bool overwrites;
	bool skips_triggers;
};

/*
 * Writes FOLDER/SESSION.lttng for each session, and gives the paths. ESRCH: there is no such
 * session. EEXIST: a file is in the way, and none was written.
 */
int ctl_save(const struct save_options *options, struct list *paths, struct list *warnings,
	     struct error *err);

struct load_options {
	const char *session;	/* NULL for all */
	const char *path;	/* a file or a folder; NULL for the default folders */
	const char *new_name;	/* for `session`, or NULL */
	const char *new_output; /* or NULL */
	bool overwrites;
	bool skips_triggers;
	const char *new_data_url; /* if the new output is the control URL of a relay */
};

/*
 * Loads everything or nothing, and gives the names of the sessions.
 *
 *   ENOENT     the path or the session was not found
 *   EBADMSG    a file is wrong
 *   ENOTSUP    it asks for something that only LTTng has
 *   EEXIST     a session of that name exists
 *   ENOTUNIQ   a trigger of that name exists, and is not the same
 */
int ctl_load(const struct load_options *options, struct list *names, struct list *warnings,
	     struct error *err);

/*
 * The part of that which needs no daemon: fills a zeroed request, for schema_release() even on
 * failure. `warnings` is not NULL.
 */
int saved_read(const struct load_options *options, struct request *request, struct list *warnings,
	       struct error *err);
/* Appends the paths of the saved files in a folder, in the order of their names. */
int saved_list_files(const char *folder, struct list *paths, struct error *err);
