/* Changes what was read as the caller asks, and hands it to the daemon. */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "ctl/client.h"
#include "ctl/exchange.h"
#include "ctl/paths.h"
#include "ctl/saving.h"
#include "model/validate.h"

/* Takes over `value`, which is NULL if memory ran out. */
static int replace(char **text, char *value, struct error *err)
{
	if (!value)
		return error_no_memory(err);
	free(*text);
	*text = value;
	return 0;
}

static int retarget(char **target, const struct load_options *options, struct error *err)
{
	if (!*target || strcmp(*target, options->session) != 0)
		return 0;
	return replace(target, strdup(options->new_name), err);
}

static int rename_session(struct request *request, const struct load_options *options,
			  struct error *err)
{
	struct session *session = request->sessions.items[0];
	struct trigger *trigger;
	struct action *action;

	list_for_each(trigger, &request->triggers) {
		if (retarget(&trigger->condition.session, options, err))
			return -1;
		list_for_each(action, &trigger->actions)
			if (retarget(&action->session, options, err))
				return -1;
	}
	return retarget(&session->name, options, err);
}

/* Two sessions cannot write to one folder, so several each get their own in it. */
static int redirect(const struct list *sessions, const struct load_options *options,
		    struct error *err)
{
	char *folder = output_resolve(options->new_output, options->new_data_url, err);
	int result = folder ? 0 : -1;

	for (size_t i = 0; !result && i < sessions->count; i++) {
		struct session *session = sessions->items[i];
		struct snapshot_output *snapshots =
			session->snapshot_outputs.count ? session->snapshot_outputs.items[0] : NULL;

		/* Only a relay has viewers. */
		if (!is_relay_url(folder))
			session->live_timer_us = 0;
		result = replace(snapshots ? &snapshots->path : &session->output_path,
				 sessions->count > 1 && output_is_one_folder(folder)
					 ? text_format("%s/%s", folder, session->name)
					 : strdup(folder),
				 err);
	}
	free(folder);
	return result;
}

/* Likewise for a copy that is loaded beside its original. */
static int avoid_original(struct session *copy, const char *name, struct list *warnings,
			  struct error *err)
{
	struct session *original = ctl_get_session(name, err);
	bool clashes = original && output_is_one_folder(original->output_path) &&
		       copy->output_path && strcmp(original->name, copy->name) != 0 &&
		       !strcmp(original->output_path, copy->output_path);
	struct error warning;

	session_free(original);
	if (!clashes)
		return 0;
	if (replace(&copy->output_path, text_format("%s-%s", copy->output_path, copy->name), err))
		return -1;
	error_format(&warning, 0, "session `%s` has the saved output, so `%s` writes to %s", name,
		     copy->name, copy->output_path);
	return schema_append_text(warnings, warning.message, err);
}

static int prepare(const struct load_options *options, struct request *request,
		   struct list *warnings, struct error *err)
{
	if (options->new_name && !options->session)
		return error_set(err, EINVAL, "a new name needs the name of the session to load");
	if ((options->new_name && session_name_validate(options->new_name, err)) ||
	    saved_read(options, request, warnings, err) ||
	    (options->new_name && rename_session(request, options, err)))
		return -1;
	if (options->new_output)
		return redirect(&request->sessions, options, err);
	if (options->new_name)
		return avoid_original(request->sessions.items[0], options->session, warnings, err);
	return 0;
}

static int submit(const struct request *request, struct list *names, struct list *warnings,
		  struct error *err)
{
	const struct session *session;
	struct error ignored;
	struct reply reply;
	const char *text;

	list_for_each(session, &request->sessions)
		if (names && schema_append_text(names, session->name, err))
			return -1;
	if (ctl_exchange(request, &reply, err))
		return -1;
	list_for_each(text, &reply.warnings)
		schema_append_text(warnings, text, &ignored);
	schema_release(&reply_schema, &reply);
	return 0;
}

int ctl_load(const struct load_options *options, struct list *names, struct list *warnings,
	     struct error *err)
{
	struct request request = { 0 };
	struct list notes = { 0 };
	int result =
		prepare(options, &request, &notes, err) ? -1 : submit(&request, names, &notes, err);

	if (!result)
		ctl_take_list(warnings, &notes);
	list_release(&notes, free);
	schema_release(&request_schema, &request);
	return result;
}
