#include <bpf/libbpf.h>
#include <stdlib.h>

#include "base/raw.h"
#include "dtrace/engine/state.h"

/* A thread that was preempted may wait long for its CPU, and one that is stopped for ever. */
#define MOST_SETTLING_NS NS_PER_S
#define PAUSE_NS (50 * NS_PER_US)
#define KERNEL_POLL_NS (10 * NS_PER_MS)

struct d_engine *d_engine_create(const struct d_image *image, const struct list *clauses,
				 const struct d_options *options, struct error *err)
{
	int cpus = libbpf_num_possible_cpus();
	struct d_engine *engine = malloc(sizeof(*engine));
	uint64_t *drops;

	if (cpus <= 0) /* there is no /sys */
		cpus = (int)sysconf(_SC_NPROCESSORS_CONF);
	drops = calloc(cpus, sizeof(*drops));
	if (!engine || !drops) {
		free(engine);
		free(drops);
		error_no_memory(err);
		return NULL;
	}
	*engine = (struct d_engine){ *image,
				     clauses,
				     *options,
				     options->in_kernel ? &kernel_backend : &own_backend,
				     { .cpu_count = cpus },
				     .lock = PTHREAD_MUTEX_INITIALIZER,
				     .own_drops = drops };
	return engine;
}

void d_engine_destroy(struct d_engine *engine)
{
	if (!engine)
		return;
	if (engine->state)
		store_release(&engine_control(engine)->activity, D_ENDING);
	timers_stop(engine);
	engine_release_drain(engine);
	engine_release_harvest(engine);
	engine->backend->release(engine);
	engine_release_probes(engine);
	free(engine->own_drops);
	free(engine);
}

const struct d_options *d_engine_options(const struct d_engine *engine)
{
	return &engine->options;
}

uint32_t d_engine_cpu_count(const struct d_engine *engine)
{
	return engine->layout.cpu_count;
}

static int fire(struct d_engine *engine, uint32_t id, struct error *err)
{
	struct enabled_probe *probe;

	pthread_mutex_lock(&engine->lock);
	probe = engine_find_probe(engine, id);
	pthread_mutex_unlock(&engine->lock);
	return probe ? engine->backend->fire(engine, probe, err) : 0;
}

static void set_wall_clock(const struct d_engine *engine)
{
	uint64_t *offset = &engine_control(engine)->wall_offset;
	uint64_t now = clock_ns(CLOCK_REALTIME) - monotonic_ns();

	/* Only a step is followed: the two readings are never the same time apart. */
	if (now - load_relaxed(offset) + NS_PER_MS > 2 * NS_PER_MS)
		store_relaxed(offset, now);
}

static int prepare(struct d_engine *engine, struct error *err)
{
	const struct bytes constants = engine->image.constants;

	if (engine->state)
		return error_set(err, EALREADY, "the program has been started already");
	if (engine_map_state(engine, err))
		return -1;
	if (constants.size)
		memcpy(engine->state + engine->layout.constants, constants.data,
		       MIN(constants.size, engine->layout.constants_size));
	set_wall_clock(engine);
	return engine->backend->prepare(engine, err);
}

int d_engine_start(struct d_engine *engine, struct error *err)
{
	int result;

	pthread_mutex_lock(&engine->lock);
	result = prepare(engine, err);
	pthread_mutex_unlock(&engine->lock);
	if (result)
		return -1;
	store_release(&engine_control(engine)->activity, D_BEGINNING);
	if (fire(engine, D_PROBE_BEGIN, err))
		return -1;
	if (compare_and_swap(&engine_control(engine)->activity, D_BEGINNING, D_ACTIVE) &&
	    timers_start(engine, err))
		return -1;
	store_release(&engine->is_started, true);
	return 0;
}

bool engine_pause(uint64_t deadline)
{
	const struct timespec pause = timespec_from_ns(PAUSE_NS);

	if (monotonic_ns() >= deadline)
		return false;
	nanosleep(&pause, NULL);
	return true;
}

/*
 * A restartable sequence has no barrier, so another CPU may see its claim late: by nanoseconds,
 * since stores drain at once and at any interrupt.
 */
void engine_announce(const struct d_engine *engine, uint64_t *word, uint64_t value)
{
	uint64_t deadline;

	exchange(word, value);
	deadline = monotonic_ns() + PAUSE_NS;
	while (engine->own && engine_pause(deadline))
		continue;
}

int d_engine_stop(struct d_engine *engine, struct error *err)
{
	uint64_t deadline;
	int result;

	if (!engine->is_started || engine->is_stopped)
		return 0;
	engine_announce(engine, &engine_control(engine)->activity, D_ENDING);
	timers_stop(engine);
	kernel_collect_misses(engine);
	deadline = monotonic_ns() + MOST_SETTLING_NS;
	for (uint64_t slot = 0; slot < engine_slots_used(engine); slot++)
		while (load_acquire(&engine_claim(engine, slot)->owner) && engine_pause(deadline))
			continue;
	store_release(&engine->is_stopped, true);
	result = fire(engine, D_PROBE_END, err);
	if (engine->backend->detach)
		engine->backend->detach(engine);
	return result;
}

struct d_status d_engine_status(struct d_engine *engine)
{
	uint64_t status;

	if (!load_acquire(&engine->is_started))
		return (struct d_status){ 0 };
	set_wall_clock(engine);
	status = load_acquire(&engine_control(engine)->exit_status);
	return (struct d_status){ status & D_EXITED, (int32_t)status,
				  engine->layout.fills &&
					  load_acquire(&engine_control(engine)->is_filled) };
}

static bool has_news(struct d_engine *engine)
{
	struct d_status status = d_engine_status(engine);

	return status.has_exited || status.is_filled;
}

/* Once there is a state, its word serves both the clauses and d_engine_wake(). */
static uint32_t *alarm_of(struct d_engine *engine)
{
	return load_acquire(&engine->is_started) ? &engine_control(engine)->news
						 : &engine->is_woken;
}

void d_engine_sleep(struct d_engine *engine, uint64_t timeout_ns)
{
	uint64_t start = monotonic_ns(), slept = 0;
	uint32_t *alarm = alarm_of(engine);

	while (!(exchange(alarm, 0) | exchange(&engine->is_woken, 0)) && slept < timeout_ns &&
	       (engine->is_stopped || !has_news(engine))) {
		struct timespec step = timespec_from_ns(
			MIN(timeout_ns - slept, engine->kernel ? KERNEL_POLL_NS : NS_PER_S));

		if (syscall(SYS_futex, alarm, FUTEX_WAIT, 0, &step, NULL, 0) && errno == EINTR)
			return;
		slept = monotonic_ns() - start;
	}
}

void d_engine_wake(struct d_engine *engine)
{
	int saved_errno = errno;
	uint32_t *alarm = alarm_of(engine);

	store_release(alarm, 1);
	futex_wake_all(alarm);
	errno = saved_errno;
}

uint64_t d_engine_drops(struct d_engine *engine, enum d_drop kind, uint32_t cpu)
{
	if (!load_acquire(&engine->is_started) || cpu >= engine->layout.cpu_count ||
	    kind >= D_DROP_KINDS)
		return 0;
	if (kind != D_DROP_PRINCIPAL)
		return load_relaxed(&engine_cpu(engine, cpu)->drops[kind]);
	if (!cpu)
		kernel_collect_misses(engine);
	return load_relaxed(&engine_cpu(engine, cpu)->drops[kind]) +
	       load_relaxed(&engine->own_drops[cpu]);
}

void d_engine_lose(struct d_engine *engine, uint64_t count)
{
	fetch_add(&engine->own_drops[0], count);
}
