#include "probe/routes.h"

#include <string.h>

struct builder {
	const struct answers *answers;
	uint32_t next[SOURCE_COUNT]; /* the first target of each reply that is not used yet */
	struct target *out;
};

/* What is at an offset in the reply's code file; NULL for 0. */
static const void *code_at(const struct reply *reply, uint32_t offset)
{
	return offset ? (char *)reply->mappings[reply->header.code_file]->address + offset : NULL;
}

static void aim_at_map(struct target *target, const struct reply *reply,
		       const struct plan_target *wanted)
{
	const struct plan_map *map = &reply->maps[wanted->destination];

	target->counter =
		counter_at(reply->mappings[map->file]->address, &map->geometry, wanted->id);
}

static void aim_at_channel(struct target *target, const struct reply *reply,
			   const struct plan_target *wanted, const struct sillage_binding *binding)
{
	const struct plan_captures *captures = code_at(reply, wanted->captures);

	target->writer = &reply->writers[wanted->destination];
	target->id = wanted->id;
	target->is_plain = binding_is_plain(binding);
	target->plain_size = binding_plain_size(binding);
	target->with_ids = reply->channels[wanted->destination].flags & PLAN_CHANNEL_WITH_IDS;
	target->steps = captures ? captures->steps : binding->steps;
	target->step_count = captures ? captures->step_count : binding->step_count;
	target->members = captures ? captures->members : 0;
}

static struct target target_from(const struct reply *reply, const struct plan_target *wanted,
				 const struct sillage_binding *binding)
{
	const struct plan_filter *filter = code_at(reply, wanted->filter);
	struct target target = { .action = (uint8_t)wanted->action, .filter = filter };

	if (wanted->action == PLAN_COUNT)
		aim_at_map(&target, reply, wanted);
	else
		aim_at_channel(&target, reply, wanted, binding);
	if (filter)
		target.members |= filter->members;
	if (filter && filter->native && reply->mappings[reply->header.code_file]->is_executable)
		target.native_filter = (ebpf_native)code_at(reply, wanted->filter + filter->native);
	return target;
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
				.action = ACTION_UNPLANNED,
				.unplanned = &process.life->unplanned[kind].count,
			};
		while (reply && *next < reply->header.target_count &&
		       reply->targets[*next].class_index == binding->index)
			*builder->out++ = target_from(reply, &reply->targets[(*next)++], binding);
	}
	if (builder->out == route)
		return NULL;
	builder->out[-1].is_last = true;
	route_tune(route);
	return route;
}

struct plan *routes_build(const struct batch *last, const struct answers *answers)
{
	size_t class_count = last->total_count, most_targets = 0, size;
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
