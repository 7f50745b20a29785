/* Finds saved files, and gathers their sessions and triggers into one request. */
#include <dirent.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/glob.h"
#include "base/table.h"
#include "base/text.h"
#include "ctl/forms/forms.h"
#include "ctl/paths.h"
#include "ctl/saving.h"
#include "protocol/instance.h"

/* Where a session or a trigger was first found. */
struct origin {
	const void *object;
	size_t folder;
	uint32_t line;
	char path[];
};

struct search {
	const struct load_options *options;
	struct request *request;
	struct form_reader reader;
	struct table sessions, triggers; /* of struct origin, by name */
	size_t folder;			 /* how many were searched before this one */
};

/* Takes over an object, which begins with its name, unless this fails. */
static int keep(struct search *search, struct table *origins, struct list *list, void *object,
		const struct element *element)
{
	const char *path = search->reader.path;
	struct origin *origin = malloc(sizeof(*origin) + strlen(path) + 1);
	struct error *err = search->reader.err;

	if (!origin || list_reserve(list, err) ||
	    table_add(origins, text_bytes(*(char **)object), origin, err)) {
		free(origin);
		return error_no_memory(err);
	}
	*origin = (struct origin){ object, search->folder, element->line };
	memcpy(origin->path, path, strlen(path) + 1);
	return list_append(list, object, err);
}

/* Returns whether the session was one to take, or -1. */
static int take_session(struct search *search, struct element *element)
{
	const struct element *name = element_find(element, "name");
	const char *wanted = search->options->session;
	const struct origin *first =
		name ? table_find(&search->sessions, text_bytes(name->text)) : NULL;
	struct session *session;

	/* A user's session hides the system's of that name. */
	if ((name && wanted && strcmp(name->text, wanted) != 0) ||
	    (first && first->folder != search->folder))
		return 0;
	if (first)
		return form_fail(&search->reader, element, EBADMSG,
				 "session `%s` is already at %s:%u", name->text, first->path,
				 first->line);
	session = form_read_new(&search->reader, element, &session_form);
	if (session &&
	    !keep(search, &search->sessions, &search->request->sessions, session, element))
		return 1;
	session_free(session);
	return -1;
}

/* Files that were saved together each have every trigger. */
static int take_trigger(struct search *search, struct element *element)
{
	const struct origin *first;
	struct trigger *trigger;
	int result = 0;

	if (strcmp(element->name, "trigger") != 0)
		return form_fail(&search->reader, element, EBADMSG, "expecting a <trigger>");
	if (trigger_read(&search->reader, element, &trigger))
		return -1;
	if (!trigger)
		return 0;
	first = table_find(&search->triggers, text_bytes(trigger->name));
	if (!first) {
		result = keep(search, &search->triggers, &search->request->triggers, trigger,
			      element);
		if (!result)
			return 0;
	} else if (!schema_equal(&trigger_schema, first->object, trigger)) {
		result = form_fail(&search->reader, element, EBADMSG,
				   "trigger `%s` is not the same as at %s:%u", trigger->name,
				   first->path, first->line);
	}
	trigger_free(trigger);
	return result;
}

static int take_document(struct search *search, struct element *root)
{
	struct element *triggers = element_find(root, "triggers");
	bool has_taken = false;

	if (strcmp(root->name, "sessions") != 0 || !element_find(root, "session"))
		return form_fail(&search->reader, root, EBADMSG,
				 "this is not a saved session: expecting <sessions>, "
				 "with a <session> in it");
	element_for_each(child, root)
	{
		int result = 0;

		if (!strcmp(child->name, "session"))
			result = take_session(search, child);
		else if (child != triggers)
			result = form_fail(&search->reader, child, EBADMSG,
					   "<sessions> holds only <session> and one <triggers>, "
					   "not this <%.64s>",
					   child->name);
		if (result < 0)
			return -1;
		has_taken |= result;
	}
	if (has_taken && triggers && !search->options->skips_triggers)
		element_for_each(child, triggers) if (take_trigger(search, child)) return -1;
	return 0;
}

static int take_file(struct search *search, const char *path)
{
	struct arena arena = { 0 };
	struct element *root = element_parse(path, &arena, search->reader.err);
	int result;

	search->reader.path = path;
	result = root ? take_document(search, root) : -1;
	arena_release(&arena);
	return result;
}

static int has_suffix(const struct dirent *entry)
{
	return glob_match("*" SAVED_SUFFIX, entry->d_name);
}

int saved_list_files(const char *folder, struct list *paths, struct error *err)
{
	struct dirent **entries;
	int count = scandir(folder, &entries, has_suffix, versionsort), result = 0;

	if (count < 0)
		return error_errno(err, "cannot read %s", folder);
	for (int i = 0; i < count; i++) {
		const struct path path = path_join(folder, entries[i]->d_name);
		struct stat status;

		if (!result && !stat(path.text, &status) && S_ISREG(status.st_mode))
			result = schema_append_text(paths, path.text, err);
		free(entries[i]);
	}
	free(entries);
	return result;
}

static bool is_done(const struct search *search)
{
	return search->options->session && search->request->sessions.count;
}

/* The file that is named after the session comes first, so that no other need be right. */
static int take_folder(struct search *search, const char *folder)
{
	const char *wanted = search->options->session;
	struct list paths = { 0 };
	int result = saved_list_files(folder, &paths, search->reader.err);

	for (size_t i = 0; wanted && i < paths.count; i++) {
		char *path = paths.items[i];
		const char *name = basename(path);

		if (starts_with(name, wanted) && !strcmp(name + strlen(wanted), SAVED_SUFFIX)) {
			paths.items[i] = paths.items[0];
			paths.items[0] = path;
		}
	}
	for (size_t i = 0; !result && !is_done(search) && i < paths.count; i++)
		result = take_file(search, paths.items[i]);
	list_release(&paths, free);
	search->folder++;
	return result;
}

static int check_found(const struct search *search, const char *place)
{
	const char *wanted = search->options->session;

	if (!wanted || search->request->sessions.count)
		return 0;
	return error_set(search->reader.err, ENOENT, "no session named `%.255s` is saved in %s",
			 wanted, place);
}

/* A private instance has nothing to do with the machine's sessions. */
static int take_default_folders(struct search *search)
{
	const char *home = session_home(search->reader.err);
	struct path own;

	if (!home)
		return -1;
	own = path_join(home, SAVED_USER_FOLDER);
	if (!access(own.text, F_OK) && take_folder(search, own.text))
		return -1;
	if (!is_done(search) && !instance_private_home() && !access(SAVED_SYSTEM_FOLDER, R_OK) &&
	    take_folder(search, SAVED_SYSTEM_FOLDER))
		return -1;
	return check_found(search, own.text);
}

static int take_path(struct search *search, const char *given)
{
	const char *path = url_path(given, search->reader.err);
	struct stat status;

	if (!path)
		return -1;
	if (stat(path, &status))
		return error_errno(search->reader.err, "cannot read %s", path);
	if (S_ISDIR(status.st_mode) ? take_folder(search, path) : take_file(search, path))
		return -1;
	return check_found(search, path);
}

int saved_read(const struct load_options *options, struct request *request, struct list *warnings,
	       struct error *err)
{
	struct search search = { options,
				 request,
				 { NULL, warnings, options->new_output != NULL, err } };
	int result =
		options->path ? take_path(&search, options->path) : take_default_folders(&search);

	request->command = REQUEST_LOAD;
	request->overwrites = options->overwrites;
	table_release(&search.sessions, free);
	table_release(&search.triggers, free);
	return result;
}
