#pragma once

/* The values of dtrace_dropkind_t. */
enum d_drop {
	D_DROP_PRINCIPAL, /* a record; or a whole firing, that was skipped or found no frame */
	D_DROP_AGGREGATION,
	D_DROP_DYNAMIC,
	/* These two never occur: the room of a variable that is removed is free at once. */
	D_DROP_RINSING,
	D_DROP_DIRTY,
	D_DROP_SPECULATIVE,
	D_DROP_SPECULATION_BUSY,
	D_DROP_SPECULATION_UNAVAILABLE,
	D_DROP_STACK_STRINGS,
	D_DROP_DOUBLE_ERROR,
	D_DROP_KINDS
};
