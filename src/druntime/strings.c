/* Comparing, searching and cutting strings. */
#include "druntime/routines.h"

#define NOT_FOUND UINT64_MAX
#define CASE_BIT ('a' - 'A')

struct comparison {
	uint64_t left, right, size, difference;
};

SHORT_STEP(compare_word, comparison)
{
	uint64_t done = 8 * round, rest = s->size - done;
	uint64_t left = *(const any_64 *)byte_at(m, s->left + done);
	uint64_t right = *(const any_64 *)byte_at(m, s->right + done);

	if (left == right)
		return true;
	left = __builtin_bswap64(left);
	right = __builtin_bswap64(right);
	if (rest < 8) {
		left >>= 64 - 8 * rest;
		right >>= 64 - 8 * rest;
	}
	s->difference = (left > right) - (left < right);
	return false;
}

static ALWAYS_INLINE uint64_t compare_bytes(d_handle m, uint64_t left, uint64_t right,
					    uint64_t size)
{
	struct comparison s = { left, right, size, 0 };

	REPEAT_SHORT(m, compare_word, (size + 7) / 8, s);
	return s.difference;
}

ROUTINE(do_compare, uint64_t left, uint64_t right)
{
	uint64_t a = left ? do_text(m, left, 0) : 0, b = right ? do_text(m, right, 1) : 0;
	uint64_t order =
		compare_bytes(m, text_start(a), text_start(b), MIN(text_length(a), text_length(b)));

	if (order || text_length(a) == text_length(b))
		return order;
	return text_length(a) > text_length(b) ? 1 : -1;
}

ROUTINE(do_strlen, uint64_t string)
{
	return text_length(do_text(m, string, 0));
}

ROUTINE(do_strjoin, uint64_t out, uint64_t left, uint64_t right)
{
	uint64_t first = do_text(m, left, 0), length = text_length(first);

	if (do_give(m, out, first))
		do_copy_string(m, out + length, right, LAYOUT(m, string_size) - length);
	return out;
}

/* A negative index counts from the end, and a negative count leaves that many out at the end. */
ROUTINE(do_substr, uint64_t out, uint64_t string, int64_t first, int64_t count)
{
	const int64_t far = 1LL << 40;
	uint64_t text = do_text(m, string, 0);
	int64_t length = (int64_t)text_length(text), end;

	if (!text)
		return 0;
	if (count == D_NO_ARGUMENT)
		count = 2 * far;
	first = first < 0 ? MAX(first, -far) + length : MIN(first, length);
	if (count >= 0)
		end = first + MIN(count, 2 * far);
	else
		end = first < 0 ? 0 : length + count;
	first = MAX(first, 0);
	end = MIN(end, length);
	return do_give(m, out, text_part(text, first, MAX(first, end)));
}

struct search {
	uint64_t text, wanted, index, stride, is_found;
};

OUTER_STEP(try_place, search)
{
	s->is_found = !compare_bytes(m, text_start(s->text) + s->index, text_start(s->wanted),
				     text_length(s->wanted));
	if (!s->is_found)
		s->index += s->stride;
	return !s->is_found;
}

/* Forwards or backwards from `start`, which is at most the text's length. */
static ALWAYS_INLINE uint64_t search(d_handle m, uint64_t text, uint64_t wanted, uint64_t start,
				     bool goes_back)
{
	uint64_t last = text_length(text) - text_length(wanted);
	struct search s = { text, wanted, goes_back ? MIN(start, last) : start, goes_back ? -1 : 1,
			    false };

	if (!text || !wanted || text_length(wanted) > text_length(text) || s.index > last)
		return NOT_FOUND;
	REPEAT(m, try_place, 1 + (goes_back ? s.index : last - s.index), s);
	return s.is_found ? s.index : NOT_FOUND;
}

ROUTINE(do_index, uint64_t string, uint64_t wanted, int64_t start)
{
	uint64_t text = do_text(m, string, 0);

	return search(m, text, text ? do_text(m, wanted, 1) : 0,
		      start < 0 ? 0 : MIN((uint64_t)start, text_length(text)), false);
}

ROUTINE(do_rindex, uint64_t string, uint64_t wanted, int64_t start)
{
	uint64_t text = do_text(m, string, 0), part = text ? do_text(m, wanted, 1) : 0;

	if (start < 0 && start != D_NO_ARGUMENT)
		return text_length(part) ? NOT_FOUND : 0;
	return search(m, text, part, MIN((uint64_t)start, text_length(text)), true);
}

static ALWAYS_INLINE uint64_t give_rest(d_handle m, uint64_t out, uint64_t text, uint64_t index)
{
	return index == NOT_FOUND ? 0 : do_give(m, out, text_part(text, index, text_length(text)));
}

ROUTINE(do_strstr, uint64_t out, uint64_t string, uint64_t wanted)
{
	uint64_t text = do_text(m, string, 0);

	return give_rest(m, out, text, search(m, text, text ? do_text(m, wanted, 1) : 0, 0, false));
}

struct scan {
	uint64_t text, character, goes_on, index;
};

STEP(scan_byte, scan)
{
	if (text_byte(m, s->text, round) != s->character)
		return true;
	s->index = round;
	return s->goes_on;
}

static ALWAYS_INLINE uint64_t find_byte(d_handle m, uint64_t text, uint8_t character, bool is_last)
{
	struct scan s = { text, character, is_last, NOT_FOUND };

	if (!character && text)
		return text_length(text);
	REPEAT(m, scan_byte, text_length(text), s);
	return s.index;
}

ROUTINE(do_strchr, uint64_t out, uint64_t string, uint64_t character)
{
	uint64_t text = do_text(m, string, 0);

	return give_rest(m, out, text, find_byte(m, text, character, false));
}

ROUTINE(do_strrchr, uint64_t out, uint64_t string, uint64_t character)
{
	uint64_t text = do_text(m, string, 0);

	return give_rest(m, out, text, find_byte(m, text, character, true));
}

struct token {
	uint64_t text, delimiters, first, end;
};

OUTER_STEP(extend_token, token)
{
	if (find_byte(m, s->delimiters, text_byte(m, s->text, s->end), false) == NOT_FOUND) {
		s->end++;
		return true;
	}
	if (s->first != s->end)
		return false;
	s->first = ++s->end;
	return true;
}

/* The state's word is how much of its string has been taken, plus 1; or 0 if it has none. */
ROUTINE(do_strtok, uint64_t out, uint64_t string, uint64_t delimiters, uint64_t state)
{
	uint64_t taken = do_resolve(m, state, 8, true);
	struct token s = { 0, taken ? do_text(m, delimiters, 1) : 0, 0, 0 };

	if (!s.delimiters)
		return 0;
	if (string) {
		if (!do_give(m, state + 8, do_text(m, string, 0)))
			return 0;
		*word_at(m, taken) = 1;
	} else if (!*word_at(m, taken)) {
		return fail(m, D_FAULT_ADDRESS, 0);
	}
	s.text = do_text(m, state + 8, 0);
	s.end = load_relaxed(word_at(m, taken)) - 1;
	s.first = s.end = MIN(s.end, text_length(s.text));
	REPEAT(m, extend_token, text_length(s.text) - s.end, s);
	*word_at(m, taken) = s.end + 1;
	return s.first == s.end ? 0 : do_give(m, out, text_part(s.text, s.first, s.end));
}

struct recasing {
	uint64_t from, to, first_letter;
};

STEP(change_case, recasing)
{
	uint8_t byte = *byte_at(m, s->from + round);

	*byte_at(m, s->to + round) = byte - s->first_letter < 26 ? byte ^ CASE_BIT : byte;
	return true;
}

static ALWAYS_INLINE uint64_t recase(d_handle m, uint64_t out, uint64_t string, char first_letter)
{
	uint64_t text = do_text(m, string, 0);
	struct recasing s = { text_start(text), spare_of(m, 1), first_letter };

	REPEAT(m, change_case, text_length(text), s);
	return text ? do_give(m, out, text_make(s.to, text_length(text))) : 0;
}

ROUTINE(do_toupper, uint64_t out, uint64_t string)
{
	return recase(m, out, string, 'a');
}

ROUTINE(do_tolower, uint64_t out, uint64_t string)
{
	return recase(m, out, string, 'A');
}
