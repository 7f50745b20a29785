/* The routines of druntime/abi.h, those that they share, and what they ask of either engine. */
#pragma once

#include "druntime/machine.h"

ROUTINE(d_builtin, uint64_t which);
ROUTINE(d_fail, uint64_t fault, uint64_t value);
ROUTINE(d_divide, uint64_t left, uint64_t right, uint64_t how);
ROUTINE(d_load, uint64_t address, uint64_t size);
ROUTINE(d_store, uint64_t address, uint64_t size, uint64_t value);
ROUTINE(d_copy, uint64_t to, uint64_t from, uint64_t size);
ROUTINE(d_clear, uint64_t to, uint64_t size);
ROUTINE(d_copy_string, uint64_t to, uint64_t string, uint64_t size);
ROUTINE(d_compare, uint64_t left, uint64_t right);
ROUTINE(d_allocate, uint64_t size);
ROUTINE(d_copy_in, uint64_t to, uint64_t from, uint64_t size);
ROUTINE(d_copyinstr, uint64_t out, uint64_t from, uint64_t most);
ROUTINE(d_key_string, uint64_t key, uint64_t string);
ROUTINE(d_variable_find, uint64_t key, uint64_t size);
ROUTINE(d_variable_make, uint64_t key, uint64_t size);
ROUTINE(d_variable_remove, uint64_t key);
ROUTINE(d_aggregate, uint64_t key, uint64_t aggregator, uint64_t value, uint64_t weight);
ROUTINE(d_submit, uint64_t record);
ROUTINE(d_submit_speculative, uint64_t record, uint64_t id);
ROUTINE(d_speculation);
ROUTINE(d_commit, uint64_t id);
ROUTINE(d_discard, uint64_t id);
ROUTINE(d_exit, uint64_t status);
ROUTINE(d_stack, uint64_t to, uint64_t frames);
ROUTINE(d_ustack, uint64_t to, uint64_t frames, uint64_t size);
ROUTINE(d_strlen, uint64_t string);
ROUTINE(d_strjoin, uint64_t out, uint64_t left, uint64_t right);
ROUTINE(d_substr, uint64_t out, uint64_t string, int64_t first, int64_t count);
ROUTINE(d_index, uint64_t string, uint64_t wanted, int64_t start);
ROUTINE(d_rindex, uint64_t string, uint64_t wanted, int64_t start);
ROUTINE(d_strchr, uint64_t out, uint64_t string, uint64_t character);
ROUTINE(d_strrchr, uint64_t out, uint64_t string, uint64_t character);
ROUTINE(d_strstr, uint64_t out, uint64_t string, uint64_t wanted);
ROUTINE(d_strtok, uint64_t out, uint64_t string, uint64_t delimiters, uint64_t state);
ROUTINE(d_toupper, uint64_t out, uint64_t string);
ROUTINE(d_tolower, uint64_t out, uint64_t string);
ROUTINE(d_basename, uint64_t out, uint64_t string);
ROUTINE(d_dirname, uint64_t out, uint64_t string);
ROUTINE(d_cleanpath, uint64_t out, uint64_t string);
ROUTINE(d_lltostr, uint64_t out, uint64_t value, uint64_t base);
ROUTINE(d_strtoll, uint64_t string, uint64_t base);
ROUTINE(d_inet_ntop, uint64_t out, uint64_t family, uint64_t address);
ROUTINE(d_rand);
ROUTINE(d_progenyof, uint64_t pid);
ROUTINE(d_raise, uint64_t signal);
ROUTINE(d_chill, uint64_t nanoseconds);
ROUTINE(d_copyout, uint64_t from, uint64_t to, uint64_t size);
ROUTINE(d_copyoutstr, uint64_t string, uint64_t to, uint64_t size);

/* Those that follow take offsets in the state, unless they say `address`. */

/* The offset of `size` bytes of D's own memory, or 0 after a fault. It sets the firing's `room`. */
ROUTINE(d_resolve, uint64_t address, uint64_t size, uint64_t is_written);
/* These two return 0 after a fault. A string that is not D's own is brought to that spare one. */
ROUTINE(d_fetch, uint64_t to, uint64_t address, uint64_t size);
ROUTINE(d_text, uint64_t address, uint64_t spare);
/* Makes a string of the text at the address `out`, which it returns. */
ROUTINE(d_give, uint64_t out, uint64_t text);
ROUTINE(d_timestamp);
/* Returns a position in this CPU's principal buffer, or NO_ROOM once the drops are counted. */
ROUTINE(d_reserve, uint64_t size, uint64_t records);
ROUTINE(d_write_record, uint64_t position, uint64_t from, uint64_t size, uint64_t epid);
/* After a clause has ended at `place` with a fault. Returns whether ERROR is to fire. */
ROUTINE(d_report, uint64_t place);

#define NO_ROOM UINT64_MAX

static ALWAYS_INLINE uint32_t *entry_word(d_handle m, uint64_t offset, uint64_t index)
{
	return at(m, LAYOUT(m, probes) + firing_of(m)->entry + offset + 4 * index, 4);
}

static ALWAYS_INLINE uint32_t current_epid(d_handle m)
{
	return *entry_word(m, offsetof(struct d_probe_entry, epids), firing_of(m)->clause);
}

/* The kernel's alone. d_begin() takes no machine, and returns one, or 0 if nothing is to fire. */
ROUTINE(d_begin, uint64_t entry, uint64_t activity);
ROUTINE(d_end);
/* Nor does this, which is for when a task leaves its CPU. */
ROUTINE(d_switch);

/* Each engine has its own of these. */

ROUTINE(host_move, uint64_t to, uint64_t from, uint64_t size);
ROUTINE(host_clear, uint64_t to, uint64_t size);
/* As strnlen(). */
ROUTINE(host_length, uint64_t start, uint64_t most);
/* These two return whether they could. */
ROUTINE(host_read, uint64_t to, uint64_t address, uint64_t size);
ROUTINE(host_write, uint64_t address, uint64_t from, uint64_t size);
/* Returns how many bytes the string takes there with its NUL, or 0 if it cannot be read. */
ROUTINE(host_read_string, uint64_t to, uint64_t address, uint64_t size);
ROUTINE(host_clock);
/* Any but those that d_builtin() knows by itself. */
ROUTINE(host_builtin, uint64_t which);
/* Writes return addresses, the innermost first, and returns how many. `to` may be 0. */
ROUTINE(host_user_stack, uint64_t to, uint64_t most);
/* The text of the name of the file that is mapped there, in the second spare string; or 0. */
ROUTINE(host_object_name, uint64_t address);
ROUTINE(host_pause, uint64_t nanoseconds);
ROUTINE(host_tell_consumer);
