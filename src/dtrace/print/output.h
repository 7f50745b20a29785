/* Text is printed into the handle's `text`, and goes from there to a FILE or to the handler. */
#pragma once

#include "dtrace/handle.h"

/* `about` says what the text is, for the handler, which is not called if there is none. */
int output_flush(dtrace_hdl_t *dtp, FILE *out, dtrace_bufdata_t about);
/* Leaves nothing waiting in `out`, which may be NULL. */
int output_finish(dtrace_hdl_t *dtp, FILE *out);

static inline void print_repeated(struct buffer *out, const char *text, int count)
{
	while (count-- > 0)
		buffer_puts(out, text);
}
