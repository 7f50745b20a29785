/* Prints events as babeltrace2 does, a line for each. */
#pragma once

#include "analysis/symbols/symbols.h"
#include "analysis/text/moment.h"

struct printer_options {
	struct moment_format moments;
	bool cycles;
	bool no_delta;
	bool verbose; /* every scope, with its label; needs event headers to be selected */
	bool color;
	bool terminal;
};

struct printer *printer_create(int descriptor, const struct printer_options *options,
			       struct error *err);
void printer_free(struct printer *printer);
/* From now on, new classes that have the context `ip` get it explained. */
void printer_use_symbols(struct printer *printer, struct symbols *symbols);
/* Both fail with EPIPE once nobody reads the output. */
int printer_print(struct printer *printer, const struct ctf_event *event, struct error *err);
int printer_flush(struct printer *printer, struct error *err);
