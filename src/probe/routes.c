#include "probe/routes.h"

struct builder {
	const struct answers *answers;
	uint32_t next[SOURCE_COUNT]; /* the first target of each reply that is not used yet */
	struct target *out;
};

static struct target target_from(const struct reply *reply, const struct plan_target *wanted)
{
	return (struct target){
		.kind = TARGET_RECORD,
		.with_ids = reply->channels[wanted->channel].flags & PLAN_CHANNEL_WITH_IDS,
		.event_id = wanted->event_id,
		.writer = &reply->writers[wanted->channel],
	};
}

static enum shortcut shortcut_for(const struct sillage_binding *binding, const struct target *route)
{
	if (route[0].kind != TARGET_RECORD || route[1].kind != TARGET_END || !binding->is_plain)
		return SHORTCUT_NONE;
	return route->with_ids ? SHORTCUT_RECORD_WITH_IDS : SHORTCUT_RECORD;
}

static const struct target *build_route(struct builder *builder,
					const struct sillage_binding *binding)
{
	struct target *route = builder->out;

	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		const struct reply *reply = builder->answers->replies[kind];
		uint32_t *next = &builder->next[kind];

		if (builder->answers->is_unknown[kind])
			*builder->out++ = (struct target){
				.kind = TARGET_UNPLANNED,
				.unplanned = &process.life->unplanned[kind].count,
			};
		while (reply && *next < reply->header.target_count &&
		       reply->targets[*next].class_index == binding->index)
			*builder->out++ = target_from(reply, &reply->targets[(*next)++]);
	}
	if (builder->out == route)
		return NULL;
	*builder->out++ = (struct target){ .kind = TARGET_END };
	route->shortcut = shortcut_for(binding, route);
	return route;
}

struct plan *routes_build(const struct batch *last, const struct answers *answers)
{
	size_t class_count = last->total_count, most_targets = class_count, size;
	struct builder builder = { answers };
	struct plan *plan;

	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		if (answers->replies[kind])
			most_targets += answers->replies[kind]->header.target_count;
		if (answers->is_unknown[kind])
			most_targets += class_count;
	}
	size = sizeof(*plan) + class_count * sizeof(plan->routes[0]) +
	       most_targets * sizeof(struct target);
	plan = raw_allocate(size);
	if (!plan)
		return NULL;
	plan->size = size;
	memcpy(plan->replies, answers->replies, sizeof(plan->replies));
	builder.out = (struct target *)&plan->routes[class_count];
	for (const struct batch *batch = catalog_first(); plan->class_count < class_count;
	     batch = batch->next)
		for (uint32_t i = 0; i < batch->class_count; i++)
			plan->routes[plan->class_count++] =
				build_route(&builder, &batch->bindings[i]);
	return plan;
}
