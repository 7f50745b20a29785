/* From what a program needs and what its options ask, to where everything is. */
#include "base/units.h"
#include "druntime/marks.h"
#include "dtrace/engine/state.h"

#define PAGE 4096
#define BUFFER_SIZE (4 << 20)
#define FAULTS_BUFFER_SIZE (256 << 10) /* for a program that records nothing else */
#define SPECULATION_COUNT 16
#define SPECULATION_SIZE (64 << 10)
#define SCRATCH_SIZE (32 << 10)
#define MOST_SPECULATIONS 65536
#define MOST_SCRATCH (16 << 20)
#define MOST_VARIABLES_SIZE (16LL << 30)
#define LEAST_SPARE_SIZE 256

/* Every thread that is preempted in a clause holds a slot. Those never used take no memory. */
#define MOST_EXTRA_SLOTS 4096
#define LEAST_EXTRA_SLOTS 64
#define EXTRA_SLOTS_SIZE (256 << 20)

/* For probes that appear after the start. */
#define LATE_PROBES_SIZE (16 << 20)
#define LATE_KERNEL_PROBES_SIZE (512 << 10)

/* The index is at most two-thirds full with the smallest entries. */
#define ARENA_BYTES_PER_PLACE 16

/* An option that is lowered when there is not room. */
struct size_option {
	const char *name;
	int64_t *value;
	int64_t most;
	bool is_fixed;
	uint64_t taken; /* in all */
};

static uint64_t power_of_two_from(uint64_t value)
{
	return value <= 1 ? 1 : 2ULL << (63 - __builtin_clzll(value - 1));
}

/* Returns where a part of this size goes. */
static uint64_t place(struct d_layout *layout, uint64_t size)
{
	uint64_t start = ROUND_UP(layout->limit, size >= 16 * PAGE ? PAGE : D_LINE);

	layout->limit = start + size;
	return start;
}

static void place_slots(struct d_engine *engine)
{
	const struct d_needs *needs = &engine->image.needs;
	struct d_layout *layout = &engine->layout;

	layout->string_size = MAX(needs->string_size, 1);
	layout->frame_size = MAX(needs->frame_size, sizeof(struct d_frame));
	layout->locals_size = needs->locals_size;
	layout->spare_size = MAX(ROUND_UP(layout->string_size + 8, 8), LEAST_SPARE_SIZE);
	layout->scratch_size = needs->uses_scratch ? engine->options.scratch_size : 0;
	layout->slot_size = ROUND_UP(D_SLOT_FRAME + layout->frame_size + 2 * layout->spare_size +
					     layout->scratch_size + 8 + D_KERNEL_STACK_SIZE,
				     D_LINE);
	if (engine->options.in_kernel)
		layout->slot_count = layout->cpu_count * D_KERNEL_SLOTS_PER_CPU;
	else
		layout->slot_count =
			layout->cpu_count +
			MAX(MIN(EXTRA_SLOTS_SIZE / layout->slot_size, MOST_EXTRA_SLOTS),
			    LEAST_EXTRA_SLOTS);
	layout->claims = place(layout, layout->slot_count * sizeof(struct d_claim));
	layout->slots = place(layout, layout->slot_count * layout->slot_size);
}

static void place_program(struct d_engine *engine)
{
	const struct d_needs *needs = &engine->image.needs;
	struct d_layout *layout = &engine->layout;
	const struct enabled_probe *probe;

	layout->constants_size = needs->constants_size;
	layout->constants = place(layout, layout->constants_size);
	layout->globals_size = needs->globals_size;
	layout->globals = place(layout, layout->globals_size);
	/* As much again takes what is written to a variable that has just been removed. */
	layout->zeros_size = MAX(needs->variable_value_size, D_LINE);
	layout->zeros = place(layout, 2 * layout->zeros_size);
	layout->probes_size =
		engine->options.in_kernel ? LATE_KERNEL_PROBES_SIZE : LATE_PROBES_SIZE;
	list_for_each(probe, &engine->probes)
		layout->probes_size += probe_entry_size(probe);
	layout->probes = place(layout, layout->probes_size);
}

static void place_speculations(struct d_engine *engine)
{
	struct d_layout *layout = &engine->layout;

	if (engine->image.needs.uses_speculations)
		layout->speculation_count = engine->options.speculation_count;
	layout->speculation_size = engine->options.speculation_size;
	layout->speculations =
		place(layout, layout->speculation_count *
				      (D_LINE + ROUND_UP(layout->speculation_size, D_LINE)));
}

static void place_variables(struct d_engine *engine)
{
	struct d_layout *layout = &engine->layout;
	uint64_t each;

	layout->key_size = engine->image.needs.variable_key_size;
	layout->value_size = engine->image.needs.variable_value_size;
	layout->value_shift = __builtin_ctzll(power_of_two_from(layout->value_size)) + 1;
	each = layout->key_size + layout->value_size;
	if (each)
		layout->variable_count =
			MAX(engine->options.variable_size / (sizeof(uint64_t) + each), D_WAYS);
	layout->bucket_count = (layout->variable_count + D_WAYS - 1) / D_WAYS;
	layout->tags = place(layout, MAX(layout->bucket_count, 1) * D_WAYS * sizeof(uint64_t));
	layout->variables = place(layout, layout->variable_count * each);
}

static void place_buffers(struct d_engine *engine)
{
	struct d_layout *layout = &engine->layout;
	const struct enabled_probe *end = engine_find_probe(engine, D_PROBE_END);
	const struct d_enabling *enabling;

	layout->overwrites = engine->options.policy == D_POLICY_RING;
	layout->fills = engine->options.policy == D_POLICY_FILL;
	if (layout->fills && end)
		list_for_each(enabling, &end->enablings)
			layout->kept_for_end += enabling->clause->record_size;
	layout->buffer_size = engine->options.buffer_size / 8 * 8;
	layout->buffer_stride = ROUND_UP(layout->buffer_size + engine->image.needs.record_size +
						 sizeof(struct d_fault_record),
					 D_LINE);
	layout->buffers = place(layout, layout->cpu_count * layout->buffer_stride);
}

static void place_tables(struct d_engine *engine)
{
	struct d_layout *layout = &engine->layout;
	uint64_t places;

	layout->most_values = engine->image.needs.aggregation_value_size / 8;
	layout->arena_size = layout->most_values ? engine->options.aggregation_size / 8 * 8 : 0;
	places = power_of_two_from(MAX(layout->arena_size / ARENA_BYTES_PER_PLACE, 2));
	layout->index_shift = 64 - __builtin_ctzll(places);
	layout->index_mask = places - 1;
	layout->arena = ROUND_UP(D_TABLE_INDEX + places * sizeof(uint32_t), D_LINE);
	/* The odd line keeps the tables' first entries out of each other's sets in a cache. */
	layout->table_stride = ROUND_UP(layout->arena + layout->arena_size, D_LINE) | D_LINE;
	layout->table_pairs = layout->cpu_count * (engine->options.in_kernel ? 1 : 2);
	layout->tables = place(layout, 2 * layout->table_pairs * layout->table_stride);
}

static uint64_t lay_out(struct d_engine *engine, struct size_option sizes[4])
{
	void (*const parts[])(struct d_engine *) = { place_speculations, place_variables,
						     place_buffers, place_tables };
	struct d_layout *layout = &engine->layout;

	*layout = (struct d_layout){ d_cpu_offset(layout->cpu_count), layout->cpu_count,
				     MAX(engine->options.cpu, -1) + 1 };
	place_slots(engine);
	place_program(engine);
	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		uint64_t start = layout->limit;

		parts[i](engine);
		sizes[i].taken = layout->limit - start;
	}
	layout->limit = ROUND_UP(layout->limit, PAGE);
	return layout->limit + D_SLACK;
}

static void choose_defaults(struct d_engine *engine)
{
	const struct d_needs *needs = &engine->image.needs;
	struct d_options *options = &engine->options;
	const struct {
		int64_t *value, otherwise;
	} defaults[] = {
		{ &options->buffer_size, needs->record_size ? BUFFER_SIZE : FAULTS_BUFFER_SIZE },
		{ &options->aggregation_size, engine->backend->aggregation_size },
		{ &options->variable_size, engine->backend->variable_size },
		{ &options->speculation_count, SPECULATION_COUNT },
		{ &options->speculation_size, MAX(SPECULATION_SIZE, 4 * needs->record_size) },
		{ &options->scratch_size, SCRATCH_SIZE },
	};

	for (size_t i = 0; i < ARRAY_SIZE(defaults); i++)
		if (*defaults[i].value < 0)
			*defaults[i].value = defaults[i].otherwise;
}

static int check_options(const struct d_engine *engine, struct error *err)
{
	const struct d_options *options = &engine->options;

	if (options->cpu >= (int64_t)engine->layout.cpu_count)
		return error_set(err, EINVAL, "there is no CPU %lld", (long long)options->cpu);
	if (options->speculation_count > MOST_SPECULATIONS)
		return error_set(err, ENOMEM, "nspec can be at most %d", MOST_SPECULATIONS);
	if (options->scratch_size > MOST_SCRATCH)
		return error_set(err, ENOMEM, "scratchsize can be at most %s",
				 format_size(MOST_SCRATCH).text);
	if (options->buffer_size < D_RECORD_HEADER_SIZE)
		return error_set(err, ENOSPC, "bufsize is too small for any record");
	if (engine->image.needs.aggregation_value_size && options->aggregation_size < 8)
		return error_set(err, ENOSPC, "aggsize is too small for any aggregation");
	return 0;
}

static int respect_most(struct size_option *size, struct error *err)
{
	if (*size->value > size->most && size->is_fixed)
		return error_set(err, ENOMEM, "%s can be at most %s", size->name,
				 format_size(size->most).text);
	while (*size->value > size->most)
		*size->value /= 2;
	return 0;
}

static bool halve_largest(struct size_option *sizes, size_t count)
{
	struct size_option *largest = NULL;

	for (struct size_option *size = sizes; size < sizes + count; size++)
		if (!size->is_fixed && *size->value > 16 * PAGE &&
		    (!largest || size->taken > largest->taken))
			largest = size;
	if (largest)
		*largest->value /= 2;
	return largest;
}

static int try_to_map(struct d_engine *engine, uint64_t size, struct error *err)
{
	if (engine->layout.kept_for_end > engine->layout.buffer_size)
		return error_set(err, E2BIG, "the records of END are larger than the buffer");
	if (size > engine->backend->most_size)
		return error_set(
			err, ENOMEM, "the program's variables and buffers take %s, and can have %s",
			format_size(size).text, format_size(engine->backend->most_size).text);
	return engine->backend->map(engine, size, err);
}

int engine_map_state(struct d_engine *engine, struct error *err)
{
	struct d_options *options = &engine->options;
	struct size_option sizes[] = {
		{ "specsize", &options->speculation_size, D_MAX_SPECULATION_SIZE },
		{ "dynvarsize", &options->variable_size, MOST_VARIABLES_SIZE },
		{ "bufsize", &options->buffer_size, D_MAX_BUFFER_SIZE },
		{ "aggsize", &options->aggregation_size, D_MAX_ARENA_SIZE },
	};

	for (struct size_option *size = sizes; size < sizes + ARRAY_SIZE(sizes); size++) {
		size->is_fixed = options->keeps_sizes && *size->value >= 0;
		if (respect_most(size, err))
			return -1;
	}
	choose_defaults(engine);
	if (check_options(engine, err))
		return -1;
	while (try_to_map(engine, lay_out(engine, sizes), err))
		if (err->code != ENOMEM || !halve_largest(sizes, ARRAY_SIZE(sizes)))
			return -1;
	return 0;
}
