#include "analysis/locks/naming.h"

#include <inttypes.h>
#include <string.h>

#include "base/glob.h"

bool spot_next(struct spot_walk *walk, struct spot *spot)
{
	const struct stack *stack = walk->call.stack;
	bool has_stack = stack && stack->count;

	if (walk->address_index == (has_stack ? stack->count : 1))
		return false;
	*spot = (struct spot){ .address = has_stack ? stack->frames[walk->address_index]
						    : walk->call.caller };
	spot->location = symbols_locate(walk->symbols, walk->lock->program->process,
					walk->call.time, spot->address, ADDRESS_RETURN);
	if (spot->location)
		spot->frame = spot->location->frames[walk->frame_index++];
	if (!spot->location || walk->frame_index == spot->location->frame_count) {
		walk->address_index++;
		walk->frame_index = 0;
	}
	return true;
}

static bool is_plumbing(const struct spot *spot)
{
	static const char *const files[] = { "/usr/include/*", "*/include/c++/*",
					     "*/include/*/c++/*", NULL };
	static const char *const functions[] = { "std::*", "void std::*", "__gthread_*",
						 "__glibcxx_*", NULL };
	const char *text = spot->frame.file ? spot->frame.file : spot->frame.function;

	for (const char *const *pattern = spot->frame.file ? files : functions; text && *pattern;
	     pattern++)
		if (glob_match(*pattern, text))
			return true;
	return false;
}

struct spot spot_of(struct symbols *symbols, const struct lock *lock, struct call call)
{
	struct spot_walk walks[] = { { symbols, lock, { call.caller, NULL, call.time } },
				     { symbols, lock, call } };
	struct spot_walk again = walks[0];
	struct spot spot;

	for (size_t i = 0; i < ARRAY_SIZE(walks); i++)
		while (spot_next(&walks[i], &spot))
			if (!is_plumbing(&spot))
				return spot;
	spot_next(&again, &spot);
	return spot;
}

static int compare_text(const char *a, const char *b)
{
	return strcmp(a ? a : "", b ? b : "");
}

int spot_compare(const struct spot *a, const struct spot *b)
{
	uint64_t left = a->frame.file ? (uint64_t)a->frame.line : a->address;
	uint64_t right = b->frame.file ? (uint64_t)b->frame.line : b->address;
	int order = compare_text(a->frame.function, b->frame.function);

	order = order ? order : compare_text(a->frame.file, b->frame.file);
	return order ? order : (left > right) - (left < right);
}

void spot_append_function(struct buffer *out, const struct spot *spot)
{
	if (spot->frame.function)
		buffer_puts(out, spot->frame.function);
	else if (spot->location)
		location_append_binary(out, spot->location);
	else if (!spot->address)
		buffer_puts(out, "a call that was not seen");
	else
		buffer_printf(out, "0x%" PRIx64, spot->address);
}

void spot_append(struct buffer *out, const struct spot *spot)
{
	spot_append_function(out, spot);
	if (spot->frame.file) {
		buffer_printf(out, " (%s:%d)", basename(spot->frame.file), spot->frame.line);
	} else if (spot->frame.function) {
		buffer_puts(out, " (");
		location_append_binary(out, spot->location);
		buffer_puts(out, ")");
	}
}

void lock_append_name(struct buffer *out, struct symbols *symbols, const struct lock *lock)
{
	struct spot spot;

	if (symbols_append_variable(symbols, out, lock->program->process, lock->first.time,
				    lock->address))
		return;
	spot = spot_of(symbols, lock, lock->first);
	buffer_puts(out, lock->was_initialised ? "initialised in " : "first used in ");
	spot_append(out, &spot);
}

const char *side_kind_name(const struct side *side)
{
	if (side->lock->kind == LOCK_RWLOCK)
		return side_is_shared(side) ? "read" : "write";
	return side->lock->kind == LOCK_COND ? "condition" : "mutex";
}
