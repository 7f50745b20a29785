/* DTrace's proc, sched and io providers, made of tracepoints and system calls. */
#include <signal.h>

#include "dtrace/providers/registry.h"
#include "kernel/sources/tracepoint.h"

#define MOST_ARGUMENTS 3
#define MOST_CALLS 4

/* Of x86-64. */
enum {
	CALL_CLONE = 56,
	CALL_FORK,
	CALL_VFORK,
	CALL_EXECVE,
	CALL_EXECVEAT = 322,
	CALL_CLONE3 = 435
};

/* Of the kernel's signal_generate. */
#define SIGNAL_IGNORED 1

typedef const struct kernel_value *maker(struct tracepoint *tracepoint);

struct stable_argument {
	const char *type, *translated;
	const char *path; /* as for tracepoint_path(), unless there is a maker */
	maker *make;
};

struct stable_probe {
	const char *provider, *name;
	const char *tracepoint; /* or else system calls */
	maker *condition;
	struct stable_argument arguments[MOST_ARGUMENTS];
	enum kernel_site_kind kind;
	uint32_t calls[MOST_CALLS];
};

/* These give NULL if the kernel's types lack something. */

static const struct kernel_value *equal(struct tracepoint *tracepoint, const struct kernel_value *a,
					const struct kernel_value *b)
{
	return a && b ? value_pair(&tracepoint->draft, KERNEL_EQUAL, a, b) : NULL;
}

static const struct kernel_value *is(struct tracepoint *tracepoint,
				     const struct kernel_value *value, int64_t constant)
{
	return equal(tracepoint, value, value_constant(&tracepoint->draft, constant));
}

static const struct kernel_value *both(struct tracepoint *tracepoint, const struct kernel_value *a,
				       const struct kernel_value *b)
{
	return a && b ? value_pair(&tracepoint->draft, KERNEL_AND, a, b) : NULL;
}

static const struct kernel_value *result_of_call(struct tracepoint *tracepoint)
{
	return value_of(&tracepoint->draft, KERNEL_ARGUMENT, .number = 1);
}

static const struct kernel_value *call_failed(struct tracepoint *tracepoint)
{
	return value_with(&tracepoint->draft, KERNEL_SHIFT_RIGHT, result_of_call(tracepoint), 63);
}

static const struct kernel_value *errno_of_call(struct tracepoint *tracepoint)
{
	return value_pair(&tracepoint->draft, KERNEL_SUBTRACT,
			  value_constant(&tracepoint->draft, 0), result_of_call(tracepoint));
}

static const struct kernel_value *path_of_exec(struct tracepoint *tracepoint)
{
	struct draft *draft = &tracepoint->draft;

	return value_choose(draft, is(tracepoint, value_register(draft, PT_ORIG_AX), CALL_EXECVE),
			    value_register(draft, PT_DI), value_register(draft, PT_SI));
}

static const struct kernel_value *is_in_child(struct tracepoint *tracepoint)
{
	return is(tracepoint, result_of_call(tracepoint), 0);
}

static const struct kernel_value *is_in_new_process(struct tracepoint *tracepoint)
{
	return both(tracepoint, is_in_child(tracepoint),
		    equal(tracepoint, tracepoint_path(tracepoint, "current.pid"),
			  tracepoint_path(tracepoint, "current.tgid")));
}

static const struct kernel_value *makes_process(struct tracepoint *tracepoint)
{
	return equal(tracepoint, tracepoint_path(tracepoint, "1.pid"),
		     tracepoint_path(tracepoint, "1.tgid"));
}

static const struct kernel_value *is_last_thread(struct tracepoint *tracepoint)
{
	const struct kernel_value *told = tracepoint_path(tracepoint, "1");

	return told ? told
		    : is(tracepoint, tracepoint_path(tracepoint, "0.signal.live.counter"), 0);
}

static const struct kernel_value *reason_of_exit(struct tracepoint *tracepoint)
{
	const struct kernel_value *status = tracepoint_path(tracepoint, "0.exit_code");
	struct draft *draft = &tracepoint->draft;

	if (!status)
		return NULL;
	return value_choose(draft, value_with(draft, KERNEL_AND, status, 0x80),
			    value_constant(draft, CLD_DUMPED),
			    value_choose(draft, value_with(draft, KERNEL_AND, status, 0x7f),
					 value_constant(draft, CLD_KILLED),
					 value_constant(draft, CLD_EXITED)));
}

static const struct kernel_value *is_discarded(struct tracepoint *tracepoint)
{
	return is(tracepoint, tracepoint_path(tracepoint, "4"), SIGNAL_IGNORED);
}

static const struct kernel_value *has_switched(struct tracepoint *tracepoint)
{
	return tracepoint_path(tracepoint, "0");
}

static const struct kernel_value *is_preempted(struct tracepoint *tracepoint)
{
	const struct kernel_value *runs = is(tracepoint, tracepoint_path(tracepoint, "3"), 0);

	return runs ? value_pair(&tracepoint->draft, KERNEL_OR, tracepoint_path(tracepoint, "0"),
				 runs)
		    : NULL;
}

static const struct kernel_value *goes_to_sleep(struct tracepoint *tracepoint)
{
	return is(tracepoint, is_preempted(tracepoint), 0);
}

/* clang-format off */
#define THREAD(path) { "struct task_struct *", "lwpsinfo_t *", path }
#define PROCESS(path) { "struct task_struct *", "psinfo_t *", path }
#define REQUEST(translated) { "struct request *", translated, "0" }
#define IO { REQUEST("bufinfo_t *"), REQUEST("devinfo_t *"), REQUEST("fileinfo_t *") }
#define SIGNAL { THREAD("2"), PROCESS("2"), { "int", NULL, "0" } }
#define EXECS .calls = { CALL_EXECVE, CALL_EXECVEAT }
#define FORKS .kind = KERNEL_SYSCALL_EXIT, .calls = { CALL_CLONE, CALL_FORK, CALL_VFORK, CALL_CLONE3 }

/* Of several rows for a probe, the first that the kernel has is taken. */
static const struct stable_probe probes[] = {
	{ "proc", "create", "sched_process_fork", makes_process, { PROCESS("1") } },
	{ "proc", "start", NULL, is_in_new_process, FORKS },
	{ "proc", "exec", NULL, NULL, { { "string", .make = path_of_exec } }, KERNEL_SYSCALL_ENTRY, EXECS },
	{ "proc", "exec-success", "sched_process_exec" },
	{ "proc", "exec-failure", NULL, call_failed, { { "int", .make = errno_of_call } }, KERNEL_SYSCALL_EXIT, EXECS },
	{ "proc", "exit", "sched_process_exit", is_last_thread, { { "int", .make = reason_of_exit } } },
	{ "proc", "lwp-create", "sched_process_fork", NULL, { THREAD("1"), PROCESS("1") } },
	{ "proc", "lwp-start", NULL, is_in_child, FORKS },
	{ "proc", "lwp-exit", "sched_process_exit" },
	{ "proc", "signal-send", "signal_generate", NULL, SIGNAL },
	{ "proc", "signal-discard", "signal_generate", is_discarded, SIGNAL },
	{ "proc", "signal-handle", "signal_deliver", NULL,
	  { { "int", NULL, "0" }, { "struct kernel_siginfo *", NULL, "1" }, { "void *", NULL, "2.sa.sa_handler" } } },
	{ "sched", "on-cpu", "sched_exit_tp", has_switched },
	{ "sched", "off-cpu", "sched_switch", NULL, { THREAD("2"), PROCESS("2") } },
	{ "sched", "sleep", "sched_switch", goes_to_sleep },
	{ "sched", "preempt", "sched_switch", is_preempted },
	{ "sched", "wakeup", "sched_waking", NULL, { THREAD("0"), PROCESS("0") } },
	{ "sched", "enqueue", "sched_wakeup", NULL, { THREAD("0"), PROCESS("0") } },
	{ "io", "start", "block_io_start", NULL, IO },
	{ "io", "start", "block_rq_issue", NULL, IO },
	{ "io", "done", "block_rq_complete", NULL, IO },
};
/* clang-format on */

static struct probe model_of(const struct stable_probe *row)
{
	return (struct probe){ { 0, row->provider, "", "", row->name },
			       .module_alias = KERNEL_OBJECT };
}

static bool add_arguments(struct tracepoint *tracepoint, const struct stable_probe *row,
			  struct d_probe *probe)
{
	struct draft *draft = &tracepoint->draft;
	struct d_argument *arguments = draft_alloc(draft, MOST_ARGUMENTS * sizeof(*arguments));

	probe->arguments = arguments;
	for (uint32_t i = 0; arguments && i < MOST_ARGUMENTS && row->arguments[i].type; i++) {
		const struct stable_argument *argument = &row->arguments[i];
		const char *name = draft_text(draft, "arg%u", i);
		const struct kernel_value *value =
			argument->make ? argument->make(tracepoint)
				       : tracepoint_path(tracepoint, argument->path);

		if (!value)
			return false;
		if (!strcmp(argument->type, "string")) {
			draft_add_user(draft, field_string(name), value);
			probe->arguments = NULL;
			continue;
		}
		draft_add(draft, field_integer(name, 8, true), value);
		arguments[probe->argument_count++] =
			(struct d_argument){ i, argument->type, argument->translated };
	}
	return true;
}

static int add(struct providers *providers, const struct stable_probe *row, struct error *err)
{
	struct tracepoint tracepoint = {
		"", row->tracepoint ? row->tracepoint : "", providers->types, { &providers->arena }
	};
	struct kernel_site sites[MOST_CALLS] = { { KERNEL_RAW_TRACEPOINT, row->tracepoint } };
	const struct kernel_value *condition = row->condition ? row->condition(&tracepoint) : NULL;
	struct probe model = model_of(row);
	struct kernel_event event;
	size_t count = 0;

	if ((row->tracepoint && !tracepoint_path(&tracepoint, "0")) ||
	    (row->condition && !condition) || !add_arguments(&tracepoint, row, &model.public)) {
		buffer_release(&tracepoint.draft.fields);
		return 0;
	}
	sites->condition = condition;
	for (; count < MOST_CALLS && row->calls[count]; count++)
		sites[count] =
			(struct kernel_site){ row->kind, .first = row->calls[count],
					      .last = row->calls[count], .condition = condition };
	if (draft_finish(&tracepoint.draft, row->name, sites, MAX(count, 1), &event, err))
		return -1;
	return probe_register_event(providers, &model, &event, err);
}

/* Before Linux 6.16, no tracepoint fires in the thread that has been given the CPU. */
static int add_on_cpu_by_function(struct providers *providers, const struct probe *model,
				  struct error *err)
{
	static const struct sillage_field no_fields[1];
	struct kernel_symbols *symbols = &providers->processes->kernel_symbols;
	const struct kernel_symbol *symbol;
	struct kernel_site *site;

	if (!providers_can_use(providers, KERNEL_SOURCE_KERNEL_PROBES, false, err))
		return 0;
	if (kernel_symbols_load(symbols, err))
		return -1;
	symbol = kernel_symbol_named(symbols, NULL, "finish_task_switch.isra.0");
	if (!symbol && !(symbol = kernel_symbol_named(symbols, NULL, "finish_task_switch")))
		return 0;
	site = arena_copy(&providers->arena, &(struct kernel_site){ KERNEL_KPROBE, symbol->name },
			  sizeof(*site));
	if (!site)
		return error_no_memory(err);
	return probe_register_event(
		providers, model, &(struct kernel_event){ { "on-cpu", no_fields }, site, 1 }, err);
}

int stable_discover(struct providers *providers, const struct query *query, struct error *err)
{
	for (const struct stable_probe *row = probes; row < probes + ARRAY_SIZE(probes); row++) {
		const struct probe model = model_of(row);
		int usable =
			query_reaches(providers, query, row->provider, KERNEL_SOURCE_SYSCALLS, err);

		if (usable < 0)
			return -1;
		if (usable && part_is_literal(query->description->provider))
			providers_set_hint(
				providers,
				"`-l -P %s` lists the probes that it has on this kernel.",
				row->provider);
		if (!usable || !probe_matches(&model, query->description) ||
		    probe_is_registered(providers, &model.public))
			continue;
		if (providers_load_types(providers, err) || add(providers, row, err))
			return -1;
		if (!strcmp(row->name, "on-cpu") &&
		    !probe_is_registered(providers, &model.public) &&
		    add_on_cpu_by_function(providers, &model, err))
			return -1;
	}
	return 0;
}
