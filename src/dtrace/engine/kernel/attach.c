/* Loading a batch's program, and attaching it to the batch's places. Descriptors hold it all. */
#include <bpf/bpf.h>
#include <linux/perf_event.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "base/raw.h"
#include "dtrace/engine/kernel/kernel.h"
#include "kernel/engine/program.h"

const char *place_name(const struct place *place, char text[PLACE_NAME_SIZE])
{
	const struct d_probe *probe = first_use(place)->probe->probe;

	snprintf(text, PLACE_NAME_SIZE, "%s:%s:%s:%s", probe->provider, probe->module,
		 probe->function, probe->name);
	return text;
}

static struct hook *add_hook(struct in_kernel *kernel, struct error *err)
{
	struct hook *hook = malloc(sizeof(*hook));

	if (!hook || list_append(&kernel->hooks, hook, err)) {
		free(hook);
		error_no_memory(err);
		return NULL;
	}
	*hook = HOOK_UNATTACHED;
	return hook;
}

int link_keep(struct in_kernel *kernel, int link, enum kernel_site_kind kind, struct error *err)
{
	struct hook *hook;

	if (link < 0)
		return error_refused(err, "attach an eBPF program");
	hook = add_hook(kernel, err);
	if (!hook) {
		close(link);
		return -1;
	}
	hook->link = link;
	hook->kind = kind;
	return 0;
}

static void try_long_jump(struct builder *builder, const void *unused UNUSED)
{
	ebpf_emit(&builder->emitter, (struct bpf_insn){ BPF_JMP32 | BPF_JA });
	emit_return(&builder->emitter, 0);
}

/* Linux takes them since 6.6. */
static bool has_refused_jump(const struct in_kernel *kernel, const struct code *code)
{
	const struct program_kind kind = { BPF_PROG_TYPE_RAW_TRACEPOINT, .is_trial = true };
	const struct bpf_insn *insns = (const struct bpf_insn *)code->instructions.data;
	struct error refusal;

	for (size_t i = 0; i < code->instructions.size / sizeof(*insns); i++) {
		int program;

		if (insns[i].code != (BPF_JMP32 | BPF_JA))
			continue;
		program = routine_load((struct routine){ try_long_jump, NULL, ROUTINE_STATIC },
				       kernel->base, kind, "long jumps", &refusal);
		descriptor_close(program);
		return program < 0;
	}
	return false;
}

static int load(struct in_kernel *kernel, struct routine main, struct program_kind kind,
		const char *purpose, struct error *err)
{
	struct code code;
	int program = -1;

	if (!buffer_reserve(&kernel->programs, sizeof(program)))
		return error_no_memory(err);
	if (!code_build(&code, kernel->base, main, err))
		program = has_refused_jump(kernel, &code)
				  ? error_set(err, E2BIG, "a jump is too long")
				  : code_load(&code, kernel->base, kind, purpose, err);
	code_release(&code);
	if (program >= 0)
		buffer_append(&kernel->programs, &program, sizeof(program));
	else if (err->code == E2BIG)
		error_set(
			err, EFBIG,
			"the clauses of %s, with those of probes like it, are too large for the kernel\n"
			"Give them fewer clauses, or shorter ones.",
			purpose);
	return program;
}

/* Takes the descriptor of the event, which the link keeps alive. */
static int link_event(struct in_kernel *kernel, int program, int event, const struct place *place,
		      struct error *err)
{
	LIBBPF_OPTS(bpf_link_create_opts, options, .perf_event.bpf_cookie = place->selector);
	int result = link_keep(kernel, bpf_link_create(program, event, BPF_PERF_EVENT, &options),
			       site_of(place)->kind, err);

	close(event);
	return result;
}

static int attach_samples(struct d_engine *engine, int program, const struct place *place,
			  struct error *err)
{
	struct perf_event_attr clock = { PERF_TYPE_SOFTWARE, sizeof(clock), PERF_COUNT_SW_CPU_CLOCK,
					 .sample_period = first_use(place)->probe->interval };

	for (int cpu = 0; cpu < (int)engine->layout.cpu_count; cpu++) {
		int event = (int)syscall(SYS_perf_event_open, &clock, -1, cpu, -1,
					 PERF_FLAG_FD_CLOEXEC);

		if (event < 0 && errno == ENODEV)
			continue; /* the CPU is offline */
		if (event < 0)
			return error_refused(err, "sample the CPUs");
		if (link_event(engine->kernel, program, event, place, err))
			return -1;
	}
	return 0;
}

int place_attach(struct d_engine *engine, int program, const struct place *place, struct error *err)
{
	const struct kernel_site *site = site_of(place);
	int event;

	if (site == &sample_site)
		return attach_samples(engine, program, place, err);
	if (site->kind == KERNEL_RAW_TRACEPOINT)
		return link_keep(engine->kernel, bpf_raw_tracepoint_open(site->name, program),
				 site->kind, err);
	event = hook_open_event(site, first_use(place)->process, err);
	return event < 0 ? -1 : link_event(engine->kernel, program, event, place, err);
}

static int write_syscall_table(struct batch *batch, struct error *err)
{
	struct d_engine *engine = batch->engine;
	const size_t size = sizeof(uint64_t[2][SYSCALL_ROWS]);
	const struct place *place;

	if (size > engine->layout.probes_size - engine->probes_used)
		return error_set(err, ENOSPC, "too many probes have appeared since the start");
	batch->table = engine->layout.probes + engine->probes_used;
	engine->probes_used += size;
	list_for_each(place, &batch->places)
		((uint64_t *)(engine->state + batch->table))[place->row] = place->selector;
	return 0;
}

static bool may_read_strings(const struct enabled_probe *probe)
{
	const struct d_enabling *enabling;
	const struct d_input *input;

	list_for_each(enabling, &probe->enablings) {
		if (clause_calls(enabling->clause, D_COPYINSTR))
			return true;
		list_for_each(input, &enabling->clause->inputs)
			if (input->is_text)
				return true;
	}
	return false;
}

static int hook_toucher(struct in_kernel *kernel, const struct use *uses, size_t count,
			struct error *err)
{
	const struct program_order order = { uses, count, &(struct gate){ 0 },
					     NULL, true,  &kernel->kept_map };
	const struct hook_place at = { uses->site, 0, true };
	struct hook *hook = add_hook(kernel, err);
	struct code code = { 0 };
	int program = -1, result;

	if (hook && !program_build(&code, kernel->base, &order, err))
		program =
			code_load(&code, kernel->base, hook_program_kind(&at), "system calls", err);
	code_release(&code);
	if (program < 0)
		return -1;
	result = hook_attach(hook, kernel->base, &at, err) ? -1 : hook_run(hook, program, err);
	close(program);
	return result;
}

/* A clause cannot wait for a page, so a call's strings are brought in just before it runs. */
static int touch_strings(const struct batch *batch, struct error *err)
{
	struct in_kernel *kernel = batch->engine->kernel;
	struct buffer targets = { 0 }, uses = { 0 };
	const struct site_use *use;
	const struct place *place;
	int result;

	list_for_each(place, &batch->places) {
		list_for_each(use, &place->uses) {
			if (place->row % SYSCALL_ROWS != use->site->first ||
			    !may_read_strings(use->probe))
				continue;
			buffer_append(&targets, &(struct kernel_target){ use->event },
				      sizeof(struct kernel_target));
			buffer_append(&uses, &(struct use){ NULL, use->site }, sizeof(struct use));
		}
	}
	result = buffer_check(&targets, err) || buffer_check(&uses, err) ? -1 : 0;
	for (size_t i = 0; !result && i < uses.size / sizeof(struct use); i++)
		((struct use *)uses.data)[i].target = (struct kernel_target *)targets.data + i;
	if (!result && uses.size)
		result = hook_toucher(kernel, (struct use *)uses.data,
				      uses.size / sizeof(struct use), err);
	buffer_release(&targets);
	buffer_release(&uses);
	return result;
}

int batch_attach(struct batch *batch, struct error *err)
{
	struct in_kernel *kernel = batch->engine->kernel;
	const struct place *place = batch->places.items[0];
	const struct kernel_site *site = site_of(place);
	struct program_kind kind = site == &sample_site
					   ? (struct program_kind){ BPF_PROG_TYPE_PERF_EVENT }
					   : hook_program_kind(&(struct hook_place){ site });
	char purpose[PLACE_NAME_SIZE];
	int program;

	if (site_is_syscall(site) && write_syscall_table(batch, err))
		return -1;
	if (site->kind == KERNEL_SYSCALL_ENTRY && kernel->base->can_sleep &&
	    touch_strings(batch, err))
		return -1;
	program = load(kernel, (struct routine){ emit_program, batch, ROUTINE_STATIC }, kind,
		       place_name(place, purpose), err);
	if (program < 0)
		return -1;
	if (site->kind == KERNEL_MANUAL) {
		kernel->manual_program = program;
		list_for_each(place, &batch->places)
			first_use(place)->probe->selector = place->selector;
		return 0;
	}
	if (site_is_syscall(site))
		return link_keep(kernel, bpf_raw_tracepoint_open(NULL, program), site->kind, err);
	descriptors_raise_limit();
	if (site->kind == KERNEL_UPROBE || site->kind == KERNEL_URETPROBE)
		return files_attach(batch, program, err);
	list_for_each(place, &batch->places)
		if (place_attach(batch->engine, program, place, err))
			return error_prefix(err, "%s", place_name(place, purpose));
	return 0;
}

static void on_switch(struct builder *builder, const void *engine)
{
	ebpf_set(&builder->emitter, R1, 0);
	emit_call(builder, routine_named(engine, "do_switch"));
	emit_return(&builder->emitter, 0);
}

int times_attach(struct d_engine *engine, struct error *err)
{
	int program =
		load(engine->kernel, (struct routine){ on_switch, engine, ROUTINE_STATIC },
		     (struct program_kind){ BPF_PROG_TYPE_RAW_TRACEPOINT }, "vtimestamp", err);

	if (program < 0)
		return -1;
	return link_keep(engine->kernel, bpf_raw_tracepoint_open("sched_switch", program),
			 KERNEL_RAW_TRACEPOINT, err);
}
