/* The routines of druntime/abi.h, those that they share, and what they ask of either engine. */
#pragma once

#include "druntime/machine.h"

ROUTINE(do_builtin, uint64_t which);
ROUTINE(do_fail, uint64_t fault, uint64_t value);
ROUTINE(do_divide, uint64_t left, uint64_t right, uint64_t how);
ROUTINE(do_load, uint64_t address, uint64_t size);
ROUTINE(do_store, uint64_t address, uint64_t size, uint64_t value);
ROUTINE(do_copy, uint64_t to, uint64_t from, uint64_t size);
ROUTINE(do_clear, uint64_t to, uint64_t size);
ROUTINE(do_copy_string, uint64_t to, uint64_t string, uint64_t size);
ROUTINE(do_compare, uint64_t left, uint64_t right);
ROUTINE(do_allocate, uint64_t size);
ROUTINE(do_copy_in, uint64_t to, uint64_t from, uint64_t size);
ROUTINE(do_copyinstr, uint64_t out, uint64_t from, uint64_t most);
ROUTINE(do_key_string, uint64_t key, uint64_t string);
ROUTINE(do_variable_find, uint64_t key, uint64_t size);
ROUTINE(do_variable_make, uint64_t key, uint64_t size);
ROUTINE(do_variable_remove, uint64_t key);
ROUTINE(do_aggregate, uint64_t key, uint64_t aggregator, uint64_t value, uint64_t weight);
ROUTINE(do_submit, uint64_t record);
ROUTINE(do_submit_speculative, uint64_t record, uint64_t id);
ROUTINE(do_speculation);
ROUTINE(do_commit, uint64_t id);
ROUTINE(do_discard, uint64_t id);
ROUTINE(do_exit, uint64_t status);
ROUTINE(do_stack, uint64_t to, uint64_t frames);
ROUTINE(do_ustack, uint64_t to, uint64_t frames, uint64_t size);
ROUTINE(do_strlen, uint64_t string);
ROUTINE(do_strjoin, uint64_t out, uint64_t left, uint64_t right);
ROUTINE(do_substr, uint64_t out, uint64_t string, int64_t first, int64_t count);
ROUTINE(do_index, uint64_t string, uint64_t wanted, int64_t start);
ROUTINE(do_rindex, uint64_t string, uint64_t wanted, int64_t start);
ROUTINE(do_strchr, uint64_t out, uint64_t string, uint64_t character);
ROUTINE(do_strrchr, uint64_t out, uint64_t string, uint64_t character);
ROUTINE(do_strstr, uint64_t out, uint64_t string, uint64_t wanted);
ROUTINE(do_strtok, uint64_t out, uint64_t string, uint64_t delimiters, uint64_t state);
ROUTINE(do_toupper, uint64_t out, uint64_t string);
ROUTINE(do_tolower, uint64_t out, uint64_t string);
ROUTINE(do_basename, uint64_t out, uint64_t string);
ROUTINE(do_dirname, uint64_t out, uint64_t string);
ROUTINE(do_cleanpath, uint64_t out, uint64_t string);
ROUTINE(do_lltostr, uint64_t out, uint64_t value, uint64_t base);
ROUTINE(do_strtoll, uint64_t string, uint64_t base);
ROUTINE(do_inet_ntop, uint64_t out, uint64_t family, uint64_t address);
ROUTINE(do_rand);
ROUTINE(do_progenyof, uint64_t pid);
ROUTINE(do_raise, uint64_t signal);
ROUTINE(do_chill, uint64_t nanoseconds);
ROUTINE(do_copyout, uint64_t from, uint64_t to, uint64_t size);
ROUTINE(do_copyoutstr, uint64_t string, uint64_t to, uint64_t size);

/* Those that follow take offsets in the state, unless they say `address`. */

/* The offset of `size` bytes of D's own memory, or 0 after a fault. It sets the firing's `room`. */
ROUTINE(do_resolve, uint64_t address, uint64_t size, uint64_t is_written);
/* These two return 0 after a fault. A string that is not D's own is brought to that spare one. */
ROUTINE(do_fetch, uint64_t to, uint64_t address, uint64_t size);
ROUTINE(do_text, uint64_t address, uint64_t spare);
/* Makes a string of the text at the address `out`, which it returns. */
ROUTINE(do_give, uint64_t out, uint64_t text);
ROUTINE(do_timestamp);
ROUTINE(do_probe_name, uint64_t which);
/* Returns a position in this CPU's principal buffer, or NO_ROOM once the drops are counted. */
ROUTINE(do_reserve, uint64_t size, uint64_t records);
ROUTINE(do_write_record, uint64_t position, uint64_t from, uint64_t size, uint64_t epid);
/* After a clause has ended at `place` with a fault. Returns whether ERROR is to fire. */
ROUTINE(do_report, uint64_t place);

#define NO_ROOM UINT64_MAX

static ALWAYS_INLINE uint32_t *entry_word(d_handle m, uint64_t offset, uint64_t index)
{
	return at(m, LAYOUT(m, probes) + firing_of(m)->entry + offset + 4 * index, 4);
}

static ALWAYS_INLINE uint32_t current_epid(d_handle m)
{
	return *entry_word(m, offsetof(struct d_probe_entry, epids), firing_of(m)->clause);
}

/* The kernel's alone. do_begin() takes no machine, and returns one, or 0 if nothing is to fire. */
ROUTINE(do_begin, uint64_t entry, uint64_t activity);
/* Nor does this, which is for when a task leaves its CPU. */
ROUTINE(do_switch);
ROUTINE(do_execname);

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
/* Any but those that do_builtin() knows by itself. */
ROUTINE(host_builtin, uint64_t which);
/* Writes return addresses, the innermost first, and returns how many. `to` may be 0. */
ROUTINE(host_user_stack, uint64_t to, uint64_t most);
/* The text of the name of the file that is mapped there, in the second spare string; or 0. */
ROUTINE(host_object_name, uint64_t address);
ROUTINE(host_pause, uint64_t nanoseconds);
ROUTINE(host_tell_consumer);
