/* basename() and dirname() are POSIX's. cleanpath() looks at no file, so it follows no link. */
#include "druntime/routines.h"

struct retreat {
	uint64_t text, end, over_slashes;
};

STEP(step_back, retreat)
{
	if ((text_byte(m, s->text, s->end - 1) == '/') != s->over_slashes)
		return false;
	s->end--;
	return true;
}

/* Where the run of slashes, or of other bytes, that ends at `end` starts. */
static ALWAYS_INLINE uint64_t run_start(d_handle m, uint64_t text, uint64_t end, bool of_slashes)
{
	struct retreat s = { text, end, of_slashes };

	REPEAT(m, step_back, end, s);
	return s.end;
}

static ALWAYS_INLINE uint64_t give_character(d_handle m, uint64_t out, char character)
{
	*byte_at(m, spare_of(m, 1)) = character;
	return do_give(m, out, text_make(spare_of(m, 1), 1));
}

ROUTINE(do_basename, uint64_t out, uint64_t string)
{
	uint64_t text = do_text(m, string, 0), end = run_start(m, text, text_length(text), true);

	if (!text)
		return 0;
	if (!end)
		return give_character(m, out, text_length(text) ? '/' : '.');
	return do_give(m, out, text_part(text, run_start(m, text, end, false), end));
}

ROUTINE(do_dirname, uint64_t out, uint64_t string)
{
	uint64_t text = do_text(m, string, 0), end = run_start(m, text, text_length(text), true);

	if (!text)
		return 0;
	end = run_start(m, text, run_start(m, text, end, false), true);
	if (!end)
		return give_character(
			m, out, text_length(text) && text_byte(m, text, 0) == '/' ? '/' : '.');
	return do_give(m, out, text_part(text, 0, end));
}

/* The clean path is built with a slash after each name. */
struct cleaning {
	uint64_t text, clean;
	uint64_t name, end; /* where the last name starts in the clean path, and where that ends */
	uint64_t fixed;	    /* its start, which ".." cannot take back */
	uint64_t is_absolute;
};

static ALWAYS_INLINE void end_name(d_handle m, struct cleaning *s)
{
	uint64_t length = s->end - s->name;
	bool is_dots = length <= 2 && text_byte(m, s->clean, s->name) == '.' &&
		       text_byte(m, s->clean, s->end - 1) == '.';

	if (!length || (is_dots && length == 1) ||
	    (is_dots && s->is_absolute && s->name == s->fixed)) {
		s->end = s->name;
	} else if (is_dots && s->name > s->fixed) {
		s->end = run_start(m, s->clean, s->name - 1, false);
	} else {
		*byte_at(m, text_start(s->clean) + s->end++) = '/';
		if (is_dots)
			s->fixed = s->end;
	}
	s->name = s->end;
}

OUTER_STEP(clean_byte, cleaning)
{
	uint8_t byte = round < text_length(s->text) ? text_byte(m, s->text, round) : '/';

	if (byte == '/')
		end_name(m, s);
	else
		*byte_at(m, text_start(s->clean) + s->end++) = byte;
	return true;
}

ROUTINE(do_cleanpath, uint64_t out, uint64_t string)
{
	uint64_t text = do_text(m, string, 0), root = text_byte(m, text, 0) == '/';
	struct cleaning s = { text, text_make(spare_of(m, 1), 0), root, root, root, root };

	if (!text_length(text))
		return do_give(m, out, text);
	*byte_at(m, text_start(s.clean)) = '/';
	REPEAT(m, clean_byte, text_length(text) + 1, s);
	if (s.end <= s.is_absolute)
		return give_character(m, out, s.is_absolute ? '/' : '.');
	return do_give(m, out, text_part(s.clean, 0, s.end - 1));
}
