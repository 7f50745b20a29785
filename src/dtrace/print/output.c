#include "dtrace/print/output.h"

static int hand_over(dtrace_hdl_t *dtp, FILE *out, dtrace_bufdata_t *about)
{
	if (out) {
		if (fwrite(dtp->text.data, 1, dtp->text.size, out) != dtp->text.size)
			return error_errno(&dtp->error, "cannot write the output");
		return 0;
	}
	if (!dtp->handlers.on_output)
		return handle_fail(dtp, EDT_NOBUFFERED);
	about->dtbda_handle = dtp;
	about->dtbda_buffered = dtp->text.data;
	return handle_obey(dtp, dtp->handlers.on_output(about, dtp->handlers.output_arg),
			   EDT_DIRABORT);
}

int output_flush(dtrace_hdl_t *dtp, FILE *out, dtrace_bufdata_t about)
{
	int result = 0;

	if (dtp->text.failed) {
		buffer_release(&dtp->text);
		return handle_fail(dtp, EDT_NOMEM);
	}
	/* The end of a key is told even when it has no text of its own. */
	if (dtp->text.size || (dtp->text.data && about.dtbda_flags & DTRACE_BUFDATA_AGGLAST))
		result = hand_over(dtp, out, &about);
	buffer_truncate(&dtp->text, 0);
	return result;
}

int output_finish(dtrace_hdl_t *dtp, FILE *out)
{
	return out && fflush(out) ? error_errno(&dtp->error, "cannot write the output") : 0;
}
