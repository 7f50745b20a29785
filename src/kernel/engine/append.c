/*
 * The writers of ring/writer.c and ring/counters.h, in eBPF. Holding a scratch slot makes a program
 * the one writer of its ring, and x86 keeps stores in order, so a commit is plain stores.
 */
#include "kernel/engine/firing.h"
#include "ring/record.h"

#define RING_AT(member) ((int)offsetof(struct ring, member))
#define MARK_AT(member) ((int)offsetof(struct ring_mark, member))
#define SLOT_AT(member) (RING_AT(slots) + (int)offsetof(struct ring_slot, member))

#define SOURCE R6 /* the scratch slot */
#define RING R7
#define SIZE R8
#define DATA R9
/* Between the last call to a helper and the copy. */
#define POSITION R4
#define HEADER_SIZE R5

enum {
	KEY_SLOT = -8,
	ID_SLOT = -16,
	NOW_SLOT = -24,
	BEFORE_SLOT = -32, /* the time of the last record */
	HEADER_SLOT = -40,
	END_SLOT = -48 /* the position after the record */
};

struct appender {
	struct ebpf_emitter *out;
	const struct kernel_rings *rings;
	const struct ring_array *array;
	struct ebpf_label is_full;
};

static void emit_ring_address(struct ebpf_emitter *out, const struct kernel_rings *rings, int index,
			      struct ebpf_label invalid)
{
	ebpf_jump_imm(out, BPF_JGE, index, (int32_t)geometry_ring_count(&rings->geometry), invalid);
	ebpf_alu_imm(out, BPF_MUL, index, sizeof(struct ring));
	emit_map_address(out, RING, rings->control_map, 0);
	ebpf_alu(out, BPF_ADD, RING, index);
}

static void emit_add_one(struct ebpf_emitter *out, int base, int16_t offset)
{
	ebpf_set(out, R1, 1);
	ebpf_atomic(out, BPF_ADD, 8, base, offset, R1);
}

/* dst = RING, moved so that SLOT_AT() is in the slot that `head` selects. */
static void emit_slot(struct ebpf_emitter *out, int dst, int head)
{
	ebpf_alu(out, BPF_MOV, dst, head);
	ebpf_alu_imm(out, BPF_AND, dst, 1);
	ebpf_alu_imm(out, BPF_MUL, dst, sizeof(struct ring_slot));
	ebpf_alu(out, BPF_ADD, dst, RING);
}

/* R0 = the time, never before the last record's, which goes in R1. */
static void read_front(struct ebpf_emitter *out)
{
	struct ebpf_label is_later = ebpf_label_create(out);

	ebpf_call(out, BPF_FUNC_ktime_get_ns);
	ebpf_load(out, 8, R1, RING, RING_AT(head));
	emit_slot(out, R2, R1);
	ebpf_load(out, 8, R1, R2, SLOT_AT(time));
	ebpf_load(out, 8, POSITION, R2, SLOT_AT(position));
	ebpf_jump(out, BPF_JGE, R0, R1, is_later);
	ebpf_alu(out, BPF_MOV, R0, R1);
	ebpf_label_place(out, is_later);
	ebpf_store(out, 8, FRAME, NOW_SLOT, R0);
	ebpf_store(out, 8, FRAME, BEFORE_SLOT, R1);
}

/* The first word of the header that ring/record.h describes, and its size. */
static void make_header(struct ebpf_emitter *out)
{
	struct ebpf_label medium = ebpf_label_create(out), extended = ebpf_label_create(out),
			  done = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R2, R0);
	ebpf_alu(out, BPF_SUB, R2, R1);
	ebpf_load(out, 8, R1, FRAME, ID_SLOT);
	ebpf_jump_imm(out, BPF_JGE, R1, HEADER_MEDIUM, medium);
	ebpf_jump_imm(out, BPF_JGE, R2, 1 << 24, medium);
	ebpf_alu_imm(out, BPF_LSH, R0, 8);
	ebpf_set(out, HEADER_SIZE, 4);
	ebpf_goto(out, done);

	ebpf_label_place(out, medium);
	ebpf_alu_imm(out, BPF_LSH, R1, 8);
	ebpf_alu_imm(out, BPF_RSH, R2, 32);
	ebpf_jump_imm(out, BPF_JGT, R1, UINT16_MAX << 8, extended);
	ebpf_jump_imm(out, BPF_JNE, R2, 0, extended);
	ebpf_alu_imm(out, BPF_OR, R1, HEADER_MEDIUM);
	ebpf_alu_imm(out, BPF_LSH, R0, 24);
	ebpf_set(out, HEADER_SIZE, 7);
	ebpf_goto(out, done);

	ebpf_label_place(out, extended);
	ebpf_alu_imm(out, BPF_OR, R1, HEADER_EXTENDED);
	ebpf_alu_imm(out, BPF_LSH, R0, 40);
	ebpf_set(out, HEADER_SIZE, HEADER_MAX_SIZE);

	ebpf_label_place(out, done);
	ebpf_alu(out, BPF_OR, R0, R1);
	ebpf_store(out, 8, FRAME, HEADER_SLOT, R0);
}

static int subbuf_shift(const struct appender *appender)
{
	return __builtin_ctz(appender->rings->geometry.subbuf_size);
}

static void emit_offset_in_subbuf(const struct appender *appender, int dst)
{
	ebpf_alu(appender->out, BPF_MOV, dst, POSITION);
	ebpf_alu_imm(appender->out, BPF_AND, dst, (1 << subbuf_shift(appender)) - 1);
}

static void emit_place(const struct appender *appender, int dst)
{
	ebpf_alu(appender->out, BPF_MOV, dst, POSITION);
	ebpf_extend_zero(appender->out, dst, 4);
	ebpf_alu_imm(appender->out, BPF_RSH, dst, subbuf_shift(appender));
}

/* For the place in R2. */
static void write_mark(const struct appender *appender)
{
	const struct ring_geometry *geometry = &appender->rings->geometry;
	size_t count = geometry_ring_count(geometry), places = geometry_places(geometry);
	struct ebpf_emitter *out = appender->out;

	ebpf_load(out, 4, R0, SOURCE, offsetof(struct scratch, ring));
	ebpf_alu_imm(out, BPF_MUL, R0, (int32_t)places);
	ebpf_alu(out, BPF_ADD, R0, R2);
	ebpf_jump_imm(out, BPF_JGE, R0, (int32_t)(count * places), appender->is_full);
	ebpf_alu_imm(out, BPF_MUL, R0, sizeof(struct ring_mark));
	emit_map_address(out, R1, appender->rings->control_map, count * sizeof(struct ring));
	ebpf_alu(out, BPF_ADD, R1, R0);

	ebpf_load(out, 8, R0, FRAME, BEFORE_SLOT);
	ebpf_store(out, 8, R1, MARK_AT(time), R0);
	ebpf_load(out, 8, R0, RING, RING_AT(head));
	ebpf_store(out, 8, R1, MARK_AT(records), R0);
	ebpf_load(out, 8, R0, RING, RING_AT(lost_full));
	ebpf_load(out, 8, R3, RING, RING_AT(lost_too_large));
	ebpf_alu(out, BPF_ADD, R0, R3);
	ebpf_store(out, 8, R1, MARK_AT(lost), R0);
	emit_offset_in_subbuf(appender, R0);
	ebpf_store(out, 8, R1, MARK_AT(previous_size), R0);
}

/* Moves POSITION to the next sub-buffer, if the consumer is done with it. */
static void open_next(const struct appender *appender)
{
	const struct ring_geometry *geometry = &appender->rings->geometry;
	struct ebpf_emitter *out = appender->out;

	if (!geometry->overwrites) {
		ebpf_alu(out, BPF_MOV, R0, POSITION);
		ebpf_alu_imm(out, BPF_RSH, R0, 32);
		ebpf_load(out, 4, R1, RING, RING_AT(consumed));
		ebpf_alu(out, BPF_SUB, R0, R1);
		ebpf_extend_zero(out, R0, 4);
		ebpf_jump_imm(out, BPF_JGE, R0, (int32_t)geometry->subbuf_count - 1,
			      appender->is_full);
	}
	emit_place(appender, R2);
	emit_sum(out, R2, R2, 1);
	ebpf_alu_imm(out, BPF_MOD, R2, (int32_t)geometry_places(geometry));
	write_mark(appender);
	ebpf_alu_imm(out, BPF_RSH, POSITION, 32);
	emit_sum(out, POSITION, POSITION, 1);
	ebpf_alu_imm(out, BPF_LSH, POSITION, 32);
	ebpf_alu_imm(out, BPF_LSH, R2, subbuf_shift(appender));
	ebpf_alu(out, BPF_OR, POSITION, R2);
}

/* Moves DATA to where the record goes. */
static void find_room(const struct appender *appender)
{
	int32_t subbuf_size = (int32_t)appender->array->subbuf_size;
	int32_t places = (int32_t)geometry_places(&appender->rings->geometry);
	struct ebpf_emitter *out = appender->out;
	struct ebpf_label fits = ebpf_label_create(out);

	emit_offset_in_subbuf(appender, R0);
	ebpf_alu(out, BPF_ADD, R0, HEADER_SIZE);
	ebpf_alu(out, BPF_ADD, R0, SIZE);
	ebpf_jump_imm(out, BPF_JLE, R0, subbuf_size - RING_SLACK, fits);
	open_next(appender);
	ebpf_label_place(out, fits);

	emit_place(appender, R0);
	ebpf_alu_imm(out, BPF_MUL, R0, subbuf_size);
	emit_offset_in_subbuf(appender, R1);
	ebpf_alu(out, BPF_ADD, R0, R1);
	ebpf_jump_imm(out, BPF_JGE, R0, places * subbuf_size, appender->is_full);
	ebpf_alu(out, BPF_ADD, DATA, R0);
}

/* A small record is copied by whole words, which may go into the slack. */
static void copy_record(struct ebpf_emitter *out)
{
	struct ebpf_label is_large = ebpf_label_create(out), done = ebpf_label_create(out);
	const int most_inline = 64;

	ebpf_load(out, 8, R0, FRAME, HEADER_SLOT);
	ebpf_store(out, 8, DATA, 0, R0);
	ebpf_load(out, 8, R0, FRAME, NOW_SLOT);
	ebpf_alu_imm(out, BPF_RSH, R0, 24);
	ebpf_store(out, 8, DATA, 8, R0);
	ebpf_alu(out, BPF_ADD, DATA, HEADER_SIZE);

	ebpf_jump_imm(out, BPF_JGT, SIZE, most_inline, is_large);
	for (int16_t at = 0; at < most_inline; at += 8) {
		ebpf_jump_imm(out, BPF_JLE, SIZE, at, done);
		ebpf_load(out, 8, R0, SOURCE, (int16_t)(SCRATCH_DATA + at));
		ebpf_store(out, 8, DATA, at, R0);
	}
	ebpf_goto(out, done);
	ebpf_label_place(out, is_large);
	ebpf_alu(out, BPF_MOV, R1, DATA);
	ebpf_alu(out, BPF_MOV, R2, SIZE);
	emit_sum(out, R3, SOURCE, SCRATCH_DATA);
	ebpf_call(out, BPF_FUNC_probe_read_kernel);
	ebpf_label_place(out, done);
}

static void commit(struct ebpf_emitter *out)
{
	ebpf_load(out, 8, R1, RING, RING_AT(head));
	emit_sum(out, R1, R1, 1);
	emit_slot(out, R2, R1);
	ebpf_load(out, 8, R0, FRAME, NOW_SLOT);
	ebpf_store(out, 8, R2, SLOT_AT(time), R0);
	ebpf_load(out, 8, R0, FRAME, END_SLOT);
	ebpf_store(out, 8, R2, SLOT_AT(position), R0);
	ebpf_store(out, 8, RING, RING_AT(head), R1);
}

static void finish(struct ebpf_emitter *out, bool is_lost)
{
	emit_scratch_release(out, SOURCE);
	emit_return(out, is_lost);
}

/* For the ring whose number is in R1. */
static void append(const struct appender *appender)
{
	struct ebpf_emitter *out = appender->out;

	emit_sum(out, R1, R1, -(int32_t)appender->array->first);
	ebpf_store(out, 4, FRAME, KEY_SLOT, R1);
	emit_map(out, R1, appender->array->map);
	emit_sum(out, R2, FRAME, KEY_SLOT);
	ebpf_call(out, BPF_FUNC_map_lookup_elem);
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, appender->is_full);
	ebpf_alu(out, BPF_MOV, DATA, R0);

	read_front(out);
	make_header(out);
	find_room(appender);
	ebpf_alu(out, BPF_ADD, POSITION, HEADER_SIZE);
	ebpf_alu(out, BPF_ADD, POSITION, SIZE);
	ebpf_store(out, 8, FRAME, END_SLOT, POSITION);
	copy_record(out);
	commit(out);
	finish(out, false);
}

void rings_append(struct builder *builder, const void *subject)
{
	const struct kernel_rings *rings = subject;
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label invalid = ebpf_label_create(out), is_closed = ebpf_label_create(out),
			  too_large = ebpf_label_create(out), is_full = ebpf_label_create(out),
			  is_nested = ebpf_label_create(out);
	uint32_t capacity = rings->lanes.subbuf_size - RING_SLACK - HEADER_MAX_SIZE;

	emit_scratch_address(builder, SOURCE, R1, invalid);
	ebpf_store(out, 8, FRAME, ID_SLOT, R2);
	ebpf_alu(out, BPF_MOV, SIZE, R3);
	ebpf_load(out, 4, R0, SOURCE, offsetof(struct scratch, ring));
	emit_ring_address(out, rings, R0, is_closed);
	ebpf_load(out, 4, R0, RING, RING_AT(is_open));
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, is_closed);
	ebpf_jump_imm(out, BPF_JGT, SIZE, (int32_t)MIN(capacity, KERNEL_MAX_RECORD), too_large);

	ebpf_load(out, 4, R1, SOURCE, offsetof(struct scratch, ring));
	ebpf_jump_imm(out, BPF_JGE, R1, (int32_t)rings->lanes.first, is_nested);
	append(&(struct appender){ out, rings, &rings->own, is_full });
	ebpf_label_place(out, is_nested);
	append(&(struct appender){ out, rings, &rings->lanes, is_full });

	ebpf_label_place(out, is_full);
	emit_add_one(out, RING, RING_AT(lost_full));
	finish(out, true);
	ebpf_label_place(out, too_large);
	emit_add_one(out, RING, RING_AT(lost_too_large));
	finish(out, true);
	ebpf_label_place(out, is_closed);
	finish(out, false);
	ebpf_label_place(out, invalid);
	emit_return(out, false);
}

void rings_lose(struct builder *builder, const void *rings)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label is_closed = ebpf_label_create(out);

	ebpf_call(out, BPF_FUNC_get_smp_processor_id);
	emit_ring_address(out, rings, R0, is_closed);
	ebpf_load(out, 4, R0, RING, RING_AT(is_open));
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, is_closed);
	emit_add_one(out, RING, RING_AT(lost_full));
	emit_return(out, true);
	ebpf_label_place(out, is_closed);
	emit_return(out, false);
}

/* Takes the number of the counter. The addition is atomic, as an interrupt may count too. */
void counters_increment(struct builder *builder, const void *subject)
{
	const struct kernel_counters *counters = subject;
	int32_t row = (int32_t)counters_row_length(&counters->geometry);
	int32_t rows = (int32_t)counters->geometry.cpu_count;
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label done = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R6, R1);
	if (rows > 1) {
		ebpf_call(out, BPF_FUNC_get_smp_processor_id);
		ebpf_alu_imm(out, BPF_MUL, R0, row);
		ebpf_alu(out, BPF_ADD, R6, R0);
	}
	ebpf_jump_imm(out, BPF_JGE, R6, rows * row, done);
	ebpf_alu_imm(out, BPF_MUL, R6, sizeof(uint64_t));
	emit_map_address(out, R2, counters->map, 0);
	ebpf_alu(out, BPF_ADD, R2, R6);
	emit_add_one(out, R2, 0);
	ebpf_label_place(out, done);
	emit_return(out, 0);
}
