#include "daemon/tracer/kernel/contexts.h"

#include <stdlib.h>
#include <string.h>

#include "base/glob.h"
#include "ctf/write/metadata.h"
#include "model/validate.h"

/* With patterns, a type may be there several times. */
#define MOST_CONTEXTS 256

static int refuse(const char *name, struct error *err)
{
	static const char *const absent[] = { "perf*", "interruptible", "preemptible",
					      "need_reschedule", "migratable" };

	for (size_t i = 0; i < ARRAY_SIZE(absent); i++)
		if (glob_match(absent[i], name))
			return error_set(err, ENOTSUP,
					 "the context `%s` is not supported in the kernel domain",
					 name);
	return error_set(err, EINVAL,
			 "there is no kernel context `%s`\n"
			 "`sillage add-context --kernel --list` names those that there are.",
			 name);
}

int kernel_contexts_validate(const struct list *contexts, struct error *err)
{
	const struct channel_context *context;

	if (contexts->count > MOST_CONTEXTS)
		return error_set(err, E2BIG, "a kernel channel has at most %d contexts",
				 MOST_CONTEXTS);
	list_for_each(context, contexts) {
		if (text_validate("a context type", context->name, CLASS_MAX_NAME, err) ||
		    (context->events &&
		     text_validate("an event pattern", context->events, CLASS_MAX_NAME, err)))
			return -1;
		if (context->is_counter || kernel_context_find(context->name) < 0)
			return refuse(context->name, err);
	}
	return 0;
}

static void add_fields(struct kernel_layout *layout, const struct list *contexts, const char *event,
		       bool with_stacks, struct sillage_field *out)
{
	const struct channel_context *context;

	list_for_each(context, contexts) {
		const int number = kernel_context_find(context->name);
		const bool is_stack = kernel_context_fields(number)[1].name;

		if (!context->events != !event || (event && !glob_match(context->events, event)) ||
		    (is_stack && !with_stacks) || memchr(layout->contexts, number, layout->count))
			continue;
		layout->contexts[layout->count++] = (uint8_t)number;
		for (const struct sillage_field *field = kernel_context_fields(number);
		     field->name;)
			*out++ = *field++;
	}
	out->name = NULL;
}

void kernel_layout_init(struct kernel_layout *layout, const struct list *contexts,
			const char *event)
{
	layout->count = 0;
	layout->event_fields[0].name = layout->payload_fields[0].name = NULL;
	add_fields(layout, contexts, NULL, true, layout->stream_fields);
	if (!event)
		return;
	add_fields(layout, contexts, event, false, layout->event_fields);
	add_fields(layout, contexts, event, true, layout->payload_fields);
}

static size_t count_fields(const struct sillage_field *fields)
{
	size_t count = 0;

	while (fields[count].name)
		count++;
	return count;
}

struct sillage_class *kernel_layout_class(const struct kernel_layout *layout,
					  const struct sillage_class *class, struct error *err)
{
	const size_t added = count_fields(layout->payload_fields),
		     own = count_fields(class->fields);
	struct sillage_field *fields;
	struct sillage_class *declared =
		calloc(1, sizeof(*declared) + (added + own + 1) * sizeof(*fields));

	if (!declared) {
		error_no_memory(err);
		return NULL;
	}
	fields = memcpy(declared + 1, layout->payload_fields, added * sizeof(*fields));
	memcpy(fields + added, class->fields, own * sizeof(*fields));
	*declared = (struct sillage_class){ .name = class->name,
					    .fields = fields,
					    .level = METADATA_NO_LEVEL };
	return declared;
}
