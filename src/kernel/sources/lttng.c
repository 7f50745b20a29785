/* Where LTTng's events differ from the kernel's. Fields that only the kernel has are kept. */
#include <stdio.h>

#include "kernel/sources/tracepoint.h"

#define MAX_RT_PRIO 100
/* The size of struct upid, and where its members are. */
#define UPID_SIZE 16
#define UPID_NAMESPACE 8

/* The bits of `rwbs`. */
enum {
	WRITE = 1,
	DISCARD = 2,
	READ = 4,
	READ_AHEAD = 8,
	SYNC = 32,
	META = 64,
	SECURE = 128,
	FLUSH = 256,
	FUA = 512,
	PREFLUSH = 1024
};
#define MOST_RWBS_LETTERS 7

/* The first row that suits an event replaces the start of its name. */
static const struct renaming {
	const char *system, *start, *replacement;
} renamings[] = {
	{ "irq", "irq_", "irq_" },
	{ "irq", "", "irq_" },
	{ "irq_vectors", "", "x86_irq_vectors_" },
	{ "exceptions", "", "x86_exceptions_" },
	{ "timer", "hrtimer_setup", "timer_hrtimer_init" },
	{ "timer", "timer_", "timer_" },
	{ "timer", "", "timer_" },
	{ "net", "netif_", "net_if_" },
	{ "net", "napi_", "net_napi_" },
	{ "skb", "kfree_skb", "skb_kfree" },
	{ "skb", "consume_skb", "skb_consume" },
	{ "kmem", "kmem_", "kmem_" },
	{ "kmem", "", "kmem_" },
	{ "power", "power_", "power_" },
	{ "power", "", "power_" },
	{ "printk", "", "printk_" },
	{ "raw_syscalls", "", "raw_syscalls_" },
};

void tracepoint_lttng_name(const char *system, const char *name, char *out, size_t size)
{
	for (const struct renaming *row = renamings; row < renamings + ARRAY_SIZE(renamings); row++)
		if (!strcmp(row->system, system) &&
		    !strncmp(name, row->start, strlen(row->start))) {
			snprintf(out, size, "%s%s", row->replacement, name + strlen(row->start));
			return;
		}
	snprintf(out, size, "%s", name);
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

static void add_path(struct tracepoint *tracepoint, const char *name, const char *path)
{
	const struct kernel_value *value = tracepoint_path(tracepoint, path);

	if (value)
		draft_add(&tracepoint->draft, field_integer(name, 4, true), value);
}

/* Of one side of a fork, in its own PID namespace: that namespace, and the child's id there. */
static void add_namespace(struct tracepoint *tracepoint, bool is_child)
{
	struct draft *draft = &tracepoint->draft;
	const struct kernel_value *level =
		tracepoint_path(tracepoint, is_child ? "1.thread_pid.level" : "0.thread_pid.level");
	const struct kernel_value *ids = tracepoint_path(
		tracepoint, is_child ? "1.thread_pid.numbers" : "0.thread_pid.numbers");
	const struct kernel_value *inode =
		tracepoint_path(tracepoint, "0.nsproxy.pid_ns_for_children.ns.inum");
	const struct kernel_value *own;

	if (!level || !ids || !inode)
		return;
	own = value_pair(draft, KERNEL_ADD, ids,
			 value_with(draft, KERNEL_MULTIPLY, level, UPID_SIZE));
	/* `inode` serves only to tell where a namespace has its number. */
	draft_add(draft, field_integer(is_child ? "child_ns_inum" : "parent_ns_inum", 4, false),
		  value_of(draft, KERNEL_LOAD, 4, false, inode->number,
			   value_of(draft, KERNEL_LOAD, 8, false, UPID_NAMESPACE, own)));
	if (is_child)
		draft_add(draft, field_integer("child_vtid", 4, true),
			  value_of(draft, KERNEL_LOAD, 4, true, 0, own));
}

static void follow_scheduler(struct tracepoint *tracepoint)
{
	struct draft *draft = &tracepoint->draft;

	for (size_t i = 0; i < draft_count(draft); i++) {
		struct draft_field *at = draft_at(draft, i);
		const char *name = at->field.name;

		if (!strcmp(name, "pid") || ends_with(name, "_pid"))
			at->field.name = draft_text(draft, "%.*stid",
						    (int)(strlen(name) - strlen("pid")), name);
		else if (ends_with(name, "prio"))
			at->fetch.value =
				value_with(draft, KERNEL_SUBTRACT, at->fetch.value, MAX_RT_PRIO);
	}
	if (!strcmp(tracepoint->name, "sched_process_fork") &&
	    tracepoint->site.kind == KERNEL_RAW_TRACEPOINT) {
		add_path(tracepoint, "parent_pid", "0.tgid");
		add_namespace(tracepoint, false);
		add_path(tracepoint, "child_pid", "1.tgid");
		add_namespace(tracepoint, true);
	}
}

static void follow_interrupts(struct tracepoint *tracepoint)
{
	static const struct sillage_enum_entry names[] = {
		{ "HI", 0, 0 },
		{ "TIMER", 1, 1 },
		{ "NET_TX", 2, 2 },
		{ "NET_RX", 3, 3 },
		{ "BLOCK", 4, 4 },
		{ "IRQ_POLL", 5, 5 },
		{ "TASKLET", 6, 6 },
		{ "SCHED", 7, 7 },
		{ "HRTIMER", 8, 8 },
		{ "RCU", 9, 9 },
		{ 0 },
	};
	const struct draft_field *vector = draft_find(&tracepoint->draft, "vec");

	if (vector)
		draft_add(&tracepoint->draft,
			  (struct sillage_field){ "name", .size = 1, .entries = names },
			  vector->fetch.value);
}

/* The kernel writes letters. F is a flush before the operation, that operation, or FUA after it. */
static const struct kernel_value *rwbs_bits(struct draft *draft, int64_t offset, size_t count)
{
	static const int letters[][2] = { { 'W', WRITE },  { 'R', READ },	{ 'D', DISCARD },
					  { 'E', SECURE }, { 'A', READ_AHEAD }, { 'S', SYNC },
					  { 'M', META } };
	const struct kernel_value *zero = value_constant(draft, 0), *rest = zero;
	const struct kernel_value *flush_or_fua =
		value_choose(draft,
			     value_with(draft, KERNEL_EQUAL,
					value_of(draft, KERNEL_RECORD, 1, false, offset), 'F'),
			     value_constant(draft, FLUSH), value_constant(draft, FUA));

	for (int64_t at = (int64_t)count - 1; at >= 0; at--) {
		const struct kernel_value *letter =
			value_of(draft, KERNEL_RECORD, 1, false, offset + at);
		const struct kernel_value *bit = value_choose(
			draft, value_with(draft, KERNEL_EQUAL, letter, 'F'),
			at == 1 ? flush_or_fua : value_constant(draft, at ? FUA : PREFLUSH), zero);

		for (size_t i = 0; i < ARRAY_SIZE(letters); i++)
			bit = value_choose(draft,
					   value_with(draft, KERNEL_EQUAL, letter, letters[i][0]),
					   value_constant(draft, letters[i][1]), bit);
		rest = value_choose(draft, letter, value_pair(draft, KERNEL_OR, rest, bit), zero);
	}
	return rest;
}

static void follow_block(struct tracepoint *tracepoint)
{
	struct draft *draft = &tracepoint->draft;
	struct draft_field *rwbs = draft_find(draft, "rwbs");
	const struct kernel_value *tid = tracepoint_path(tracepoint, "current.pid");

	if (rwbs && rwbs->field.shape == SILLAGE_SHAPE_ARRAY) {
		rwbs->fetch.value = rwbs_bits(draft, rwbs->fetch.value->number,
					      MIN(rwbs->field.length, MOST_RWBS_LETTERS));
		rwbs->field = field_integer("rwbs", 4, false);
	}
	if (tid && draft_find(draft, "comm"))
		draft_insert(draft, "comm", field_integer("tid", 4, true), tid);
}

static void follow_packets(struct tracepoint *tracepoint)
{
	struct draft_field *socket = draft_find(&tracepoint->draft, "rx_sk");

	if (socket)
		socket->field.name = "rx_skaddr";
}

void tracepoint_follow_lttng(struct tracepoint *tracepoint)
{
	static const struct {
		const char *system;
		void (*follow)(struct tracepoint *);
	} systems[] = { { "sched", follow_scheduler },
			{ "irq", follow_interrupts },
			{ "block", follow_block },
			{ "skb", follow_packets } };

	for (size_t i = 0; i < ARRAY_SIZE(systems); i++)
		if (!strcmp(systems[i].system, tracepoint->system))
			systems[i].follow(tracepoint);
}
