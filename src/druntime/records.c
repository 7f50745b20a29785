/* Writing to the principal buffers; druntime/layout.h describes them. */
#include "druntime/routines.h"

/* Each failure is another firing's success, on the same CPU. */
#define MOST_RACES 4096

struct reservation {
	uint64_t size, records, room, position, is_full;
};

STEP(try_to_reserve, reservation)
{
	struct d_cpu *cpu = cpu_of(m);
	uint64_t tail = load_acquire(&cpu->tail), head = load_acquire(&cpu->head);
	uint64_t size = LAYOUT(m, buffer_size);
	uint64_t used = LAYOUT(m, overwrites) ? 0 : d_position_distance(tail, head, size);

	s->is_full = used + s->size > s->room || s->size > s->room;
	if (s->is_full)
		return load_acquire(&cpu->tail) != tail;
	if (!compare_and_swap(&cpu->head, head, d_position_after(head, s->size, s->records, size)))
		return true;
	s->position = head & D_PLACE_MASK;
	return false;
}

ROUTINE(do_reserve, uint64_t size, uint64_t records)
{
	bool is_ending = firing_of(m)->activity == D_ANY_ACTIVITY && !firing_of(m)->is_error;
	struct reservation s = { size, records, LAYOUT(m, buffer_size), NO_ROOM, false };

	if (!is_ending)
		s.room -= LAYOUT(m, kept_for_end);
	if (is_ending || !cpu_of(m)->is_full)
		REPEAT(m, try_to_reserve, MOST_RACES, s);
	if (s.position != NO_ROOM)
		return s.position;
	count_drops(m, D_DROP_PRINCIPAL, records);
	if (LAYOUT(m, fills) && s.is_full) {
		cpu_of(m)->is_full = true;
		store_release(&control_of(m)->is_filled, true);
		host_tell_consumer(m);
	}
	return NO_ROOM;
}

struct copying {
	uint64_t to, from, sum;
};

STEP(copy_and_sum, copying)
{
	uint64_t word = *word_at(m, s->from + 8 * round);

	*word_at(m, s->to + 8 * round) = word;
	s->sum = d_sum(s->sum, word);
	return true;
}

ROUTINE(do_write_record, uint64_t position, uint64_t from, uint64_t size, uint64_t epid)
{
	uint64_t timestamp = do_timestamp(m);
	uint64_t to = LAYOUT(m, buffers) + firing_of(m)->cpu * LAYOUT(m, buffer_stride) +
		      d_position_offset(position);
	struct copying s = { to + D_RECORD_HEADER_SIZE, from + D_RECORD_HEADER_SIZE, 0 };
	uint64_t *header = word_at(m, to);

	size = MAX(size, D_RECORD_HEADER_SIZE) - D_RECORD_HEADER_SIZE;
	if (IS_IN_KERNEL)
		host_move(m, s.to, s.from, size);
	else
		REPEAT(m, copy_and_sum, size / 8, s);
	header[1] = timestamp;
	store_release(&header[0], d_record_stamp(position, epid, timestamp, s.sum));
	return 0;
}

static ALWAYS_INLINE uint64_t append(d_handle m, uint64_t from, uint64_t size, uint32_t epid)
{
	uint64_t position;

	do_timestamp(m); /* first, so that the record is unfinished for as short as can be */
	position = do_reserve(m, size, 1);
	return position == NO_ROOM ? 0 : do_write_record(m, position, from, size, epid);
}

ROUTINE(do_submit, uint64_t record)
{
	return append(m, span_start(m, record), ROUND_UP(span_size(m, record), 8), current_epid(m));
}

ROUTINE(do_exit, uint64_t status)
{
	store_relaxed(&control_of(m)->activity, D_ENDING);
	store_release(&control_of(m)->exit_status, D_EXITED | (uint32_t)status);
	return host_tell_consumer(m);
}

ROUTINE(do_fail, uint64_t fault, uint64_t value)
{
	return fail(m, fault, value);
}

ROUTINE(do_report, uint64_t place)
{
	struct d_fault_record *record = at(m, spare_of(m, 0), 8);
	uint64_t *report = firing_of(m)->report;
	struct d_frame frame = *frame_of(m);

	frame_of(m)->fault = D_FAULT_NONE;
	if (frame.fault == D_FAULT_DROP)
		return false;
	if (firing_of(m)->is_error) {
		count_drops(m, D_DROP_DOUBLE_ERROR, 1);
		return false;
	}
	report[0] = 0;
	report[D_ERROR_EPID] = current_epid(m);
	report[D_ERROR_ACTION] = place >> 32;
	report[D_ERROR_OFFSET] = (uint32_t)place;
	report[D_ERROR_FAULT] = record->fault = frame.fault;
	report[D_ERROR_VALUE] = record->value = frame.fault_value;
	record->place = place;
	append(m, spare_of(m, 0), sizeof(*record), current_epid(m) | D_FAULTED);
	return true;
}
