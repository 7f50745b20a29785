/* All that the compiler knows of probes. */
#pragma once

#include "event/class.h"

/* Each part is a glob, and an empty one matches anything. */
struct d_description {
	const char *provider, *module, *function, *name;
};

/* One of args[], where it is more than the field of that number. */
struct d_argument {
	uint32_t field;
	const char *type;	/* of the field's value, in D: "struct task_struct *" */
	const char *translated; /* what a translator makes of it: "psinfo_t *"; or NULL */
};

struct d_probe {
	uint32_t id; /* BEGIN is 1, END 2 and ERROR 3 */
	const char *provider, *module, *function, *name;
	const struct sillage_class *class;  /* its fields are arg0 and on; or NULL */
	const struct d_argument *arguments; /* or NULL: args[] are the fields */
	uint32_t argument_count;
};
