#pragma once

#include "dtrace/handle.h"

/* Hands each firing and its records to the callbacks, and does what they leave to the library. */
int consume(dtrace_hdl_t *dtp, FILE *out, dtrace_consume_probe_f *on_probe,
	    dtrace_consume_rec_f *on_record, void *arg);
