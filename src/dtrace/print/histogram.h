/* Distributions, drawn into the handle's text as DTrace draws them. */
#pragma once

#include "dtrace/handle.h"

/* The whole of a quantize(), an lquantize() or an llquantize(), with its heading. */
void print_histogram(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row);

/* For `agghist`: a bar for each key. `key_width` is that of all the keys' columns. */
void print_bars_heading(dtrace_hdl_t *dtp, int key_width);
void print_bar_of_key(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row);

/* For `aggpack`: a line for each key, with a character for each bucket. */
void print_packed_heading(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row, int key_width);
void print_packed(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row);
