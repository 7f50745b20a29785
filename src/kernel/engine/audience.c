#include "kernel/engine/audience.h"

#include <bpf/bpf.h>

#include "kernel/engine/context.h"

#define MOST_INLINE_IDS 16

static const char *const tracked_contexts[KERNEL_TRACKED_COUNT] = {
	[KERNEL_TRACKED_PID] = "pid", [KERNEL_TRACKED_VPID] = "vpid",
	[KERNEL_TRACKED_UID] = "uid", [KERNEL_TRACKED_VUID] = "vuid",
	[KERNEL_TRACKED_GID] = "gid", [KERNEL_TRACKED_VGID] = "vgid",
};

static int fill_set(struct id_set *set, const struct kernel_tracker *tracker,
		    const struct id_set *previous, struct error *err)
{
	buffer_append(&set->ids, tracker->ids, tracker->count * sizeof(uint32_t));
	if (buffer_check(&set->ids, err))
		return -1;
	if (tracker->count <= MOST_INLINE_IDS)
		return 0;
	if (previous && previous->ids.size == set->ids.size &&
	    !memcmp(previous->ids.data, set->ids.data, set->ids.size)) {
		set->map = previous->map;
		return 0;
	}
	set->map = bpf_map_create(BPF_MAP_TYPE_HASH, "sillage_tracked", sizeof(uint32_t), 1,
				  tracker->count, NULL);
	if (set->map < 0)
		return error_refused(err, "make an eBPF map");
	for (size_t i = 0; i < tracker->count; i++)
		if (bpf_map_update_elem(set->map, &tracker->ids[i], "", BPF_ANY))
			return error_refused(err, "fill an eBPF map");
	return 0;
}

int gate_init(struct gate *gate, const struct kernel_audience *audience,
	      const struct gate *previous, struct error *err)
{
	gate->scope = audience->scope;
	for (size_t i = 0; i < KERNEL_TRACKED_COUNT; i++)
		gate->sets[i] = (struct id_set){ audience->trackers[i].restricts, .map = -1 };
	for (size_t i = 0; i < KERNEL_TRACKED_COUNT; i++)
		if (gate->sets[i].restricts && audience->trackers[i].count &&
		    fill_set(&gate->sets[i], &audience->trackers[i],
			     previous ? &previous->sets[i] : NULL, err))
			return -1;
	return 0;
}

void gate_release(struct gate *gate, const struct gate *other)
{
	for (size_t i = 0; i < KERNEL_TRACKED_COUNT; i++) {
		if (!other || other->sets[i].map != gate->sets[i].map)
			descriptor_close(gate->sets[i].map);
		buffer_release(&gate->sets[i].ids);
	}
}

bool gate_admits_all(const struct gate *gate)
{
	for (size_t i = 0; i < KERNEL_TRACKED_COUNT; i++)
		if (gate->sets[i].restricts)
			return false;
	return !gate->scope;
}

/* For the id in R0. */
static void emit_set_test(struct ebpf_emitter *out, const struct id_set *set,
			  struct ebpf_label refused)
{
	const uint32_t *ids = (const uint32_t *)set->ids.data;
	struct ebpf_label admitted = ebpf_label_create(out);

	if (set->map >= 0) {
		ebpf_store(out, 4, FRAME, -8, R0);
		emit_map(out, R1, set->map);
		emit_sum(out, R2, FRAME, -8);
		ebpf_call(out, BPF_FUNC_map_lookup_elem);
		ebpf_jump_imm(out, BPF_JEQ, R0, 0, refused);
		return;
	}
	for (size_t i = 0; i < set->ids.size / sizeof(*ids); i++) {
		ebpf_set(out, R1, ids[i]);
		ebpf_jump(out, BPF_JEQ, R0, R1, admitted);
	}
	ebpf_goto(out, refused);
	ebpf_label_place(out, admitted);
}

void emit_gate(struct builder *builder, const struct gate *gate, struct ebpf_label refused)
{
	if (gate->scope)
		emit_scope_test(builder, gate->scope, refused);
	for (size_t i = 0; i < KERNEL_TRACKED_COUNT; i++) {
		if (!gate->sets[i].restricts)
			continue;
		emit_call(builder, context_named(tracked_contexts[i])->routine);
		emit_set_test(&builder->emitter, &gate->sets[i], refused);
	}
}
