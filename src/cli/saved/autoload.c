#include "cli/saved/autoload.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "cli/report.h"
#include "ctl/paths.h"
#include "ctl/saving.h"
#include "protocol/instance.h"

static int load_path(struct daemon_state *state, const char *path, struct error *err)
{
	struct request request = { 0 };
	struct list warnings = { 0 };
	int result = saved_read(&(struct load_options){ .path = path }, &request, &warnings, err);

	if (!result && commands_take(state, &request, &warnings, err))
		result = error_prefix(err, "%s", path);
	if (!result)
		report_warnings(&warnings);
	list_release(&warnings, free);
	schema_release(&request_schema, &request);
	return result;
}

/* Whoever can write to the folder chooses where the daemon writes, so it must be its user's. */
static void load_folder(struct daemon_state *state, const char *folder)
{
	struct list paths = { 0 };
	struct stat status;
	struct error err;
	const char *path;

	if (stat(folder, &status) || status.st_uid != geteuid())
		return;
	if (saved_list_files(folder, &paths, &err))
		report_warning("%s", err.message);
	list_for_each(path, &paths)
		if (load_path(state, path, &err))
			report_warning("a saved session is not loaded: %s", err.message);
	list_release(&paths, free);
}

int autoload(struct daemon_state *state, const char *path, struct error *err)
{
	const char *home;

	if (path)
		return load_path(state, path, err);
	if ((home = session_home(err)))
		load_folder(state, path_join(home, SAVED_USER_FOLDER "/auto").text);
	if (!instance_private_home())
		load_folder(state, SAVED_SYSTEM_FOLDER "/auto");
	return 0;
}
