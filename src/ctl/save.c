#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "ctl/client.h"
#include "ctl/exchange.h"
#include "ctl/forms/forms.h"
#include "ctl/markup/xml_writer.h"
#include "ctl/paths.h"
#include "ctl/saving.h"
#include "ctl/triggers.h"

/* LTTng's, for a tracing group to share. */
#define FOLDER_MODE 0770
#define FILE_MODE 0660

struct saving {
	const struct save_options *options;
	char *folder;
	struct list sessions, triggers;
	struct list paths, warnings;
};

static int fetch_sessions(const char *name, struct list *sessions, struct error *err)
{
	struct session *session;

	if (!name)
		return ctl_list_sessions(sessions, err);
	if (list_reserve(sessions, err) || !(session = ctl_get_session(name, err)))
		return -1;
	return list_append(sessions, session, err);
}

/* By name, and of those with one name the caller's own first. */
static int compare_triggers(const void *left, const void *right)
{
	const struct trigger *one = *(void *const *)left, *other = *(void *const *)right;
	int order = strcmp(one->name, other->name);

	if (order || one->owner == other->owner)
		return order;
	return one->owner == geteuid() || (other->owner != geteuid() && one->owner < other->owner)
		       ? -1
		       : 1;
}

/* Root saves everybody's triggers, whose names may clash once they have one owner. */
static int name_apart(struct saving *saving, struct error *err)
{
	const struct trigger *first = NULL;
	struct trigger *trigger;
	struct error warning;

	list_for_each(trigger, &saving->triggers) {
		char *name;

		if (!first || strcmp(first->name, trigger->name) != 0) {
			first = trigger;
			continue;
		}
		name = text_format("%s-%u", trigger->name, trigger->owner);
		if (!name)
			return error_no_memory(err);
		error_format(&warning, 0, "user %u also has a trigger `%s`, which is saved as `%s`",
			     trigger->owner, trigger->name, name);
		free(trigger->name);
		trigger->name = name;
		if (schema_append_text(&saving->warnings, warning.message, err))
			return -1;
	}
	return 0;
}

static int fetch_triggers(struct saving *saving, struct error *err)
{
	struct list *triggers = &saving->triggers;

	if (ctl_list_triggers(triggers, err))
		return -1;
	if (triggers->count)
		qsort(triggers->items, triggers->count, sizeof(*triggers->items), compare_triggers);
	return name_apart(saving, err);
}

static int choose_paths(struct saving *saving, struct error *err)
{
	const char *given = saving->options->folder, *home = given ? "" : session_home(err);
	const struct session *session;
	struct stat status;

	if (!home)
		return -1;
	saving->folder = given ? url_resolve(given, err)
			       : path_resolve(path_join(home, SAVED_USER_FOLDER).text, err);
	if (!saving->folder)
		return -1;
	list_for_each(session, &saving->sessions) {
		char *path = text_format("%s/%s" SAVED_SUFFIX, saving->folder, session->name);

		if (!path || list_append(&saving->paths, path, err)) {
			free(path);
			return error_no_memory(err);
		}
		if (strlen(basename(path)) > NAME_MAX)
			return error_set(err, ENAMETOOLONG,
					 "the name of session `%s` is too long for that of a file",
					 session->name);
		if (!saving->options->overwrites && !lstat(path, &status))
			return error_set(err, EEXIST,
					 "%s exists already\nAdd `--force` to overwrite it.", path);
	}
	return 0;
}

static int render(const struct saving *saving, const struct session *session, struct buffer *text,
		  struct error *err)
{
	struct form_writer writer = { xml_writer_create(XML_TO_STORE, err), VIEW_SAVED };
	const struct trigger *trigger;

	if (!writer.out)
		return -1;
	markup_open(writer.out, "sessions", MARKUP_RECORD);
	form_write(&writer, "session", &session_form, session);
	if (!saving->options->skips_triggers)
		markup_open(writer.out, "triggers", MARKUP_LIST);
	list_for_each(trigger, &saving->triggers)
		form_write(&writer, "trigger", &trigger_form, trigger);
	return markup_finish(writer.out, text, err);
}

/* Beside its file, under a name that `load` passes over. */
static struct path draft_path(const struct saving *saving, size_t index)
{
	char name[64];

	snprintf(name, sizeof(name), ".saving-%d-%zu", gettid(), index);
	return path_join(saving->folder, name);
}

static int write_draft(const struct saving *saving, size_t index, struct error *err)
{
	const struct session *session = saving->sessions.items[index];
	struct buffer text = { 0 };
	int fd, result = -1;

	if (render(saving, session, &text, err)) {
		error_prefix(err, "cannot save session `%s`", session->name);
	} else if (!folder_create(saving->folder, FOLDER_MODE, err)) {
		fd = open(draft_path(saving, index).text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
			  FILE_MODE);
		if (fd < 0 || fd_write_all(fd, buffer_bytes(&text)) || fsync(fd))
			error_errno(err, "cannot write %s", (char *)saving->paths.items[index]);
		else
			result = 0;
		if (fd >= 0)
			close(fd);
	}
	buffer_release(&text);
	return result;
}

/* No file changes until all of them are on disk, and then each changes in one step. */
static int write_files(const struct saving *saving, struct error *err)
{
	const char *path;
	int result = 0;

	for (size_t i = 0; !result && i < saving->paths.count; i++)
		result = write_draft(saving, i, err);
	list_for_each(path, &saving->paths) {
		const struct path draft = draft_path(saving, path_at);

		if (!result && (saving->options->overwrites ? rename : link)(draft.text, path))
			result = error_errno(err, "cannot write %s", path);
		unlink(draft.text);
	}
	return result;
}

int ctl_save(const struct save_options *options, struct list *paths, struct list *warnings,
	     struct error *err)
{
	struct saving saving = { options };
	int result = -1;

	if (!fetch_sessions(options->session, &saving.sessions, err) &&
	    (options->skips_triggers || !fetch_triggers(&saving, err)) &&
	    !choose_paths(&saving, err) && !write_files(&saving, err)) {
		ctl_take_list(paths, &saving.paths);
		ctl_take_list(warnings, &saving.warnings);
		result = 0;
	}
	schema_release_list(&session_schema, &saving.sessions);
	schema_release_list(&trigger_schema, &saving.triggers);
	list_release(&saving.paths, free);
	list_release(&saving.warnings, free);
	free(saving.folder);
	return result;
}
