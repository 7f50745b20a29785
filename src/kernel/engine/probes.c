/*
 * A change is made in two steps, so that a failure leaves things as they were: all programs are
 * loaded and all new places hooked, and only then is anything made to run.
 */
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

#include "filter/filter.h"
#include "kernel/engine/hook.h"
#include "kernel/engine/program.h"

/* Where a missed firing is counted. */
struct loser {
	uint64_t *count;
	const struct ring *ring; /* if there is one, only while it is open */
};

/* What runs at a place. */
struct duty {
	struct buffer instructions;
	struct buffer losers;
};

struct place {
	struct hook hook;
	struct buffer key;
	bool only_touches; /* see struct program_order */
	struct duty duty;

	/* During a change. */
	struct buffer uses;
	struct duty next;
	int next_program; /* -1 if the code stays the same */
};

struct kernel_probes {
	const struct kernel_engine *engine;
	struct list places;
	struct table place_by_key;
	struct gate gate;
	int kept_map; /* -1 until a site keeps words */
};

struct change {
	struct kernel_probes *probes;
	struct gate gate;
	pid_t probed_process;
	bool is_final;
	struct table filters;
};

static void duty_release(struct duty *duty)
{
	buffer_release(&duty->instructions);
	buffer_release(&duty->losers);
}

/* A file is known by its inode, as one path may lead to another file by the next change. */
static int make_key(const struct hook_place *at, struct buffer *key, struct error *err)
{
	const struct kernel_site *site = at->site;
	const uint64_t kind[] = { site->kind, at->may_sleep };
	const uint64_t numbers[] = { site->id, site->offset, site->semaphore };
	struct stat file;

	buffer_append(key, kind, sizeof(kind));
	if (site_is_syscall(site))
		return buffer_check(key, err);
	buffer_append(key, numbers, sizeof(numbers));
	if (site->kind == KERNEL_UPROBE || site->kind == KERNEL_URETPROBE) {
		if (stat(site->name, &file))
			return error_errno(err, "cannot probe %s", site->name);
		buffer_append(key, (uint64_t[]){ file.st_dev, file.st_ino, at->process },
			      3 * sizeof(uint64_t));
	} else if (site->name) {
		buffer_puts(key, site->name);
	}
	return buffer_check(key, err);
}

/* Takes the key, if it succeeds. */
static struct place *add_place(struct kernel_probes *probes, struct buffer *key, struct error *err)
{
	struct place *place = malloc(sizeof(*place));

	if (!place) {
		error_no_memory(err);
		return NULL;
	}
	if (list_reserve(&probes->places, err) ||
	    table_add(&probes->place_by_key, buffer_bytes(key), place, err)) {
		free(place);
		return NULL;
	}
	*place = (struct place){ HOOK_UNATTACHED, *key, .next_program = -1 };
	*key = (struct buffer){ 0 };
	list_append(&probes->places, place, err);
	return place;
}

static int add_use(const struct change *change, const struct use *use, bool only_touches,
		   struct error *err)
{
	const struct hook_place at = { use->site, change->probed_process, only_touches };
	struct buffer key = { 0 };
	struct place *place = NULL;

	if (!make_key(&at, &key, err)) {
		place = table_find(&change->probes->place_by_key, buffer_bytes(&key));
		if (!place)
			place = add_place(change->probes, &key, err);
	}
	buffer_release(&key);
	if (!place)
		return -1;
	place->only_touches = only_touches;
	buffer_append(&place->uses, use, sizeof(*use));
	return buffer_check(&place->uses, err);
}

static bool takes_every_firing(const struct program_order *order, const struct use *use)
{
	return gate_admits_all(order->gate) && !site_is_syscall(use->site) &&
	       !use->site->condition && !use->site->keeps && !use->target->filters.size;
}

static struct loser loser_of(const struct program_order *order, const struct use *use)
{
	const struct kernel_target *target = use->target;
	struct ring *ring;

	if (target->action != KERNEL_ACTION_RECORD)
		return (struct loser){ kernel_counters_skipped(target->counters,
							       target->loss_counter) };
	ring = kernel_rings_address(target->rings);
	return (struct loser){ takes_every_firing(order, use) ? &ring->lost_full
							      : kernel_rings_skipped(target->rings),
			       ring };
}

/* Each once: nobody knows which of its events a skipped program would have found. */
static void find_losers(const struct program_order *order, struct buffer *losers)
{
	for (size_t i = 0; i < order->use_count; i++) {
		const struct loser loser = loser_of(order, &order->uses[i]),
				   *known = (void *)losers->data;
		size_t count = losers->size / sizeof(loser);

		while (count && known[count - 1].count != loser.count)
			count--;
		if (!count)
			buffer_append(losers, &loser, sizeof(loser));
	}
}

static bool is_same(const struct buffer *a, const struct buffer *b)
{
	return a->size == b->size && !memcmp(a->data, b->data, a->size);
}

static int load(const struct change *change, struct place *place, const struct program_order *order,
		struct program_kind kind, const char *purpose, struct error *err)
{
	const struct kernel_engine *engine = change->probes->engine;
	struct code code;
	int result = program_build(&code, engine, order, err);

	if (!result && !is_same(&code.instructions, &place->duty.instructions)) {
		place->next_program = code_load(&code, engine, kind, purpose, err);
		result = place->next_program < 0 ? -1 : 0;
	}
	place->next.instructions = code.instructions;
	buffer_release(&code.functions);
	return result;
}

static int prepare_place(struct change *change, struct place *place, struct error *err)
{
	const struct program_order order = { (const struct use *)place->uses.data,
					     place->uses.size / sizeof(struct use),
					     &change->gate,
					     &change->filters,
					     place->only_touches,
					     &change->probes->kept_map };
	const struct kernel_site *site = order.uses->site;
	const struct hook_place at = { site, change->probed_process, place->only_touches };
	char purpose[CLASS_MAX_NAME + 3] = "system calls";

	if (!site_is_syscall(site))
		snprintf(purpose, sizeof(purpose), "`%s`", order.uses->target->event->class.name);
	if (load(change, place, &order, hook_program_kind(&at), purpose, err))
		return -1;
	if (place->hook.stub < 0 && hook_attach(&place->hook, change->probes->engine, &at, err))
		return error_prefix(err, "%s", purpose);
	if (!place->only_touches)
		find_losers(&order, &place->next.losers);
	return buffer_check(&place->next.losers, err);
}

static bool has_user_string(const struct use *use)
{
	const struct sillage_class *class = &use->target->event->class;

	class_for_each_field(field, class)
		if (field->shape == SILLAGE_SHAPE_STRING && use->site->fetches &&
		    use->site->fetches[field - class->fields].is_user)
			return true;
	return false;
}

/*
 * The place that touches has to be hooked first, so it is there as soon as strings may come to be
 * read. Every system call of the machine pays for a hook, so plain counting is spared this one.
 */
static bool wants_touching(const struct change *change, const struct use *use)
{
	return use->site->kind == KERNEL_SYSCALL_ENTRY &&
	       (!change->is_final || has_user_string(use)) &&
	       (use->target->action != KERNEL_ACTION_COUNT || use->target->filters.size);
}

static int ensure_kept_map(struct kernel_probes *probes, struct error *err)
{
	if (probes->kept_map < 0)
		probes->kept_map = kept_map_create(err);
	return probes->kept_map < 0 ? -1 : 0;
}

static int add_uses(const struct change *change, const struct kernel_target *target, size_t count,
		    bool only_touches, struct error *err)
{
	for (; count; target++, count--) {
		for (size_t i = 0; i < target->event->site_count; i++) {
			const struct use use = { target, &target->event->sites[i] };

			if (use.site->keeps && ensure_kept_map(change->probes, err))
				return -1;
			if ((!only_touches || wants_touching(change, &use)) &&
			    add_use(change, &use, only_touches, err))
				return -1;
		}
	}
	return 0;
}

static int prepare(struct change *change, const struct kernel_target *targets, size_t count,
		   struct error *err)
{
	struct place *place;

	if ((change->probes->engine->can_sleep && add_uses(change, targets, count, true, err)) ||
	    add_uses(change, targets, count, false, err))
		return -1;
	list_for_each(place, &change->probes->places)
		if (place->uses.size && prepare_place(change, place, err))
			return -1;
	return 0;
}

static void collect_misses(struct place *place)
{
	const struct loser *losers = (const struct loser *)place->duty.losers.data;
	uint64_t misses = hook_take_misses(&place->hook);

	for (size_t i = 0; misses && i < place->duty.losers.size / sizeof(*losers); i++)
		if (!losers[i].ring || load_relaxed(&losers[i].ring->is_open))
			fetch_add(losers[i].count, misses);
}

void kernel_probes_collect_misses(struct kernel_probes *probes)
{
	struct place *place;

	list_for_each(place, &probes->places)
		collect_misses(place);
}

/* A place whose program cannot be installed is given up: its old one may write anywhere. */
static int commit(struct kernel_probes *probes, struct error *err)
{
	struct place *place;
	int result = 0;

	list_for_each(place, &probes->places) {
		collect_misses(place);
		duty_release(&place->duty);
		if (place->next_program >= 0 && hook_run(&place->hook, place->next_program, err)) {
			result = -1;
			continue;
		}
		place->duty = place->next;
		place->next = (struct duty){ 0 };
	}
	return result;
}

static void free_place(struct kernel_probes *probes, struct place *place)
{
	hook_release(&place->hook);
	table_remove(&probes->place_by_key, buffer_bytes(&place->key));
	buffer_release(&place->key);
	duty_release(&place->duty);
	free(place);
}

/* Forgets a change, and the places where nothing runs. */
static void tidy(struct kernel_probes *probes)
{
	struct place *place;
	struct list idle = { 0 };
	struct error ignored; /* a hook that is left out is released on its own */
	size_t kept = 0;

	list_for_each(place, &probes->places)
		if (!place->duty.instructions.size)
			list_append(&idle, &place->hook, &ignored);
	hooks_release(&idle);
	list_release(&idle, NULL);

	list_for_each(place, &probes->places) {
		buffer_release(&place->uses);
		duty_release(&place->next);
		descriptor_close(place->next_program);
		place->next_program = -1;
		if (place->duty.instructions.size)
			probes->places.items[kept++] = place;
		else
			free_place(probes, place);
	}
	probes->places.count = kept;
}

static void free_filter(void *filter)
{
	filter_free(filter);
}

int kernel_probes_set(struct kernel_probes *probes, const struct kernel_target *targets,
		      size_t count, const struct kernel_audience *audience, struct error *err)
{
	struct change change = { probes, .probed_process = audience->probed_process,
				 .is_final = audience->is_final };
	int result = -1;

	if (gate_init(&change.gate, audience, &probes->gate, err) ||
	    prepare(&change, targets, count, err)) {
		gate_release(&change.gate, &probes->gate);
	} else {
		result = commit(probes, err);
		gate_release(&probes->gate, &change.gate);
		probes->gate = change.gate;
	}
	tidy(probes);
	table_release(&change.filters, free_filter);
	return result;
}

int kernel_probes_fire(struct kernel_probes *probes, const struct kernel_site *site,
		       const void *data, struct error *err)
{
	struct buffer key = { 0 };
	const struct place *place = NULL;
	int result = make_key(&(struct hook_place){ site }, &key, err);

	if (!result)
		place = table_find(&probes->place_by_key, buffer_bytes(&key));
	buffer_release(&key);
	return place ? hook_fire(&place->hook, data, err) : result;
}

struct kernel_probes *kernel_probes_create(struct kernel_engine *engine, struct error *err)
{
	struct kernel_probes *probes = calloc(1, sizeof(*probes));

	if (!probes) {
		error_no_memory(err);
		return NULL;
	}
	probes->engine = engine;
	probes->kept_map = -1;
	gate_init(&probes->gate, &(struct kernel_audience){ 0 }, NULL, err);
	return probes;
}

void kernel_probes_destroy(struct kernel_probes *probes)
{
	struct place *place;

	if (!probes)
		return;
	list_for_each(place, &probes->places)
		duty_release(&place->duty);
	tidy(probes);
	list_release(&probes->places, NULL);
	gate_release(&probes->gate, NULL);
	descriptor_close(probes->kept_map);
	free(probes);
}
