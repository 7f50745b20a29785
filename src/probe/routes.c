#include "probe/routes.h"

#include <string.h>

struct builder {
	const struct answers *answers;
	uint32_t next[SOURCE_COUNT]; /* the first target of each reply that is not used yet */
	struct target *out;
	struct step *steps_out; /* for targets that record a context */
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

static void aim_at_script(struct target *target, const struct reply *reply,
			  const struct plan_target *wanted)
{
	target->script.pulse = reply->mappings[SCRIPT_PULSE]->address;
	target->script.id = wanted->id;
	target->script.wants_stack = wanted->destination;
	if (wanted->action == PLAN_RUN) {
		target->script.mapping = reply_script_mapping(reply);
		target->script.route = code_at(reply, wanted->captures);
	}
}

/* Puts the context before the class's own steps. */
static const struct step *add_context(struct builder *builder, struct target *target,
				      const struct plan_target *wanted, const struct step *steps,
				      uint32_t *count)
{
	struct step *first = builder->steps_out, *out = first;

	for (uint32_t i = 0; i < wanted->context_count; i++) {
		struct context_member member = context_member(wanted->contexts[i]);

		target->recorded |= 1U << wanted->contexts[i];
		if (out > first && out[-1].offset + out[-1].count == member.offset)
			out[-1].count += member.size;
		else
			*out++ = (struct step){ STEP_CONTEXT, .offset = member.offset,
						.count = member.size };
	}
	for (uint32_t i = 0; i < *count; i++)
		*out++ = steps[i];
	builder->steps_out = out;
	*count = (uint32_t)(out - first);
	return first;
}

static void aim_at_channel(struct builder *builder, struct target *target,
			   const struct reply *reply, const struct plan_target *wanted,
			   const struct sillage_binding *binding)
{
	const struct plan_captures *captures = code_at(reply, wanted->captures);
	const struct step *steps = captures ? captures->steps : binding->steps;
	uint32_t count = captures ? captures->step_count : binding->step_count;

	if (wanted->context_count && !captures)
		steps = add_context(builder, target, wanted, steps, &count);
	target->writer = &reply->writers[wanted->destination];
	if (reply->channels[wanted->destination].flags & PLAN_CHANNEL_SCALES_TICKS)
		target->clock = target->writer->clock;
	target->hardware = reply->channels[wanted->destination].hardware;
	target->id = wanted->id;
	target->is_quick = ring_recipe_init(&target->recipe, wanted->id, steps, count);
	if (captures) {
		uint32_t losses = reply->channels[wanted->destination].losses_file;

		target->members = captures->members;
		target->discarded =
			(uint64_t *)reply->mappings[losses]->address + captures->loss_slot;
	}
}

static struct target target_from(struct builder *builder, const struct reply *reply,
				 const struct plan_target *wanted,
				 const struct sillage_binding *binding)
{
	const struct plan_filter *filter = code_at(reply, wanted->filter);
	struct target target = { .action = (uint8_t)wanted->action, .filter = filter };

	if (wanted->action == PLAN_COUNT)
		aim_at_map(&target, reply, wanted);
	else if (wanted->action == PLAN_RUN || wanted->action == PLAN_RELAY)
		aim_at_script(&target, reply, wanted);
	else
		aim_at_channel(builder, &target, reply, wanted, binding);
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
			*builder->out++ =
				target_from(builder, reply, &reply->targets[(*next)++], binding);
	}
	if (builder->out == route)
		return NULL;
	builder->out[-1].is_last = true;
	route_tune(route);
	return route;
}

/* The most steps that add_context() will make for a reply. */
static size_t count_steps(const struct reply *reply, size_t class_count)
{
	const struct batch *batch = catalog_first();
	size_t total = 0, first = 0;

	for (uint32_t i = 0; i < reply->header.target_count; i++) {
		const struct plan_target *wanted = &reply->targets[i];

		if (wanted->class_index < first || wanted->class_index >= class_count)
			break;
		for (; wanted->class_index >= batch->total_count; batch = batch->next)
			first = batch->total_count;
		if (wanted->context_count)
			total += wanted->context_count +
				 batch->bindings[wanted->class_index - first].step_count;
	}
	return total;
}

struct plan *routes_build(const struct batch *last, const struct answers *answers)
{
	size_t class_count = last->total_count, most_targets = 0, most_steps = 0, size;
	struct builder builder = { answers };
	struct plan *plan;

	for (enum source_kind kind = 0; kind < SOURCE_COUNT; kind++) {
		if (answers->replies[kind]) {
			most_targets += answers->replies[kind]->header.target_count;
			most_steps += count_steps(answers->replies[kind], class_count);
		}
		if (answers->is_unknown[kind])
			most_targets += class_count;
	}
	size = sizeof(*plan) + class_count * sizeof(plan->routes[0]) +
	       most_targets * sizeof(struct target) + most_steps * sizeof(struct step);
	plan = raw_allocate(size);
	if (!plan)
		return NULL;
	plan->size = size;
	memcpy(plan->replies, answers->replies, sizeof(plan->replies));
	builder.out = (struct target *)&plan->routes[class_count];
	builder.steps_out = (struct step *)(builder.out + most_targets);
	for (const struct batch *batch = catalog_first(); plan->class_count < class_count;
	     batch = batch->next)
		for (uint32_t i = 0; i < batch->class_count; i++)
			plan->routes[plan->class_count++] =
				build_route(&builder, &batch->bindings[i]);
	return plan;
}
