/* The instrumented processes that are running, and the events that they can fire. */
#pragma once

#include "model/schema.h"

struct field_info {
	char *name;
	/* As in <sillage/abi.h>. */
	uint32_t shape, type, flags;
	bool is_enumeration;
};

struct event_info {
	char *name;
	int32_t level;
	struct list fields;	   /* of struct field_info; empty unless they were asked for */
	bool is_64_bit, is_32_bit; /* of a system call: the programs that have it */
};

/* Described once, however many processes have it. */
struct provider_info {
	char *id;
	struct list events; /* of struct event_info */
	char *fault;	    /* why some of its events are missing, or NULL */
};

struct application {
	int32_t pid;
	char *command;
	struct list provider_ids;
};

struct inventory {
	struct list applications; /* of struct application, by increasing pid */
	struct list providers;	  /* of struct provider_info */
};

extern const struct schema field_info_schema, event_info_schema, provider_info_schema,
	application_schema, inventory_schema;
