/* What a clause can ask about its firing. */
#include "druntime/routines.h"

#define MOST_CHILL (500 * NS_PER_MS)
#define MOST_DEPTH 4096

ROUTINE(do_timestamp)
{
	if (!firing_of(m)->timestamp)
		firing_of(m)->timestamp = read_clock();
	return firing_of(m)->timestamp;
}

ROUTINE(do_probe_name, uint64_t which)
{
	return D_ADDRESS(D_REGION_PROBES, *entry_word(m, offsetof(struct d_probe_entry, names),
						      which - D_PROBEPROV));
}

ROUTINE(do_builtin, uint64_t which)
{
	if (which >= D_PROBEPROV)
		return do_probe_name(m, which);
	switch (which) {
	case D_TIMESTAMP:
		return do_timestamp(m);
	case D_CPU:
		return firing_of(m)->cpu;
	case D_PROBE_ID:
		return *entry_word(m, offsetof(struct d_probe_entry, id), 0);
	case D_EPID:
		return current_epid(m);
	case D_UCALLER:
		return host_user_stack(m, spare_of(m, 0), 2) == 2 ? *word_at(m, spare_of(m, 0) + 8)
								  : 0;
	case D_USTACKDEPTH:
		return host_user_stack(m, 0, MOST_DEPTH);
	default:
		return host_builtin(m, which);
	}
}

struct naming {
	uint64_t frames, to, end, overflows;
};

OUTER_STEP(name_frame, naming)
{
	uint64_t name = host_object_name(m, *word_at(m, s->frames + 8 * round));

	s->overflows = text_length(name) >= s->end - s->to;
	if (s->overflows)
		return false;
	host_move(m, s->to, text_start(name), text_length(name));
	s->to += text_length(name) + 1;
	return true;
}

ROUTINE(do_ustack, uint64_t to, uint64_t frames, uint64_t size)
{
	uint64_t whole = 8 + 8 * (uint64_t)(uint32_t)frames + (uint32_t)size, count;
	uint64_t start = do_resolve(m, to, whole, true);
	struct naming s = { start + 8, start + whole - (uint32_t)size, start + whole, false };

	if (!start)
		return 0;
	host_clear(m, start, whole);
	*word_at(m, start) = host_builtin(m, D_PID);
	count = host_user_stack(m, s.frames, (uint32_t)frames);
	if (size)
		REPEAT(m, name_frame, count, s);
	if (s.overflows)
		count_drops(m, D_DROP_STACK_STRINGS, 1);
	return 0;
}

/* As in DTrace, time goes on for what follows. */
ROUTINE(do_chill, uint64_t nanoseconds)
{
	if (nanoseconds > MOST_CHILL)
		return fail(m, D_FAULT_OPERATION, 0);
	host_pause(m, nanoseconds);
	firing_of(m)->timestamp = 0;
	return 0;
}
