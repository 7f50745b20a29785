/* JSON Lines: one object for each event. */

#include "analysis/export/format.h"
#include "analysis/export/json.h"
#include "analysis/render.h"

struct jsonl {
	struct buffer *out;
	struct json_writer writer;
};

struct jsonl_plan {
	struct buffer heading; /* what is between the time and the first field */
	struct json_layout layout;
};

static int jsonl_begin(void *state, const struct export_options *options UNUSED,
		       struct outlet *outlet, struct error *err UNUSED)
{
	struct jsonl *jsonl = state;

	jsonl->out = &outlet->text;
	return 0;
}

static int jsonl_plan(void *state, const struct export_item *item, struct error *err)
{
	static const char *const reserved[] = { NULL };
	struct jsonl *jsonl = state;
	struct jsonl_plan *plan = item->plan;

	buffer_puts(&plan->heading, ",\"event\":");
	json_write_string(&jsonl->writer, &plan->heading, text_bytes(item->event->class->name));
	buffer_puts(&plan->heading, ",\"origin\":");
	json_write_string(&jsonl->writer, &plan->heading, text_bytes(item->origin));
	buffer_puts(&plan->heading, ",\"fields\":{");
	if (buffer_check(&plan->heading, err))
		return -1;
	return json_layout_init(&plan->layout, item->event->class, reserved, err);
}

static int jsonl_write(void *state, const struct export_item *item, struct error *err UNUSED)
{
	struct jsonl *jsonl = state;
	const struct jsonl_plan *plan = item->plan;
	struct buffer *out = jsonl->out;

	buffer_puts(out, "{\"time_ns\":");
	if (event_has_time(item->event))
		render_signed(out, item->event->time);
	else
		buffer_puts(out, "null");
	buffer_append(out, plan->heading.data, plan->heading.size);
	json_write_members(&jsonl->writer, out, &plan->layout.payload, item->event);
	buffer_puts(out, "},\"context\":{");
	json_write_members(&jsonl->writer, out, &plan->layout.context, item->event);
	buffer_puts(out, "}}\n");
	return 0;
}

static void jsonl_release_plan(void *opaque)
{
	struct jsonl_plan *plan = opaque;

	buffer_release(&plan->heading);
	json_layout_release(&plan->layout);
}

static void jsonl_release(void *state)
{
	struct jsonl *jsonl = state;

	json_writer_release(&jsonl->writer);
}

const struct export_format jsonl_format = {
	.name = "jsonl",
	.target = EXPORT_TO_TEXT,
	.state_size = sizeof(struct jsonl),
	.plan_size = sizeof(struct jsonl_plan),
	.begin = jsonl_begin,
	.plan = jsonl_plan,
	.write = jsonl_write,
	.release_plan = jsonl_release_plan,
	.release = jsonl_release,
};
