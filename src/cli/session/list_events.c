#include <string.h>

#include "cli/mi/reports.h"
#include "cli/report.h"
#include "cli/session/listing.h"
#include "event/level.h"

static const char *type_name(const struct field_info *field)
{
	if (field->shape == SILLAGE_SHAPE_STRING || field->type == SILLAGE_TYPE_TEXT)
		return "String";
	if (field->type == SILLAGE_TYPE_BLOB)
		return "BLOB";
	if (field->shape != SILLAGE_SHAPE_SCALAR)
		return field->shape == SILLAGE_SHAPE_ARRAY ? "Array" : "Sequence";
	if (field->type == SILLAGE_TYPE_FLOAT)
		return "Floating point number";
	return field->is_enumeration ? "Enumeration" : "Integer";
}

static void list_fields(struct tree *tree, struct list *fields)
{
	const struct field_info *field;
	size_t widest = 0;

	listing_sort(fields);
	list_for_each(field, fields)
		widest = MAX(widest, strlen(field->name));
	buffer_puts(&tree->text, "Fields:");
	tree_open(tree, GLYPH_ITEM);
	list_for_each(field, fields) {
		buffer_printf(&tree->text, "`%s`:%*s %s%s", field->name,
			      (int)(widest - strlen(field->name)), "", type_name(field),
			      field->flags & SILLAGE_FIELD_NO_WRITE ? " (no write)" : "");
		tree_leaf(tree, GLYPH_LINE);
	}
	tree_close(tree);
}

/* Its title is the tree's text. */
static void end_event(struct tree *tree, struct event_info *event)
{
	if (!event->fields.count) {
		tree_leaf(tree, GLYPH_ITEM);
		return;
	}
	tree_open(tree, GLYPH_ITEM);
	list_fields(tree, &event->fields);
	tree_close(tree);
}

static void list_event(struct tree *tree, struct event_info *event)
{
	buffer_printf(&tree->text, "`%s` %s Log level: %s (%d)", event->name,
		      tree_glyph(tree, GLYPH_DASH), level_name(event->level), event->level);
	end_event(tree, event);
}

void list_kernel_events(struct tree *tree, struct list *events, bool are_calls)
{
	struct event_info *event;

	listing_sort(events);
	buffer_printf(&tree->text, "Linux kernel %s:", are_calls ? "system calls" : "tracepoints");
	tree_open(tree, GLYPH_ITEM);
	list_for_each(event, events) {
		buffer_printf(&tree->text, "`%s`", event->name);
		if (event->is_32_bit)
			tree_tag(tree, "32-bit");
		if (event->is_64_bit)
			tree_tag(tree, "64-bit");
		end_event(tree, event);
	}
	tree_close(tree);
}

/* One event may be defined at several sites, or in several libraries. */
static void drop_repeats(struct list *sorted)
{
	struct event_info *event;
	size_t kept = 0;

	list_for_each(event, sorted)
		if (!kept || !schema_equal(&event_info_schema, sorted->items[kept - 1], event))
			sorted->items[kept++] = event;
	sorted->count = kept;
}

/* Lends `events` those of all the application's providers. */
static int gather_events(const struct application *application, const struct list *providers,
			 struct list *events, struct error *err)
{
	struct event_info *event;
	const char *id;

	list_for_each(id, &application->provider_ids) {
		const struct provider_info *provider = listing_search(providers, id);

		if (!provider)
			return error_set(err, EPROTO, "the daemon did not describe `%s`", id);
		if (provider->fault)
			report_warning("some events of process %d cannot be listed: %s",
				       application->pid, provider->fault);
		list_for_each(event, &provider->events)
			if (list_append(events, event, err))
				return -1;
	}
	listing_sort(events);
	drop_repeats(events);
	return 0;
}

static void list_application(struct tree *tree, const struct application *application,
			     const struct list *events)
{
	struct event_info *event;

	buffer_printf(&tree->text, "Process %d: `%s`", application->pid, application->command);
	tree_open(tree, GLYPH_ITEM);
	list_for_each(event, events)
		list_event(tree, event);
	tree_close(tree);
}

/* Without a tree, for `--mi`. */
static int list_applications(struct tree *tree, struct inventory *inventory, struct error *err)
{
	int result = 0;

	listing_sort(&inventory->providers);
	for (size_t i = 0; !result && i < inventory->applications.count; i++) {
		const struct application *application = inventory->applications.items[i];
		struct list events = { 0 };

		result = gather_events(application, &inventory->providers, &events, err);
		if (!result && tree)
			list_application(tree, application, &events);
		else if (!result)
			mi_application(application, &events);
		list_release(&events, NULL);
	}
	return result;
}

int list_events(struct tree *tree, struct inventory *inventory, struct error *err)
{
	int result;

	buffer_puts(&tree->text, "User space tracepoints:");
	tree_open(tree, GLYPH_ITEM);
	result = list_applications(tree, inventory, err);
	tree_close(tree);
	return result;
}

int list_events_for_programs(struct inventory *inventory, struct error *err)
{
	mi_begin_applications();
	return list_applications(NULL, inventory, err);
}
