/* Which processes a session listens to, and what it records of them. */
#include "cli/session/listing.h"

static const char *const titles[] = {
	[TRACKED_VPID] = "Virtual PID", [TRACKED_VUID] = "Virtual UID",
	[TRACKED_VGID] = "Virtual GID", [TRACKED_PID] = "PID",
	[TRACKED_UID] = "UID",		[TRACKED_GID] = "GID",
};

static void describe(const struct process_tracker *tracker, struct buffer *out)
{
	if (!tracker || !tracker->values.count) {
		buffer_puts(out, tracker ? "Allow none" : "Allow all");
		return;
	}
	for (size_t i = 0; i < tracker->values.count; i++) {
		const struct tracked_value *value = tracker->values.items[i];

		buffer_puts(out, i ? ", " : "Allow only ");
		if (value->name)
			buffer_printf(out, "`%s`", value->name);
		else
			buffer_printf(out, "%u", value->id);
	}
}

void list_trackers(struct tree *tree, enum trace_domain domain, const struct list *trackers)
{
	const size_t count =
		domain == DOMAIN_KERNEL ? TRACKED_ATTRIBUTE_COUNT : TRACKED_USER_SPACE_COUNT;
	const struct process_tracker *tracker;
	size_t closed = 0;

	list_for_each(tracker, trackers)
		closed += !tracker->values.count;
	if (!trackers->count || closed == count) {
		const struct property filter = { "Process filter",
						 closed ? "Allow none" : "Allow all" };

		tree_properties(tree, &filter, 1);
		return;
	}
	buffer_puts(&tree->text, "Process filter:");
	tree_open(tree, GLYPH_ITEM);
	for (enum tracked_attribute i = 0; i < count; i++) {
		buffer_printf(&tree->text, "%s: ", titles[i]);
		describe(trackers_find(trackers, i), &tree->text);
		tree_leaf(tree, GLYPH_ITEM);
	}
	tree_close(tree);
}

void list_contexts(struct tree *tree, const struct list *contexts)
{
	for (size_t i = 0; i < contexts->count; i++) {
		const struct channel_context *context = contexts->items[i];

		buffer_printf(&tree->text, "%s`%s`", i ? ", " : "Contexts: ", context->name);
		if (context->events)
			buffer_printf(&tree->text, " (for `%s`)", context->events);
	}
	if (contexts->count)
		tree_leaf(tree, GLYPH_ITEM);
}
