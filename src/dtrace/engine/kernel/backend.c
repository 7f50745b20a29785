/* The kernel's engine as the rest sees it. */
#include <bpf/bpf.h>
#include <stdlib.h>

#include "dtrace/engine/kernel/kernel.h"
#include "kernel/engine/program.h"
#include "kernel/sources/draft.h"
#include "kernel/sources/fixed.h"

/* The verifier takes no larger offset into a map. */
#define MOST_STATE_SIZE ((1U << 29) - 2 * D_SLACK)
#define MOST_TIMED_TASKS 32768

#define PC VALUE(KERNEL_REGISTER, .number = 8L * PT_IP)
#define NO_PC VALUE(KERNEL_CONSTANT)
/* The low bits of the code segment are 0 in the kernel. */
#define IS_IN_PROCESS                                                           \
	VALUE(KERNEL_AND, .left = VALUE(KERNEL_REGISTER, .number = 8L * PT_CS), \
	      .right = VALUE(KERNEL_CONSTANT, .number = 3))

static const struct kernel_fetch sample_fetches[] = {
	{ VALUE(KERNEL_CHOOSE, .left = NO_PC, .right = PC, .condition = IS_IN_PROCESS) },
	{ VALUE(KERNEL_CHOOSE, .left = PC, .right = NO_PC, .condition = IS_IN_PROCESS) },
};
const struct kernel_site sample_site = { KERNEL_KPROBE, .fetches = sample_fetches };
static const struct kernel_event sample_event = { { "profile", timer_fields }, &sample_site, 1 };

static const struct kernel_site manual_site = { KERNEL_MANUAL,
						.fetches = (const struct kernel_fetch[]){
							{ NO_PC },
							{ VALUE(KERNEL_ARGUMENT, .number = 1) } } };
static const struct kernel_event manual_event = { { "dtrace", timer_fields }, &manual_site, 1 };

static struct in_kernel *kernel_of(struct d_engine *engine, struct error *err)
{
	if (!engine->options.in_kernel) {
		error_set(err, EINVAL, "the program is not running in the kernel");
		return NULL;
	}
	if (engine->kernel)
		return engine->kernel;
	engine->kernel = malloc(sizeof(*engine->kernel));
	if (engine->kernel)
		*engine->kernel = (struct in_kernel){ NULL, -1, -1, -1, .manual_program = -1 };
	else
		error_no_memory(err);
	return engine->kernel;
}

static int map_state(struct d_engine *engine, size_t size, struct error *err)
{
	struct in_kernel *kernel = kernel_of(engine, err);

	if (!kernel || (!kernel->base && !(kernel->base = kernel_engine_create(NULL, err))))
		return -1;
	kernel->state_map = array_create_mapped("sillage_d", size, &kernel->window, size, err);
	engine->state = kernel->window.address;
	return kernel->state_map < 0 ? -1 : 0;
}

static int add_uses(struct in_kernel *kernel, struct enabled_probe *probe,
		    const struct kernel_event *event, pid_t process, struct error *err)
{
	for (size_t i = 0; i < event->site_count; i++) {
		struct site_use *use = malloc(sizeof(*use));

		if (!use || list_append(&kernel->uses, use, err)) {
			free(use);
			return error_no_memory(err);
		}
		*use = (struct site_use){ probe, event, &event->sites[i], process };
		if (use->site->keeps && kernel->kept_map < 0 &&
		    (kernel->kept_map = kept_map_create(err)) < 0)
			return -1;
	}
	return 0;
}

static bool keeps_times(const struct d_engine *engine)
{
	const struct d_clause *clause;

	list_for_each(clause, engine->clauses)
		if (clause_may_ask_for(clause, D_VTIMESTAMP))
			return true;
	return false;
}

static void try_writing(struct builder *builder, const void *unused UNUSED)
{
	ebpf_store_imm(&builder->emitter, 8, FRAME, -8, 0);
	ebpf_set(&builder->emitter, R1, 0);
	emit_sum(&builder->emitter, R2, FRAME, -8);
	ebpf_set(&builder->emitter, R3, 1);
	ebpf_call(&builder->emitter, BPF_FUNC_probe_write_user);
	emit_return(&builder->emitter, 0);
}

/* Only loads a program, to tell the kernel's refusal from a fault of ours. */
static int check_writing(const struct d_engine *engine, struct error *err)
{
	const struct program_kind kind = { BPF_PROG_TYPE_RAW_TRACEPOINT, .is_trial = true };
	const struct d_clause *clause;

	list_for_each(clause, engine->clauses) {
		int program;

		if (!clause_calls(clause, D_COPYOUT) && !clause_calls(clause, D_COPYOUTSTR))
			continue;
		program = routine_load((struct routine){ try_writing, NULL, ROUTINE_STATIC },
				       engine->kernel->base, kind, "copyout()", err);
		if (program < 0)
			return error_set(
				err, ENOTSUP,
				"the clause at line %u copies out, and this kernel does not let "
				"eBPF write to a process\n"
				"That takes CAP_SYS_ADMIN, and a kernel that is not locked down.",
				clause->line);
		close(program);
		break;
	}
	return 0;
}

static int add_own_probes(struct d_engine *engine, struct error *err)
{
	struct enabled_probe *probe;

	list_for_each(probe, &engine->probes) {
		bool is_manual = probe->probe->id < D_PROBE_ERROR || probe_is_tick(probe);

		if (probe_publish(engine, probe, err) ||
		    ((is_manual || probe->interval) &&
		     add_uses(engine->kernel, probe, is_manual ? &manual_event : &sample_event, 0,
			      err)))
			return -1;
	}
	return 0;
}

static int prepare(struct d_engine *engine, struct error *err)
{
	struct in_kernel *kernel = engine->kernel;
	bool has_times = keeps_times(engine);

	engine_control(engine)->slots_used = engine->layout.slot_count;
	kernel->times_map = bpf_map_create(has_times ? BPF_MAP_TYPE_LRU_HASH : BPF_MAP_TYPE_HASH,
					   "sillage_times", sizeof(uint64_t), sizeof(uint64_t),
					   has_times ? MOST_TIMED_TASKS : 1, NULL);
	if (kernel->times_map < 0)
		return error_refused(err, "make an eBPF map");
	if (check_writing(engine, err) || routines_prepare(engine, err) ||
	    clauses_prepare(engine, err) || add_own_probes(engine, err) ||
	    places_attach(engine, err))
		return -1;
	return has_times ? times_attach(engine, err) : 0;
}

static int fire(struct d_engine *engine, struct enabled_probe *probe, struct error *err)
{
	const uint64_t arguments[] = { probe->selector, probe->interval ? TICK_PC : 0 };
	LIBBPF_OPTS(bpf_test_run_opts, run, .ctx_in = arguments, .ctx_size_in = sizeof(arguments));

	if (bpf_prog_test_run_opts(engine->kernel->manual_program, &run))
		return error_refused(err, "run an eBPF program");
	return 0;
}

/* Whose firings they were, and on which CPU, the kernel does not say. */
void kernel_collect_misses(struct d_engine *engine)
{
	struct in_kernel *kernel = engine->kernel;
	uint64_t misses = 0;

	if (!kernel || load_acquire(&engine->is_stopped))
		return;
	pthread_mutex_lock(&engine->lock);
	for (size_t i = 0; i < kernel->programs.size / sizeof(int); i++)
		misses += program_misses(((const int *)kernel->programs.data)[i]);
	if (misses > kernel->misses) {
		d_engine_lose(engine, misses - kernel->misses);
		kernel->misses = misses;
	}
	pthread_mutex_unlock(&engine->lock);
}

static void detach(struct d_engine *engine)
{
	pthread_mutex_lock(&engine->lock);
	hooks_release(&engine->kernel->hooks);
	list_release(&engine->kernel->hooks, free);
	pthread_mutex_unlock(&engine->lock);
}

static void release(struct d_engine *engine)
{
	struct in_kernel *kernel = engine->kernel;

	if (!kernel)
		return;
	detach(engine);
	for (size_t i = 0; i < kernel->programs.size / sizeof(int); i++)
		close(((const int *)kernel->programs.data)[i]);
	buffer_release(&kernel->programs);
	list_release(&kernel->uses, free);
	list_release(&kernel->warnings, free);
	table_release(&kernel->members, free);
	free(kernel->bundles);
	free(kernel->functions);
	window_release(&kernel->window);
	descriptor_close(kernel->state_map);
	descriptor_close(kernel->times_map);
	descriptor_close(kernel->kept_map);
	kernel_engine_destroy(kernel->base);
	free(kernel);
}

/* An array has all its pages from the start. */
const struct backend kernel_backend = {
	.most_size = MOST_STATE_SIZE,
	.aggregation_size = 2 << 20,
	.variable_size = 4 << 20,
	.map = map_state,
	.prepare = prepare,
	.fire = fire,
	.detach = detach,
	.release = release,
};

int d_engine_locate(struct d_engine *engine, const struct d_probe *probe,
		    const struct kernel_event *event, pid_t process, struct error *err)
{
	struct enabled_probe *enabled;
	int result;

	pthread_mutex_lock(&engine->lock);
	enabled = engine_find_probe(engine, probe->id);
	if (!enabled)
		result = error_set(err, ENOENT, "the probe `%s` is not enabled", probe->name);
	else
		result = kernel_of(engine, err)
				 ? add_uses(engine->kernel, enabled, event, process, err)
				 : -1;
	pthread_mutex_unlock(&engine->lock);
	return result;
}

int d_engine_attach(struct d_engine *engine, struct error *err)
{
	int result = 0;

	pthread_mutex_lock(&engine->lock);
	if (engine->kernel && engine->kernel->bundles && !load_acquire(&engine->is_stopped))
		result = places_attach(engine, err);
	pthread_mutex_unlock(&engine->lock);
	return result;
}

char *d_engine_take_warning(struct d_engine *engine)
{
	char *warning = NULL;

	pthread_mutex_lock(&engine->lock);
	if (engine->kernel && engine->kernel->warnings.count) {
		warning = engine->kernel->warnings.items[0];
		list_remove(&engine->kernel->warnings, warning);
	}
	pthread_mutex_unlock(&engine->lock);
	return warning;
}
