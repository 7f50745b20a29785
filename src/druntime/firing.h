#pragma once

#include "druntime/layout.h"

/* The arguments of ERROR. */
enum d_error_argument {
	D_ERROR_EPID = 1,
	D_ERROR_ACTION,
	D_ERROR_OFFSET,
	D_ERROR_FAULT,
	D_ERROR_VALUE,
	D_ERROR_ARGUMENTS
};

/* What a firing knows on either engine. */
struct d_firing {
	uint64_t timestamp; /* or 0 */
	uint32_t is_error;
	uint32_t shares_table; /* with other firings, so it adds atomically */
	uint64_t table;	       /* to aggregate in */
	uint64_t frame, cpu;
	uint32_t entry, activity;
	uint32_t clause;       /* its number among the probe's */
	uint32_t scratch_used; /* by this clause */
	uint64_t room;	       /* from what do_resolve() last returned to the end of its region */
	uint64_t report[D_ERROR_ARGUMENTS];
};
