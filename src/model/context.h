/* The context fields that a channel records before each payload. */
#pragma once

#include "event/context.h"
#include "model/domain.h"
#include "model/schema.h"

struct channel_context {
	char *name; /* of the field: "vpid", "perf_thread_cycles"; in the kernel domain, its type */
	bool is_counter;
	struct perf_counter counter;
	char *events; /* a pattern, if only some events have it; else NULL */
};

extern const struct schema channel_context_schema;

/*
 * From a type as `add-context` spells it. Release the context with schema_release(). Which types
 * the kernel domain has is for the daemon to say.
 */
int channel_context_parse(enum trace_domain domain, const char *type,
			  struct channel_context *context, struct error *err);
/* Appends, as texts, the types of user space. */
int channel_context_list_types(struct list *types, struct error *err);
/* Checks all of a user-space channel's contexts together. */
int channel_contexts_validate(const struct list *contexts, struct error *err);
/* Whether adding `wanted` would add nothing. */
bool channel_contexts_cover(const struct list *contexts, const struct channel_context *wanted);
/* Whether it is a counter of the processor, which a machine may lack. */
bool channel_context_is_hardware(const struct channel_context *context);

/* What a record carries: the fields of its stream, then those of its event alone. */
struct context_layout {
	uint32_t count;
	uint8_t kinds[CONTEXT_MAX_FIELDS];
	struct perf_counter hardware[CONTEXT_MAX_HARDWARE];
	/* Each up to a NULL name. The names stay the contexts'. */
	struct sillage_field stream_fields[CONTEXT_MAX_FIELDS + 1];
	struct sillage_field event_fields[CONTEXT_MAX_FIELDS + 1];
};

/* For valid contexts. With no event's name, the layout has only what every event has. */
void context_layout_init(struct context_layout *layout, const struct list *contexts,
			 const char *event);
