#include "cli/trigger/announce.h"

#include <inttypes.h>
#include <math.h>
#include <time.h>

#include "analysis/render.h"

static void put_text(struct announcer *announcer, const char *text)
{
	json_write_string(&announcer->json, &announcer->raw, text_bytes(text ? text : ""));
}

/* Begins a member of a JSON object, or a `name = value` pair. */
static void put_name(struct announcer *announcer, const char *name, bool is_first)
{
	if (announcer->is_json) {
		buffer_puts(&announcer->raw, is_first ? "" : ",");
		put_text(announcer, name);
		buffer_puts(&announcer->raw, ":");
	} else {
		buffer_printf(&announcer->raw, "%s %s = ", is_first ? "" : ",", name);
	}
}

static void put_integer(struct buffer *out, uint64_t integer, bool is_signed)
{
	if (is_signed)
		render_signed(out, (int64_t)integer);
	else
		render_unsigned(out, integer);
}

static void put_enumeration(struct announcer *announcer, const struct captured_value *value)
{
	struct buffer *out = &announcer->raw, labels = { 0 };
	const char *label;

	list_for_each(label, &value->labels)
		buffer_printf(&labels, "%s%s", labels.size ? "|" : "", label);
	buffer_puts(out, announcer->is_json ? "{\"value\":" : "");
	put_integer(out, value->integer, value->kind == CAPTURED_SIGNED);
	if (announcer->is_json) {
		put_name(announcer, "label", false);
		if (labels.size)
			put_text(announcer, labels.data);
		buffer_puts(out, labels.size ? "}" : "null}");
	} else if (labels.size) {
		buffer_printf(out, " (%s)", labels.data);
	}
	out->failed |= labels.failed;
	buffer_release(&labels);
}

static void put_array(struct announcer *announcer, const struct captured_value *value)
{
	struct bytes rest = buffer_bytes(&value->data);
	const char *separator = "";

	buffer_puts(&announcer->raw, "[");
	for (const uint64_t *element; (element = bytes_take(&rest, sizeof(*element)));) {
		buffer_puts(&announcer->raw, separator);
		put_integer(&announcer->raw, *element, value->kind == CAPTURED_SIGNED_ARRAY);
		separator = announcer->is_json ? "," : ", ";
	}
	buffer_puts(&announcer->raw, "]");
}

/* In JSON, values are as `sillage export` writes them. */
static void put_value(struct announcer *announcer, const struct captured_value *value)
{
	const bool is_json = announcer->is_json;
	struct buffer *out = &announcer->raw;

	switch (value->kind) {
	case CAPTURED_UNAVAILABLE:
		buffer_puts(out, is_json ? "null" : "unavailable");
		break;
	case CAPTURED_UNSIGNED:
	case CAPTURED_SIGNED:
		if (value->is_enumeration)
			put_enumeration(announcer, value);
		else
			put_integer(out, value->integer, value->kind == CAPTURED_SIGNED);
		break;
	case CAPTURED_REAL:
		buffer_printf(out, is_json && !isfinite(value->real) ? "\"%s\"" : "%s",
			      format_real(value->real, 64).text);
		break;
	case CAPTURED_TEXT:
		put_text(announcer, value->text);
		break;
	case CAPTURED_BLOB:
		buffer_puts(out, is_json ? "\"" : "<");
		render_hex(out, buffer_bytes(&value->data));
		buffer_puts(out, is_json ? "\"" : ">");
		break;
	case CAPTURED_UNSIGNED_ARRAY:
	case CAPTURED_SIGNED_ARRAY:
		put_array(announcer, value);
		break;
	}
}

static void put_event(struct announcer *announcer, const struct notification *notification)
{
	const struct list *names = &notification->trigger->condition.captures;
	const struct evaluation *evaluation = &notification->evaluation;
	const size_t count = MIN(names->count, evaluation->captures.count);

	put_name(announcer, "event", !announcer->is_json);
	put_text(announcer, evaluation->event_name);
	buffer_puts(&announcer->raw, announcer->is_json ? ",\"captures\":{" : "");
	for (size_t i = 0; i < count; i++) {
		put_name(announcer, names->items[i], announcer->is_json && !i);
		put_value(announcer, evaluation->captures.items[i]);
	}
	buffer_puts(&announcer->raw, announcer->is_json ? "}" : "");
}

static void put_session(struct announcer *announcer, const struct notification *notification)
{
	const struct condition *condition = &notification->trigger->condition;
	const struct evaluation *evaluation = &notification->evaluation;
	const bool is_size = condition->kind == CONDITION_CONSUMED_SIZE;
	const struct {
		const char *name;
		bool is_there;
		const char *text;
		uint64_t number;
	} members[] = {
		{ "session", true, condition->session },
		{ "channel", condition->channel, condition->channel },
		{ "buffer_use", condition->channel, NULL, evaluation->buffer_use },
		{ "buffer_size", condition->channel, NULL, evaluation->buffer_size },
		{ "consumed_size", is_size, NULL, evaluation->consumed_size },
		{ "rotation_id", !is_size && !condition->channel, NULL, evaluation->rotation_id },
		{ "archive", evaluation->archive_path, evaluation->archive_path },
	};

	for (size_t i = 0; i < ARRAY_SIZE(members); i++) {
		if (!members[i].is_there)
			continue;
		put_name(announcer, members[i].name, !announcer->is_json && !i);
		if (members[i].text)
			put_text(announcer, members[i].text);
		else
			render_unsigned(&announcer->raw, members[i].number);
	}
}

static void put_heading(struct announcer *announcer, const struct trigger *trigger,
			uint64_t received_ns)
{
	const time_t seconds = (time_t)(received_ns / NS_PER_S);
	char clock[16];

	if (announcer->is_json) {
		buffer_printf(&announcer->raw, "{\"received_ns\":%" PRIu64, received_ns);
		put_name(announcer, "trigger", false);
		put_text(announcer, trigger->name);
		put_name(announcer, "condition", false);
		put_text(announcer, condition_names[trigger->condition.kind]);
		return;
	}
	strftime(clock, sizeof(clock), "%H:%M:%S", localtime_r(&seconds, &(struct tm){ 0 }));
	buffer_printf(&announcer->raw, "[%s.%03u] %s:", clock,
		      (unsigned int)(received_ns % NS_PER_S / NS_PER_MS), trigger->name);
}

void announce(struct announcer *announcer, const struct notification *notification,
	      uint64_t received_ns)
{
	buffer_truncate(&announcer->raw, 0);
	put_heading(announcer, notification->trigger, received_ns);
	if (notification->trigger->condition.rule)
		put_event(announcer, notification);
	else
		put_session(announcer, notification);
	buffer_puts(&announcer->raw, announcer->is_json ? "}" : "");

	/* Its escapes are JSON's, so this changes no value. */
	buffer_truncate(&announcer->line, 0);
	render_printable(&announcer->line, buffer_bytes(&announcer->raw), "");
	announcer->line.failed |= announcer->raw.failed;
}

void announcer_release(struct announcer *announcer)
{
	json_writer_release(&announcer->json);
	buffer_release(&announcer->line);
	buffer_release(&announcer->raw);
}
