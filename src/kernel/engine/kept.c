/*
 * The words that threads keep are in a hash map, by thread. Nothing is told when a thread ends:
 * the entry that has gone unused the longest makes room for a new one.
 */
#include <bpf/bpf.h>

#include "kernel/engine/firing.h"
#include "kernel/engine/program.h"

#define MOST_THREADS 32768
#define WORDS_SIZE (KERNEL_KEPT_WORDS * (int)sizeof(uint64_t))
#define KEY_SLOT (-8)
#define ZEROS_SLOT (KEY_SLOT - WORDS_SIZE)

int kept_map_create(struct error *err)
{
	int map = bpf_map_create(BPF_MAP_TYPE_LRU_HASH, "sillage_kept", sizeof(uint64_t),
				 WORDS_SIZE, MOST_THREADS, NULL);

	return map < 0 ? error_refused(err, "make an eBPF map") : map;
}

static void emit_map_and_key(struct ebpf_emitter *out, int map)
{
	emit_map(out, R1, map);
	emit_sum(out, R2, FRAME, KEY_SLOT);
}

/* R0 = the thread's words, or NULL. */
static void emit_lookup(struct ebpf_emitter *out, int map)
{
	ebpf_call(out, BPF_FUNC_get_current_pid_tgid);
	ebpf_store(out, 8, FRAME, KEY_SLOT, R0);
	emit_map_and_key(out, map);
	ebpf_call(out, BPF_FUNC_map_lookup_elem);
}

/* R0 = the address of the word numbered R6, among those at R0. */
static void emit_word_address(struct ebpf_emitter *out)
{
	ebpf_alu_imm(out, BPF_AND, R6, KERNEL_KEPT_WORDS - 1);
	ebpf_alu_imm(out, BPF_LSH, R6, 3);
	ebpf_alu(out, BPF_ADD, R0, R6);
}

/* Takes the word's number. */
static void read_word(struct builder *builder, const void *map)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label absent = ebpf_label_create(out);

	ebpf_alu(out, BPF_MOV, R6, R1);
	emit_lookup(out, *(const int *)map);
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, absent);
	emit_word_address(out);
	ebpf_load(out, 8, R0, R0, 0);
	ebpf_exit(out);
	ebpf_label_place(out, absent);
	emit_return(out, 0);
}

/* Takes the word's number and its value. */
static void write_word(struct builder *builder, const void *subject)
{
	struct ebpf_emitter *out = &builder->emitter;
	struct ebpf_label found = ebpf_label_create(out), done = ebpf_label_create(out);
	int map = *(const int *)subject;

	ebpf_alu(out, BPF_MOV, R6, R1);
	ebpf_alu(out, BPF_MOV, R7, R2);
	emit_lookup(out, map);
	ebpf_jump_imm(out, BPF_JNE, R0, 0, found);
	for (int at = 0; at < WORDS_SIZE; at += 8)
		ebpf_store_imm(out, 8, FRAME, (int16_t)(ZEROS_SLOT + at), 0);
	emit_map_and_key(out, map);
	emit_sum(out, R3, FRAME, ZEROS_SLOT);
	ebpf_set(out, R4, BPF_NOEXIST);
	ebpf_call(out, BPF_FUNC_map_update_elem);
	emit_lookup(out, map);
	ebpf_jump_imm(out, BPF_JEQ, R0, 0, done);
	ebpf_label_place(out, found);
	emit_word_address(out);
	ebpf_store(out, 8, R0, 0, R7);
	ebpf_label_place(out, done);
	emit_return(out, 0);
}

void emit_kept(const struct firing *firing, uint32_t word)
{
	if (*firing->kept_map < 0) {
		ebpf_set(firing->out, R0, 0);
		return;
	}
	ebpf_set(firing->out, R1, word);
	emit_call(firing->builder, (struct routine){ read_word, firing->kept_map, 1 });
}

void emit_keeps(const struct firing *firing)
{
	for (const struct kernel_keep *keep = firing->site->keeps; keep->value; keep++) {
		emit_value(firing, keep->value);
		ebpf_alu(firing->out, BPF_MOV, R2, R0);
		ebpf_set(firing->out, R1, keep->word);
		emit_call(firing->builder, (struct routine){ write_word, firing->kept_map, 2 });
	}
}
