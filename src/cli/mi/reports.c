#include "cli/mi/reports.h"

#include <stdlib.h>

#include "cli/report.h"
#include "cli/session/options.h"
#include "ctl/client.h"
#include "ctl/forms/forms.h"
#include "event/level.h"

/* These accept the lack of a document, so that the others need not look. */

static void begin(const char *name, enum markup_shape shape)
{
	if (mi_output)
		markup_open(mi_output, name, shape);
}

static void end(size_t levels)
{
	if (mi_output)
		markup_close_to(mi_output, mi_output->depth - levels);
}

/* A NULL text is left out. */
static void put_text(const char *name, const char *text)
{
	if (mi_output && text)
		markup_text(mi_output, name, text);
}

static void put_number(const char *name, uint64_t value)
{
	if (mi_output)
		markup_unsigned(mi_output, name, value);
}

static void put_bool(const char *name, bool value)
{
	if (mi_output)
		markup_bool(mi_output, name, value);
}

/* With a NULL name, the rows go into what is open. */
static void put(const char *name, const struct form *form, const void *object, enum form_view view)
{
	if (mi_output)
		form_write(&(struct form_writer){ mi_output, view }, name, form, object);
}

static void put_done(const char *name, const struct form *form, const void *object)
{
	begin(name, MARKUP_RECORD);
	put(NULL, form, object, VIEW_BRIEF);
	put_bool("success", true);
	end(1);
}

/* Scripts read the numbers to learn which commands they may use, so those are LTTng's. */
void mi_version(void)
{
	begin("version", MARKUP_RECORD);
	put_text("string", "2.16.0");
	put_number("major", 2);
	put_number("minor", 16);
	put_text("commit", "");
	put_number("patchLevel", 0);
	put_text("name", "Sillage " SILLAGE_VERSION);
	put_text("description", "A Linux tracer with the commands of LTTng 2.16");
	put_text("url", "");
	put_text("license", "MIT");
	end(1);
}

void mi_session(const struct session *session, enum form_view view)
{
	put("session", &session_form, session, view);
}

/* What a command has done is done, even if another client has removed the session since. */
static struct session *look_again(const char *name)
{
	struct error err;
	struct session *session = mi_output ? ctl_get_session(name, &err) : NULL;

	if (mi_output && !session)
		report_warning("%s", err.message);
	return session;
}

void mi_session_named(const char *name)
{
	struct session *session = look_again(name);

	if (session)
		mi_session(session, VIEW_BRIEF);
	session_free(session);
}

void mi_session_state(const char *name, const bool *active)
{
	begin("session", MARKUP_RECORD);
	put_text("name", name);
	if (active)
		put_bool("enabled", *active);
	end(1);
}

void mi_sessions(const struct list *sessions, enum form_view view)
{
	const struct session *session;

	begin("sessions", MARKUP_LIST);
	list_for_each(session, sessions)
		mi_session(session, view);
	end(1);
}

void mi_begin_applications(void)
{
	/* The kernel's tracepoints leave the list open. */
	if (mi_output && mi_output->shapes[mi_output->depth - 1] != MARKUP_LIST)
		begin("domains", MARKUP_LIST);
	begin("domain", MARKUP_RECORD);
	put_text("type", "UST");
	put_text("buffer_type", "PER_PID");
	begin("pids", MARKUP_LIST);
}

static const char *field_type(const struct field_info *field)
{
	if (field->shape == SILLAGE_SHAPE_STRING || field->type == SILLAGE_TYPE_TEXT)
		return "STRING";
	if (field->shape != SILLAGE_SHAPE_SCALAR)
		return "OTHER";
	if (field->type == SILLAGE_TYPE_FLOAT)
		return "FLOAT";
	return field->is_enumeration ? "ENUM" : "INTEGER";
}

static void put_event(const struct event_info *event, enum rule_kind kind)
{
	const struct field_info *field;

	begin("event", MARKUP_RECORD);
	put_text("name", event->name);
	put_text("type", kind == RULE_SYSCALL ? "SYSCALL" : "TRACEPOINT");
	if (kind == RULE_USER_TRACEPOINT)
		put_text("loglevel", level_name(event->level));
	if (event->fields.count)
		begin("event_fields", MARKUP_LIST);
	list_for_each(field, &event->fields) {
		begin("event_field", MARKUP_RECORD);
		put_text("name", field->name);
		put_text("type", field_type(field));
		put_number("nowrite", !!(field->flags & SILLAGE_FIELD_NO_WRITE));
		end(1);
	}
	end(event->fields.count ? 2 : 1);
}

void mi_application(const struct application *application, const struct list *events)
{
	const struct event_info *event;

	begin("pid", MARKUP_RECORD);
	put_number("id", (uint64_t)application->pid);
	put_text("name", application->command);
	begin("events", MARKUP_LIST);
	list_for_each(event, events)
		put_event(event, RULE_USER_TRACEPOINT);
	end(2);
}

/* As in LTTng, system calls are not in a domain. */
void mi_kernel_events(const struct list *events, bool are_syscalls)
{
	const struct event_info *event;

	if (!are_syscalls) {
		begin("domains", MARKUP_LIST);
		begin("domain", MARKUP_RECORD);
		put_text("type", "KERNEL");
		put_text("buffer_type", "GLOBAL");
	}
	begin("events", MARKUP_LIST);
	list_for_each(event, events)
		put_event(event, are_syscalls ? RULE_SYSCALL : RULE_KERNEL_TRACEPOINT);
	end(are_syscalls ? 1 : 2);
}

void mi_enabled_channels(const char *session_name, enum trace_domain domain,
			 const struct list *names)
{
	struct session *session = look_again(session_name);
	const char *name;

	list_for_each(name, names) {
		const struct channel *channel =
			session ? session_find_channel(session, domain, name) : NULL;

		if (channel)
			put_done("channel", &channel_form, channel);
	}
	session_free(session);
}

static void put_disabled(const char *element, const struct list *names)
{
	const char *name;

	list_for_each(name, names) {
		begin(element, MARKUP_RECORD);
		put_text("name", name);
		put_bool("enabled", false);
		put_bool("success", true);
		end(1);
	}
}

void mi_disabled_channels(const struct list *names)
{
	put_disabled("channel", names);
}

void mi_enabled_rules(const struct list *rules)
{
	const struct event_rule *rule;

	list_for_each(rule, rules)
		put_done("event", &event_rule_form, rule);
}

void mi_disabled_rules(const char *channel, const struct list *patterns)
{
	const struct list all = { &(void *){ (void *)"*" }, 1 };

	begin("channel", MARKUP_RECORD);
	put_text("name", channel);
	begin("events", MARKUP_LIST);
	put_disabled("event", patterns->count ? patterns : &all);
	end(2);
}

static void put_context(enum trace_domain domain, const char *type, bool was_added)
{
	struct channel_context context = { 0 };
	struct error ignored;

	if (!channel_context_parse(domain, type, &context, &ignored)) {
		begin("context", MARKUP_RECORD);
		put(NULL, &channel_context_form, &context, VIEW_BRIEF);
		put_text("symbol", type);
		if (was_added)
			put_bool("success", true);
		end(1);
	}
	schema_release(&channel_context_schema, &context);
}

void mi_contexts(enum trace_domain domain, const char *types, bool were_added)
{
	struct list names = { 0 };
	const char *type;

	if (mi_output && !names_split(types, &names, &mi_output->failure))
		list_for_each(type, &names)
			put_context(domain, type, were_added);
	list_release(&names, free);
}

void mi_trackers(const struct list *trackers)
{
	if (mi_output)
		trackers_write_changes(&(struct form_writer){ mi_output, VIEW_BRIEF }, trackers);
}

void mi_trigger(const struct trigger *trigger, enum form_view view)
{
	put("trigger", &trigger_form, trigger, view);
}

static void put_location(const char *archive)
{
	struct relay_url url;
	struct error ignored;

	if (!is_relay_url(archive) || relay_url_parse(archive, NULL, &url, &ignored)) {
		begin("local", MARKUP_RECORD);
		put_text("absolute_path", archive);
	} else {
		begin("relay", MARKUP_RECORD);
		put_text("host", url.host);
		put_number("control_port", url.control_port);
		put_number("data_port", url.data_port);
		put_text("protocol", "TCP");
		put_text("relative_path", url.path);
	}
	end(1);
}

void mi_rotation(const struct session *session)
{
	begin("rotation", MARKUP_RECORD);
	put_text("session_name", session->name);
	put_text("state", "COMPLETED");
	begin("location", MARKUP_RECORD);
	put_location(session->last_archive.path);
	end(2);
}

void mi_rotation_schedules(const char *session, struct rotation_schedules schedules)
{
	const struct rotation_schedules each[] = { { .period_us = schedules.period_us },
						   { .size = schedules.size } };

	begin("rotation_schedule_results", MARKUP_RECORD);
	put_text("session_name", session);
	begin("rotation_schedule_result", MARKUP_RUN);
	for (size_t i = 0; i < ARRAY_SIZE(each); i++) {
		if (!each[i].period_us && !each[i].size)
			continue;
		begin("rotation_schedule_result", MARKUP_RECORD);
		put("rotation_schedule", &rotation_schedules_form, &each[i], VIEW_BRIEF);
		put_bool("success", true);
		end(1);
	}
	end(2);
}

void mi_regenerate(const char *target)
{
	begin("regenerate_action", MARKUP_RECORD);
	put_text("name", target);
	end(1);
}

void mi_snapshot_action(const char *action)
{
	begin("snapshot_action", MARKUP_RECORD);
	put_text("name", action);
	begin("output", MARKUP_RECORD);
}

void mi_snapshot(const char *session, const struct snapshot_output *output, bool with_size)
{
	begin("snapshot", MARKUP_RECORD);
	if (output->id)
		put_number("id", output->id);
	put_text("name", output->name);
	put_text("ctrl_url", output->path ? output_control_url(output->path).text : NULL);
	if (is_relay_url(output->path))
		put_text("data_url", output_data_url(output->path).text);
	put_text("session_name", session);
	if (with_size)
		put_number("max_size", output->max_size);
	end(1);
}

void mi_snapshot_outputs(const struct session *session)
{
	const struct snapshot_output *output;

	begin("session", MARKUP_RECORD);
	put_text("name", session->name);
	begin("snapshots", MARKUP_LIST);
	list_for_each(output, &session->snapshot_outputs)
		put("snapshot", &snapshot_output_form, output, VIEW_FULL);
	end(2);
}

/* LTTng's schema asks for a path, which LTTng itself leaves out when there is none. */
static void begin_transfer(const char *name, const char *session, const char *path)
{
	begin(name, MARKUP_RECORD);
	mi_session_state(session ? session : "*", NULL);
	put_text("path", path ? path : "");
}

void mi_save(const struct save_options *options)
{
	begin_transfer("save", options->session, options->folder);
	end(1);
}

void mi_load(const struct load_options *options)
{
	begin_transfer("load", options->session, options->path);
	begin("overrides", MARKUP_RECORD);
	put_text("name", options->new_name);
	put_text("url", options->new_output);
	end(2);
}
