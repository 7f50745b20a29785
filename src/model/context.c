#include "model/context.h"

#include <ctype.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <string.h>

#include "base/glob.h"
#include "base/text.h"
#include "model/validate.h"

#define PERF_PREFIX "perf:thread:"
#define RAW_PREFIX PERF_PREFIX "raw:r"

static const struct schema_field perf_counter_fields[] = {
	SCHEMA_FIELD(perf_counter, type, SCHEMA_NUMBER),
	SCHEMA_FIELD(perf_counter, config, SCHEMA_NUMBER),
};
static const struct schema perf_counter_schema = SCHEMA(perf_counter);

static const struct schema_field channel_context_fields[] = {
	SCHEMA_FIELD(channel_context, name, SCHEMA_TEXT, .is_required = true),
	SCHEMA_FIELD(channel_context, is_counter, SCHEMA_BOOL),
	SCHEMA_FIELD(channel_context, counter, SCHEMA_INLINE, &perf_counter_schema),
	SCHEMA_FIELD(channel_context, events, SCHEMA_TEXT),
};
const struct schema channel_context_schema = SCHEMA(channel_context);

/* clang-format off */
#define HARDWARE(name, config) { PERF_PREFIX name, { PERF_TYPE_HARDWARE, PERF_COUNT_HW_##config } }
#define SOFTWARE(name, config, kind) \
	{ PERF_PREFIX name, { PERF_TYPE_SOFTWARE, PERF_COUNT_SW_##config }, CONTEXT_##kind }
#define CACHE_COUNTER(name, cache, operation, result) \
	{ PERF_PREFIX name, { PERF_TYPE_HW_CACHE, PERF_COUNT_HW_CACHE_##cache | \
		PERF_COUNT_HW_CACHE_OP_##operation << 8 | PERF_COUNT_HW_CACHE_RESULT_##result << 16 } }
#define CACHE_LOADS(name, cache) \
	CACHE_COUNTER(name "-loads", cache, READ, ACCESS), \
	CACHE_COUNTER(name "-load-misses", cache, READ, MISS)
#define CACHE(name, cache) \
	CACHE_LOADS(name, cache), \
	CACHE_COUNTER(name "-stores", cache, WRITE, ACCESS), \
	CACHE_COUNTER(name "-store-misses", cache, WRITE, MISS), \
	CACHE_COUNTER(name "-prefetches", cache, PREFETCH, ACCESS), \
	CACHE_COUNTER(name "-prefetch-misses", cache, PREFETCH, MISS)
/* clang-format on */

static const struct named_counter {
	const char *type;
	struct perf_counter counter;
	enum context_kind kind; /* of a software counter */
} counters[] = {
	HARDWARE("cpu-cycles", CPU_CYCLES),
	HARDWARE("cycles", CPU_CYCLES),
	HARDWARE("stalled-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("idle-cycles-frontend", STALLED_CYCLES_FRONTEND),
	HARDWARE("stalled-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("idle-cycles-backend", STALLED_CYCLES_BACKEND),
	HARDWARE("instructions", INSTRUCTIONS),
	HARDWARE("cache-references", CACHE_REFERENCES),
	HARDWARE("cache-misses", CACHE_MISSES),
	HARDWARE("branch-instructions", BRANCH_INSTRUCTIONS),
	HARDWARE("branches", BRANCH_INSTRUCTIONS),
	HARDWARE("branch-misses", BRANCH_MISSES),
	HARDWARE("bus-cycles", BUS_CYCLES),
	CACHE("L1-dcache", L1D),
	CACHE("L1-icache", L1I),
	CACHE("LLC", LL),
	CACHE("dTLB", DTLB),
	CACHE_LOADS("iTLB", ITLB),
	CACHE_LOADS("branch", BPU),
	SOFTWARE("cpu-clock", CPU_CLOCK, CPU_TIME),
	SOFTWARE("task-clock", TASK_CLOCK, CPU_TIME),
	SOFTWARE("page-fault", PAGE_FAULTS, FAULTS),
	SOFTWARE("faults", PAGE_FAULTS, FAULTS),
	SOFTWARE("major-faults", PAGE_FAULTS_MAJ, MAJOR_FAULTS),
	SOFTWARE("minor-faults", PAGE_FAULTS_MIN, MINOR_FAULTS),
	SOFTWARE("context-switches", CONTEXT_SWITCHES, SWITCHES),
	SOFTWARE("cs", CONTEXT_SWITCHES, SWITCHES),
};

/* LTTng's types that we lack, by the start of their names. */
static const struct {
	const char *start, *cause;
} absent_types[] = {
	{ PERF_PREFIX "cpu-migrations", "reading it would keep a descriptor open in the program" },
	{ PERF_PREFIX "migrations", "reading it would keep a descriptor open in the program" },
	{ PERF_PREFIX "alignment-faults",
	  "reading it would keep a descriptor open in the program" },
	{ PERF_PREFIX "emulation-faults",
	  "reading it would keep a descriptor open in the program" },
	{ "perf:cpu:", "it counts for a CPU; user space has `perf:thread:`" },
	{ "$app.", "it belongs to LTTng's Java agents" },
};

static bool parse_counter(const char *type, struct perf_counter *counter)
{
	const char *digits = starts_with(type, RAW_PREFIX) ? type + strlen(RAW_PREFIX) : "";
	size_t length = strspn(digits, "0123456789abcdefABCDEF");

	for (size_t i = 0; i < ARRAY_SIZE(counters); i++) {
		if (!strcmp(counters[i].type, type)) {
			*counter = counters[i].counter;
			return true;
		}
	}
	if (!length || length > 16 || digits[length] != ':' || !digits[length + 1])
		return false;
	*counter = (struct perf_counter){ PERF_TYPE_RAW, strtoull(digits, NULL, 16) };
	return true;
}

int channel_context_parse(enum trace_domain domain, const char *type,
			  struct channel_context *context, struct error *err)
{
	*context = (struct channel_context){ 0 };
	if (text_validate("a context type", type, CLASS_MAX_NAME, err))
		return -1;
	if (domain == DOMAIN_KERNEL)
		return (context->name = strdup(type)) ? 0 : error_no_memory(err);
	for (size_t i = 0; i < ARRAY_SIZE(absent_types); i++)
		if (starts_with(type, absent_types[i].start))
			return error_set(err, ENOTSUP, "the context `%s` is not supported: %s",
					 type, absent_types[i].cause);
	context->is_counter = parse_counter(type, &context->counter);
	if (!context->is_counter && context_find(type) < 0)
		return error_set(err, EINVAL,
				 "there is no user space context `%s`\n"
				 "`sillage add-context --list` names those that there are.",
				 type);
	context->name = strdup(type);
	for (char *at = context->name; at && *at; at++)
		if (*at == ':' || *at == '-')
			*at = '_';
	return context->name ? 0 : error_no_memory(err);
}

int channel_context_list_types(struct list *types, struct error *err)
{
	for (enum context_kind kind = 0; kind < CONTEXT_USAGE; kind++)
		if (schema_append_text(types, context_name(kind), err))
			return -1;
	for (size_t i = 0; i < ARRAY_SIZE(counters); i++)
		if (schema_append_text(types, counters[i].type, err))
			return -1;
	return 0;
}

bool channel_contexts_cover(const struct list *contexts, const struct channel_context *wanted)
{
	const struct channel_context *context;

	list_for_each(context, contexts)
		if (!strcmp(context->name, wanted->name) &&
		    (!context->events ||
		     (wanted->events && !strcmp(context->events, wanted->events))))
			return true;
	return false;
}

bool channel_context_is_hardware(const struct channel_context *context)
{
	return context->is_counter && context->counter.type != PERF_TYPE_SOFTWARE;
}

static bool is_same_counter(const struct perf_counter *left, const struct perf_counter *right)
{
	return left->type == right->type && left->config == right->config;
}

/* A hardware counter takes a place in `hardware`. Returns -1 if there is none, or no such kind. */
static int kind_of(const struct channel_context *context, struct perf_counter *hardware,
		   size_t *hardware_count)
{
	size_t i = 0;

	if (!context->is_counter)
		return context_find(context->name);
	if (!channel_context_is_hardware(context)) {
		for (; i < ARRAY_SIZE(counters); i++)
			if (is_same_counter(&counters[i].counter, &context->counter))
				return (int)counters[i].kind;
		return -1;
	}
	while (i < *hardware_count && !is_same_counter(&hardware[i], &context->counter))
		i++;
	if (i == CONTEXT_MAX_HARDWARE)
		return -1;
	hardware[i] = context->counter;
	*hardware_count = MAX(*hardware_count, i + 1);
	return CONTEXT_HARDWARE + (int)i;
}

static int check_context(const struct channel_context *context, struct error *err)
{
	if (text_validate("the name of a context", context->name, CLASS_MAX_NAME, err) ||
	    (context->events &&
	     text_validate("an event pattern", context->events, CLASS_MAX_NAME, err)))
		return -1;
	for (const char *at = context->name; *at; at++)
		if (!isalnum((unsigned char)*at) && *at != '_')
			return error_set(err, EINVAL,
					 "`%s` cannot name a counter: use letters, digits and `_`",
					 context->name);
	return 0;
}

int channel_contexts_validate(const struct list *contexts, struct error *err)
{
	struct perf_counter hardware[CONTEXT_MAX_HARDWARE];
	const struct channel_context *context;
	size_t hardware_count = 0;

	if (contexts->count > CONTEXT_MAX_FIELDS)
		return error_set(err, E2BIG, "a channel has at most %d contexts",
				 CONTEXT_MAX_FIELDS);
	list_for_each(context, contexts) {
		if (check_context(context, err))
			return -1;
		if (kind_of(context, hardware, &hardware_count) >= 0)
			continue;
		if (channel_context_is_hardware(context))
			return error_set(err, E2BIG, "a channel has at most %d hardware counters",
					 CONTEXT_MAX_HARDWARE);
		return error_set(err, ENOTSUP, "the context `%s` is not supported", context->name);
	}
	return 0;
}

static bool has_field(const struct sillage_field *fields, const char *name)
{
	while (fields->name && strcmp(fields->name, name) != 0)
		fields++;
	return fields->name;
}

static void add_fields(struct context_layout *layout, const struct list *contexts,
		       const char *event, struct sillage_field *out)
{
	const struct channel_context *context;
	size_t hardware_count = 0;

	list_for_each(context, contexts) {
		enum context_kind kind = kind_of(context, layout->hardware, &hardware_count);

		if (!context->events != !event || (event && !glob_match(context->events, event)) ||
		    has_field(layout->stream_fields, context->name) ||
		    has_field(layout->event_fields, context->name))
			continue;
		layout->kinds[layout->count++] = (uint8_t)kind;
		*out = context_member(kind).field;
		out++->name = context->name;
	}
}

void context_layout_init(struct context_layout *layout, const struct list *contexts,
			 const char *event)
{
	*layout = (struct context_layout){ 0 };
	add_fields(layout, contexts, NULL, layout->stream_fields);
	if (event)
		add_fields(layout, contexts, event, layout->event_fields);
}
