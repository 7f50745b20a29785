/* What the routines ask of the kernel, and how a firing starts and ends there. */
#define D_IN_KERNEL

#include <asm/ptrace.h>

#include "druntime/routines.h"

#define CHUNK (64U << 10)
#define MOST_ROUNDS (1U << 23)
#define MOST_ERRNO 4095
#define SIGNAL_COUNT 65
#define USER_CODE_64 0x33

/* The linker writes these for the running kernel's types. */
uint64_t task_pid(void);
uint64_t task_tid(void);
uint64_t task_parent_pid(void);
uint64_t task_key(void);
uint64_t task_descends_from(uint64_t pid);
/* The address of the name of the file that is mapped there, or 0. */
uint64_t task_file_name(uint64_t address);

/* The verifier must see the bound on the very register that is passed. */
static ALWAYS_INLINE uint64_t at_most_a_chunk(uint64_t size)
{
	__asm__("if %0 <= %1 goto +1; %0 = %1" : "+r"(size) : "i"(CHUNK));
	return size;
}

struct moving {
	uint64_t to, from, size;
};

STEP(move_byte_from_end, moving)
{
	s->size--;
	*byte_at(m, s->to + s->size) = *byte_at(m, s->from + s->size);
	return true;
}

STEP(move_byte, moving)
{
	*byte_at(m, s->to + round) = *byte_at(m, s->from + round);
	return true;
}

static ALWAYS_INLINE bool read_chunk(d_handle m, uint64_t to, const void *from, uint64_t size)
{
	return !bpf_probe_read_kernel(byte_at(m, to), at_most_a_chunk(size), from);
}

STEP(move_chunk, moving)
{
	return read_chunk(m, s->to + round * CHUNK, byte_at(m, s->from + round * CHUNK),
			  s->size - round * CHUNK);
}

ROUTINE(host_move, uint64_t to, uint64_t from, uint64_t size)
{
	struct moving s = { to, from, size };

	if (to - from < size)
		REPEAT(m, move_byte_from_end, size, s);
	else if (from - to < size)
		REPEAT(m, move_byte, size, s);
	else if (size > CHUNK)
		REPEAT(m, move_chunk, (size + CHUNK - 1) / CHUNK, s);
	else
		read_chunk(m, to, byte_at(m, from), size);
	return 0;
}

STEP(clear_line, moving)
{
	volatile uint64_t *words = (any_64 *)byte_at(m, s->to + round * D_LINE);

	_Pragma("GCC unroll 8") for (int i = 0; i < D_LINE / 8; i++) words[i] = 0;
	return true;
}

ROUTINE(host_clear, uint64_t to, uint64_t size)
{
	struct moving s = { to, 0, size };

	if (size == 8) {
		*(any_64 *)byte_at(m, to) = 0;
		return 0;
	}
	if (size >= D_LINE)
		REPEAT(m, clear_line, size / D_LINE, s);
	if (size % D_LINE)
		read_chunk(m, to + size - size % D_LINE, byte_at(m, LAYOUT(m, zeros)),
			   size % D_LINE);
	return 0;
}

struct measuring {
	uint64_t start, length;
};

SHORT_STEP(measure_word, measuring)
{
	uint64_t word = *(const any_64 *)byte_at(m, s->start + s->length);
	uint64_t nuls = nuls_in(word);

	/* The ones below the first NUL's top bit, one from each byte, are summed by a product. */
	s->length += (((nuls - 1) & ~nuls) >> 7 & EACH_BYTE) * EACH_BYTE >> 56;
	return !nuls;
}

ROUTINE(host_length, uint64_t start, uint64_t most)
{
	struct measuring s = { start, 0 };

	REPEAT_SHORT(m, measure_word, (most + 7) / 8, s);
	return MIN(s.length, most);
}

static ALWAYS_INLINE bool read_foreign(d_handle m, uint64_t to, uint64_t address, uint64_t size)
{
	if ((int64_t)address < 0)
		return read_chunk(m, to, (const void *)address, size);
	return !bpf_probe_read_user(byte_at(m, to), at_most_a_chunk(size), (const void *)address);
}

STEP(read_more, moving)
{
	if (!read_foreign(m, s->to + round * CHUNK, s->from + round * CHUNK, s->size))
		return false;
	s->size -= MIN(s->size, CHUNK);
	return true;
}

ROUTINE(host_read, uint64_t to, uint64_t address, uint64_t size)
{
	struct moving s = { to, address, size };

	if (size <= CHUNK)
		return read_foreign(m, to, address, size);
	REPEAT(m, read_more, (size + CHUNK - 1) / CHUNK, s);
	return !s.size;
}

STEP(write_more, moving)
{
	uint64_t size = at_most_a_chunk(s->size - 1) + 1;

	if (bpf_probe_write_user((void *)s->to, byte_at(m, s->from), size))
		return false;
	*s = (struct moving){ s->to + size, s->from + size, s->size - size };
	return s->size;
}

ROUTINE(host_write, uint64_t address, uint64_t from, uint64_t size)
{
	struct moving s = { address, from, size };

	REPEAT(m, write_more, (size + CHUNK - 1) / CHUNK, s);
	return !s.size;
}

ROUTINE(host_read_string, uint64_t to, uint64_t address, uint64_t size)
{
	const void *from = (const void *)address;
	long taken =
		(int64_t)address < 0
			? bpf_probe_read_kernel_str(byte_at(m, to), at_most_a_chunk(size), from)
			: bpf_probe_read_user_str(byte_at(m, to), at_most_a_chunk(size), from);

	/* Older kernels do not count the NUL of a process's empty string. */
	return taken < 0 ? 0 : MAX(taken, 1);
}

/*
 * The kernel brings a task's time on CPUs up to date only now and then, so we keep our own. It
 * starts when the task first asks for it.
 */
static ALWAYS_INLINE uint64_t time_on_cpus(d_handle m)
{
	uint64_t task = bpf_get_current_task(), *switched_at = &cpu_of(m)->switched_at;
	const uint64_t *total = bpf_map_lookup_elem(MARKED(void *, D_MARK_TIMES), &task);
	uint64_t now = bpf_ktime_get_ns(), first = 1;

	if (!*switched_at)
		*switched_at = now;
	if (total)
		return *total + now - *switched_at;
	bpf_map_update_elem(MARKED(void *, D_MARK_TIMES), &task, &first, BPF_NOEXIST);
	return first + now - *switched_at;
}

ROUTINE(do_switch)
{
	struct d_cpu *cpu = at(m, d_cpu_offset(bpf_get_smp_processor_id()), D_LINE);
	uint64_t task = bpf_get_current_task(), now = bpf_ktime_get_ns();
	uint64_t *total = bpf_map_lookup_elem(MARKED(void *, D_MARK_TIMES), &task);

	if (total && cpu->switched_at)
		*total += now - cpu->switched_at;
	cpu->switched_at = now;
	return 0;
}

/* The frames of the kernel's stack as a text, without ours. Older kernels give the top twice. */
static ALWAYS_INLINE uint64_t stack_of(d_handle m)
{
	const struct d_kernel_machine *machine = machine_of(m);
	uint64_t start = m + LAYOUT(m, slot_size) - D_KERNEL_STACK_SIZE, own = machine->own_frames;
	const uint64_t *frames = word_at(m, start);

	if (own && frames[0] == frames[1])
		own++;
	return text_part(text_make(start, 0), MIN(8 * own, machine->stack_size),
			 machine->stack_size);
}

ROUTINE(do_execname)
{
	bpf_get_current_comm(byte_at(m, m + D_SLOT_NAME), D_NAME_SIZE);
	return D_ADDRESS(D_REGION_NAME, 0);
}

ROUTINE(host_builtin, uint64_t which)
{
	const struct d_kernel_machine *machine = machine_of(m);

	switch (which) {
	case D_VTIMESTAMP:
		return time_on_cpus(m);
	case D_WALLTIMESTAMP:
		return do_timestamp(m) + load_relaxed(&control_of(m)->wall_offset);
	case D_PID:
		return task_pid();
	case D_TID:
		return task_tid();
	case D_PPID:
		return task_parent_pid();
	case D_UID:
		return (uint32_t)bpf_get_current_uid_gid();
	case D_GID:
		return bpf_get_current_uid_gid() >> 32;
	case D_ERRNO:
		return -machine->result <= MOST_ERRNO ? -machine->result : 0;
	case D_CALLER:
		return text_length(stack_of(m)) >= 16 ? *word_at(m, text_start(stack_of(m)) + 8)
						      : 0;
	case D_STACKDEPTH:
		return text_length(stack_of(m)) / 8;
	case D_CURTHREAD:
		return bpf_get_current_task();
	case D_THREAD_KEY:
		return task_key();
	case D_EXECNAME:
		return do_execname(m);
	default:
		return 0;
	}
}

ROUTINE(do_stack, uint64_t to, uint64_t frames)
{
	uint64_t start = do_resolve(m, to, 8 * frames, true), stack = stack_of(m);

	if (!start)
		return 0;
	host_clear(m, start, 8 * frames);
	return host_move(m, start, text_start(stack), MIN(8 * frames, text_length(stack)));
}

struct climbing {
	uint64_t to, count, fp;
	uint64_t frame[2]; /* the caller's frame pointer, and the return address */
};

static ALWAYS_INLINE void note_frame(d_handle m, struct climbing *s, uint64_t ip)
{
	if (s->to)
		*word_at(m, s->to + 8 * s->count) = ip;
	s->count++;
}

STEP(climb_frame, climbing)
{
	if (bpf_probe_read_user(s->frame, sizeof(s->frame), (const void *)s->fp) || !s->frame[1])
		return false;
	note_frame(m, s, s->frame[1]);
	if (s->frame[0] <= s->fp)
		return false;
	s->fp = s->frame[0];
	return true;
}

STEP(take_frame, climbing)
{
	if (bpf_probe_read_user(s->frame, sizeof(s->frame[0]), (const void *)s->fp) || !s->frame[0])
		return false;
	note_frame(m, s, s->frame[0]);
	s->fp += sizeof(s->frame[0]);
	return true;
}

/* By the frame pointers. A kernel thread's registers are zeros. */
ROUTINE(host_user_stack, uint64_t to, uint64_t most)
{
	const struct pt_regs *registers =
		(const struct pt_regs *)bpf_task_pt_regs(bpf_get_current_task_btf());
	struct climbing s = { to, 0, registers->rbp, { 0, 0 } };
	uint64_t *top = word_at(m, spare_of(m, 1));

	if (!most || !registers->rip)
		return 0;
	if (machine_of(m)->user_stack == D_USER_STACK_GIVEN) {
		s.fp = registers->rdx;
		REPEAT(m, take_frame, most, s);
		return s.count;
	}
	note_frame(m, &s, registers->rip);
	if ((uint16_t)registers->cs != USER_CODE_64)
		return s.count;
	if (machine_of(m)->user_stack == D_USER_STACK_AT_ENTRY && most > 1 &&
	    !bpf_probe_read_user(top, sizeof(*top), (const void *)registers->rsp))
		note_frame(m, &s, *top);
	if (machine_of(m)->user_stack > D_USER_STACK_GIVEN && most > 1 &&
	    (bpf_probe_read_user(top, sizeof(*top), (const void *)(s.fp + sizeof(s.fp))) ||
	     *top != machine_of(m)->user_stack))
		note_frame(m, &s, machine_of(m)->user_stack);
	REPEAT(m, climb_frame, most - s.count, s);
	return s.count;
}

ROUTINE(host_object_name, uint64_t address)
{
	uint64_t size =
		host_read_string(m, spare_of(m, 1), task_file_name(address), LAYOUT(m, spare_size));

	return size ? text_make(spare_of(m, 1), size - 1) : 0;
}

ROUTINE(do_progenyof, uint64_t pid)
{
	return task_descends_from((uint32_t)pid);
}

ROUTINE(do_raise, uint64_t signal)
{
	if (signal >= SIGNAL_COUNT)
		return fail(m, D_FAULT_OPERATION, 0);
	if (signal)
		bpf_send_signal(signal);
	return 0;
}

struct waiting {
	uint64_t end;
};

STEP(wait_a_little, waiting)
{
	return bpf_ktime_get_ns() < s->end;
}

OUTER_STEP(wait_longer, waiting)
{
	struct waiting inner = *s;

	REPEAT(m, wait_a_little, MOST_ROUNDS, inner);
	return bpf_ktime_get_ns() < s->end;
}

ROUTINE(host_pause, uint64_t nanoseconds)
{
	struct waiting s = { bpf_ktime_get_ns() + nanoseconds };

	REPEAT(m, wait_longer, MOST_ROUNDS, s);
	return 0;
}

/* The consumer looks for itself. */
ROUTINE(host_tell_consumer)
{
	return 0;
}

static ALWAYS_INLINE uint64_t claim_slot(uint64_t cpu)
{
	_Pragma("GCC unroll 8") for (int level = 0; level < D_KERNEL_SLOTS_PER_CPU; level++)
	{
		uint64_t slot = cpu * D_KERNEL_SLOTS_PER_CPU + level;
		struct d_claim *claim = at(0, LAYOUT(0, claims) + slot * sizeof(*claim), D_LINE);

		if (compare_and_swap(&claim->owner, 0, 1))
			return slot;
	}
	return UINT64_MAX;
}

/* The verifier knows the size, and keeps only the stores that it takes. */
static ALWAYS_INLINE void clear_frame(d_handle m)
{
	volatile uint64_t *words = word_at(m, m + D_SLOT_FRAME);
	const uint64_t size = sizeof(struct d_frame) + LAYOUT(m, locals_size);

	if (size > 2 * D_LINE) {
		host_clear(m, m + D_SLOT_FRAME, size);
		return;
	}
	_Pragma("GCC unroll 16") for (uint64_t i = 0; i < 2 * D_LINE / 8; i++) if (8 * i < size)
		words[i] = 0;
}

ROUTINE(do_begin, uint64_t entry, uint64_t activity)
{
	uint64_t cpu = bpf_get_smp_processor_id(), slot;
	struct d_kernel_machine *machine;

	if (activity != D_ANY_ACTIVITY && activity != load_relaxed(&control_of(m)->activity))
		return 0;
	if (LAYOUT(m, only_cpu) && LAYOUT(m, only_cpu) != cpu + 1 && activity == D_ACTIVE)
		return 0;
	slot = claim_slot(cpu);
	if (slot == UINT64_MAX) {
		struct d_cpu *counts = at(m, d_cpu_offset(cpu), D_LINE);

		fetch_add(&counts->drops[D_DROP_PRINCIPAL], 1);
		return 0;
	}
	m = LAYOUT(m, slots) + slot * LAYOUT(m, slot_size);
	machine = machine_of(m);
	machine->firing.timestamp = machine->firing.is_error = 0;
	machine->firing.frame = m + D_SLOT_FRAME;
	machine->firing.cpu = cpu;
	machine->claim = LAYOUT(m, claims) + slot * sizeof(struct d_claim);
	choose_table(m, known_at(m, machine->claim), cpu);
	machine->firing.entry = entry;
	machine->firing.activity = activity;
	machine->result = machine->stack_size = machine->user_stack = 0;
	clear_frame(m);
	return m;
}
