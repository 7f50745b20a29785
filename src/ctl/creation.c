#include "ctl/creation.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/client.h"
#include "ctl/exchange.h"
#include "ctl/paths.h"

#define MAX_ATTEMPTS 1000

int creation_try_stamps(int (*attempt)(const char *stamp, void *context, struct error *err),
			void *context, struct error *err)
{
	time_t now = time(NULL);
	char stamp[40];
	struct tm local;
	size_t length = strftime(stamp, sizeof(stamp), "%Y%m%d-%H%M%S", localtime_r(&now, &local));

	for (int number = 1; attempt(stamp, context, err); number++) {
		if (err->code != EAGAIN || number == MAX_ATTEMPTS)
			return -1;
		snprintf(stamp + length, sizeof(stamp) - length, "-%d", number);
	}
	return 0;
}

char *creation_default_output(const char *name, const char *stamp, struct error *err)
{
	const char *home = session_home(err);
	char *path, *resolved = NULL;

	if (!home)
		return NULL;
	/* The name is cut, if need be, for the whole to be a file name. */
	path = text_format("%s/lttng-traces/%.*s-%s", home, NAME_MAX - 1 - (int)strlen(stamp), name,
			   stamp);
	if (path)
		resolved = path_resolve(path, err);
	else
		error_no_memory(err);
	free(path);
	return resolved;
}

struct wish {
	struct session *session;
	bool needs_name, needs_folder;
};

/* Fills in from `stamp` what was left to us. Fails with EAGAIN if another stamp could do. */
static int create_stamped(const char *stamp, void *context, struct error *err)
{
	const struct wish *wish = context;
	struct session *session = wish->session;

	if (wish->needs_name) {
		free(session->name);
		if (!(session->name = text_format("auto-%s", stamp)))
			return error_no_memory(err);
	}
	if (wish->needs_folder) {
		free(session->output_path);
		session->output_path = creation_default_output(
			wish->needs_name ? "auto" : session->name, stamp, err);
		if (!session->output_path)
			return -1;
		if (!access(session->output_path, F_OK))
			return error_set(err, EAGAIN, "%s exists already", session->output_path);
	}
	if (!ctl_create_session(session, err))
		return 0;
	if ((err->code == EEXIST && wish->needs_name) || (err->code == EBUSY && wish->needs_folder))
		err->code = EAGAIN;
	return -1;
}

int ctl_create_with_defaults(struct session *session, bool needs_folder, struct error *err)
{
	return creation_try_stamps(create_stamped,
				   &(struct wish){ session, !session->name, needs_folder }, err);
}

static int load_with_paths(struct session session, const char *output, const char *shm,
			   struct error *err)
{
	const struct request request = { REQUEST_LOAD, .sessions = { (void *[]){ &session }, 1 },
					 .overwrites = true };
	struct reply reply;

	if (session.was_started)
		return error_set(err, EALREADY,
				 "session `%s` has been started, so its paths cannot change",
				 session.name);
	if (output) {
		session.output_path = (char *)output;
		session.snapshot_outputs.count = 0;
	}
	if (shm)
		session.shm_path = (char *)shm;
	if (ctl_exchange(&request, &reply, err))
		return -1;
	schema_release(&reply_schema, &reply);
	return 0;
}

int ctl_set_session_paths(const char *name, const char *output, const char *shm, struct error *err)
{
	struct session *session = ctl_get_session(name, err);
	int result = session ? load_with_paths(*session, output, shm, err) : -1;

	session_free(session);
	return result;
}
