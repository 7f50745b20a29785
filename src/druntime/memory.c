/* D's addresses: what they may reach, and moving bytes between them. */
#include "druntime/routines.h"

#define OFFSET_MASK ((1ULL << D_REGION_SHIFT) - 1)

struct extent {
	uint64_t start, size;
};

/* One that has been removed reads as zeros, and what is written to it is lost. */
static ALWAYS_INLINE struct extent variable_extent(d_handle m, uint64_t region, uint64_t number,
						   bool is_written)
{
	struct extent value = { variable_key(m, number) + LAYOUT(m, key_size),
				LAYOUT(m, value_size) };

	if (number >= LAYOUT(m, variable_count))
		return (struct extent){ 0, 0 };
	if (variable_region(load_acquire(word_at(m, LAYOUT(m, tags) + 8 * number))) != region)
		value.start = LAYOUT(m, zeros) + (is_written ? LAYOUT(m, zeros_size) : 0);
	return value;
}

static ALWAYS_INLINE struct extent extent_of(d_handle m, uint64_t region, bool is_written)
{
	if (region == D_REGION_GLOBALS)
		return (struct extent){ LAYOUT(m, globals), LAYOUT(m, globals_size) };
	if (region == D_REGION_FRAME)
		return (struct extent){ firing_of(m)->frame, LAYOUT(m, frame_size) };
	if (region == D_REGION_SCRATCH)
		return (struct extent){ spare_of(m, 2), firing_of(m)->scratch_used };
	if (is_written)
		return (struct extent){ 0, 0 };
	if (region == D_REGION_CONSTANTS)
		return (struct extent){ LAYOUT(m, constants), LAYOUT(m, constants_size) };
	if (region == D_REGION_PROBES)
		return (struct extent){ LAYOUT(m, probes), LAYOUT(m, probes_size) };
	if (region == D_REGION_ZEROS)
		return (struct extent){ LAYOUT(m, zeros), LAYOUT(m, zeros_size) };
	return (struct extent){ firing_of(m)->frame - D_SLOT_FRAME + D_SLOT_NAME,
				region == D_REGION_NAME ? D_NAME_SIZE : 0 };
}

static ALWAYS_INLINE uint64_t region_of(uint64_t address)
{
	return (address - D_MEMORY) >> D_REGION_SHIFT;
}

static ALWAYS_INLINE uint64_t resolve(d_handle m, uint64_t address, uint64_t size, bool is_written)
{
	uint64_t region = region_of(address), offset = address & OFFSET_MASK;
	struct extent extent;

	if (!is_ours(address) ||
	    (is_written && region == D_REGION_FRAME && offset < sizeof(struct d_frame)))
		return fail(m, D_FAULT_ADDRESS, address);
	if (region & D_REGION_VARIABLES) {
		extent = variable_extent(m, region, offset >> LAYOUT(m, value_shift), is_written);
		offset &= (1ULL << LAYOUT(m, value_shift)) - 1;
	} else {
		extent = extent_of(m, region, is_written);
	}
	if (!extent.start || offset > extent.size || size > extent.size - offset)
		return fail(m, D_FAULT_ADDRESS, address);
	firing_of(m)->room = extent.size - offset;
	return extent.start + offset;
}

ROUTINE(do_resolve, uint64_t address, uint64_t size, uint64_t is_written)
{
	return resolve(m, address, size, is_written);
}

ROUTINE(do_fetch, uint64_t to, uint64_t address, uint64_t size)
{
	uint64_t from;

	if (!is_ours(address))
		return host_read(m, to, address, size) ? 1 : fail(m, D_FAULT_ADDRESS, address);
	from = do_resolve(m, address, size, false);
	if (from)
		host_move(m, to, from, size);
	return from;
}

ROUTINE(do_text, uint64_t address, uint64_t spare)
{
	uint64_t start, size;

	if (is_ours(address)) {
		start = resolve(m, address, 1, false);
		size = MIN(firing_of(m)->room, LAYOUT(m, string_size) - 1);
		return start ? text_make(start, host_length(m, start, size)) : 0;
	}
	start = spare_of(m, spare);
	size = host_read_string(m, start, address, LAYOUT(m, string_size));
	return size ? text_make(start, size - 1) : fail(m, D_FAULT_ADDRESS, address);
}

/* `size` is not 0. */
static ALWAYS_INLINE uint64_t put_text(d_handle m, uint64_t address, uint64_t text, uint64_t size)
{
	uint64_t length = MIN(text_length(text), size - 1);
	uint64_t to = do_resolve(m, address, length + 1, true);

	if (!to)
		return 0;
	host_move(m, to, text_start(text), length);
	*byte_at(m, to + length) = '\0';
	return address;
}

ROUTINE(do_give, uint64_t out, uint64_t text)
{
	return text ? put_text(m, out, text, LAYOUT(m, string_size)) : 0;
}

ROUTINE(do_load, uint64_t address, uint64_t size)
{
	uint64_t from = spare_of(m, 0);
	const void *bytes;

	if (is_ours(address))
		from = resolve(m, address, size, false);
	else if (!do_fetch(m, from, address, MIN(size, 8)))
		return 0;
	if (!from)
		return 0;
	bytes = byte_at(m, from);
	if (size == 8)
		return *(const any_64 *)bytes;
	if (size == 4)
		return *(const any_32 *)bytes;
	return size == 2 ? *(const any_16 *)bytes : *(const uint8_t *)bytes;
}

ROUTINE(do_store, uint64_t address, uint64_t size, uint64_t value)
{
	uint64_t to = resolve(m, address, size, true);
	void *bytes = byte_at(m, to);

	if (!to)
		return 0;
	if (size == 8)
		*(any_64 *)bytes = value;
	else if (size == 4)
		*(any_32 *)bytes = value;
	else if (size == 2)
		*(any_16 *)bytes = value;
	else
		*(uint8_t *)bytes = value;
	return 0;
}

ROUTINE(do_copy, uint64_t to, uint64_t from, uint64_t size)
{
	uint64_t start = size ? do_resolve(m, to, size, true) : 0;

	if (start)
		do_fetch(m, start, from, size);
	return to;
}

ROUTINE(do_clear, uint64_t to, uint64_t size)
{
	uint64_t start = do_resolve(m, to, size, true);

	if (start)
		host_clear(m, start, size);
	return to;
}

ROUTINE(do_copy_string, uint64_t to, uint64_t string, uint64_t size)
{
	uint64_t text = do_text(m, string, 0);

	return text && size ? put_text(m, to, text, size) : to;
}

ROUTINE(do_allocate, uint64_t size)
{
	uint64_t start = ROUND_UP((uint64_t)firing_of(m)->scratch_used, 8);

	if (size > LAYOUT(m, scratch_size) || start + size > ROUND_UP(LAYOUT(m, scratch_size), 8))
		return fail(m, D_FAULT_SCRATCH, 0);
	host_clear(m, spare_of(m, 2) + start, size);
	firing_of(m)->scratch_used = start + size;
	return D_ADDRESS(D_REGION_SCRATCH, start);
}

/* The kernel's half of the addresses is not the process's. */
static ALWAYS_INLINE bool check_user(d_handle m, uint64_t address)
{
	return (int64_t)address >= 0 || fail(m, D_FAULT_ADDRESS, address);
}

ROUTINE(do_copy_in, uint64_t to, uint64_t from, uint64_t size)
{
	if (region_of(to) != D_REGION_SCRATCH)
		return fail(m, D_FAULT_ADDRESS, to);
	return check_user(m, from) ? do_copy(m, to, from, size) : 0;
}

ROUTINE(do_copyinstr, uint64_t out, uint64_t from, uint64_t most)
{
	uint64_t size = MIN(most, LAYOUT(m, string_size) - 1) + 1, to;

	if (is_ours(from))
		return do_copy_string(m, out, from, size);
	to = check_user(m, from) ? do_resolve(m, out, size, true) : 0;
	if (!to)
		return 0;
	return host_read_string(m, to, from, size) ? out : fail(m, D_FAULT_ADDRESS, from);
}

static ALWAYS_INLINE uint64_t write_out(d_handle m, uint64_t address, uint64_t from, uint64_t size)
{
	return host_write(m, address, from, size) ? 0 : fail(m, D_FAULT_ADDRESS, address);
}

ROUTINE(do_copyout, uint64_t from, uint64_t to, uint64_t size)
{
	uint64_t start = do_resolve(m, from, size, false);

	return start ? write_out(m, to, start, size) : 0;
}

ROUTINE(do_copyoutstr, uint64_t string, uint64_t to, uint64_t size)
{
	uint64_t text = do_text(m, string, 0), copy = spare_of(m, 1);

	if (!text)
		return 0;
	host_move(m, copy, text_start(text), text_length(text));
	*byte_at(m, copy + text_length(text)) = '\0';
	return write_out(m, to, copy, MIN(size, text_length(text) + 1));
}

struct padding {
	uint64_t to, from, most;
	uint64_t size; /* once the end is found */
};

SHORT_STEP(pad_word, padding)
{
	uint64_t word = *(const any_64 *)byte_at(m, s->from + 8 * round),
		 rest = s->most - 8 * round;
	uint64_t ends = nuls_in(word) | (rest < 8 ? 0x80ULL << 8 * rest : 0);

	*word_at(m, s->to + 8 * round) = word & (((ends & -ends) >> 7) - 1);
	if (ends)
		s->size = 8 * round + 8;
	return !ends;
}

ROUTINE(do_key_string, uint64_t key, uint64_t string)
{
	uint64_t end = (uint32_t)key + (key >> 32);
	struct padding s = { firing_of(m)->frame + end, 0, 0, 0 };

	if (is_ours(string)) {
		s.from = resolve(m, string, 1, false);
		s.most = MIN(firing_of(m)->room, LAYOUT(m, string_size) - 1);
	} else {
		uint64_t text = do_text(m, string, 0);

		s.from = text_start(text);
		s.most = text_length(text);
	}
	if (!s.from)
		return 0;
	if (end < LAYOUT(m, frame_size))
		REPEAT_SHORT(m, pad_word, (LAYOUT(m, frame_size) - end) / 8, s);
	return s.size ? key + (s.size << 32) : fail(m, D_FAULT_SCRATCH, 0);
}
