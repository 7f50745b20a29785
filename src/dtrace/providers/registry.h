/*
 * What the providers share. A provider *discovers* probes: given a description, it registers those
 * that may match. Matching is then done on the registry alone, so a probe that appears late is
 * treated as one that was there at first.
 *
 * The lock guards all of it. It is taken before that of the processes.
 */
#pragma once

#include "dtrace/engine/engine.h"
#include "dtrace/process/control.h"
#include "dtrace/providers/library.h"
#include "dtrace/providers/providers.h"
#include "kernel/catalog.h"

enum probe_place {
	PROBE_IN_CONSUMER,
	PROBE_IN_PROGRAMS, /* a tracepoint, on either engine */
	PROBE_IN_KERNEL
};

struct probe {
	struct d_probe public;
	enum probe_place place;
	/* Other spellings, or NULL. These are not matched by wildcards. */
	const char *provider_alias, *module_alias, *function_alias, *name_alias;
	struct list events;  /* struct kernel_event */
	pid_t process;	     /* the only one that has its breakpoints, or 0 */
	const char *warning; /* for whoever enables it, or NULL */

	bool is_foreign; /* a running program of another user has it */
	bool is_enabled, reads_user_stack;
	size_t relay_count; /* how many of the relays it has been located in */
};

/* A description, as it is being matched. */
struct query {
	const struct d_description *description;
	bool has_match; /* among the providers that have had their turn */
};

/* The files of a process, or of all for a pid of 0. */
struct file_set {
	pid_t pid;
	struct list files; /* struct loaded_file */
};

struct cleanup {
	void *item;
	void (*release)(void *item);
};

struct providers {
	pthread_mutex_t lock;
	struct processes *processes;
	struct arena arena;
	struct list probes; /* by id, less 1 */
	struct table by_key;
	struct list clauses;
	char hint[1024];
	struct list warnings;
	struct d_engine *engine;
	size_t considered; /* how many of the probes have been given their clauses */

	struct list file_sets;
	struct list cleanups;

	/* The kernel's. */
	struct {
		bool is_known, is_usable;
		struct error why_not;
	} sources[KERNEL_SOURCE_USER_PROBES + 1];
	struct type_index *types; /* NULL until they are loaded */
	struct library library;
	struct table opened; /* what a provider has read, by keys of its own */

	/* The tracepoints'. */
	bool knows_tracepoints, has_seen_library;
	size_t targets_read; /* how many there were then */
	pid_t target;
	struct list relays; /* struct kernel_probe, one for each libsillage */
	uint32_t relay_base;
	struct server *server;
};

/* registry.c */

bool part_matches(const char *pattern, const char *text);
bool part_is_literal(const char *pattern);
bool probe_matches(const struct probe *probe, const struct d_description *description);
/* As if the probe were in a file of that name. */
bool module_matches(const char *pattern, const struct loaded_file *file);

/*
 * The probe with the names of `model`, which is registered with copies of them if it is new.
 * `variant` tells apart probes of one name. If `is_new` is not NULL, it says which was the case.
 */
struct probe *probe_register(struct providers *providers, const struct probe *model,
			     struct bytes variant, bool *is_new, struct error *err);
/* Registers a probe of the kernel, if need be, and adds a copy of an event whose parts must last.
 */
int probe_register_event(struct providers *providers, const struct probe *model,
			 const struct kernel_event *event, struct error *err);
/* Whether a probe of these names is there, with no variant. */
bool probe_is_registered(const struct providers *providers, const struct d_probe *names);

/*
 * 1 if the kernel has the source for us. If not, that is an error when the description names the
 * provider, and 0 when a wildcard only happens to cover it.
 */
int providers_can_use(struct providers *providers, enum kernel_source source, bool is_named,
		      struct error *err);
/* For a provider with a fixed name: 0 too if the description is not for it. */
int query_reaches(struct providers *providers, const struct query *query, const char *provider,
		  enum kernel_source source, struct error *err);
/* The process that a provider's name ends with, or 0. `stem` gets the length of the rest. */
pid_t query_process(const struct query *query, size_t *stem);

/* NULL on failure. */
struct file_set *providers_files(struct providers *providers, pid_t pid, struct error *err);
void providers_forget_files(struct providers *providers);
int providers_load_types(struct providers *providers, struct error *err);
/* Has `release` called when the providers are destroyed; or now, if this fails. */
int providers_keep(struct providers *providers, void *item, void (*release)(void *item),
		   struct error *err);
/* True the first time for a name and a number. */
bool providers_is_first(struct providers *providers, const char *name, uint64_t number);
void providers_set_hint(struct providers *providers, const char *format, ...) PRINTF_LIKE(2, 3);
void providers_warn(struct providers *providers, const char *format, ...) PRINTF_LIKE(2, 3);

/* providers.c */

/* Once the engine runs: enables the clauses of the probes that have appeared. */
int providers_enable_late(struct providers *providers, struct error *err);
/* The same for what a file has, which a target has just loaded. */
int providers_add_file(struct providers *providers, pid_t pid, const struct loaded_file *file,
		       struct error *err);

/* One file each. */

typedef int discoverer(struct providers *providers, const struct query *query, struct error *err);

discoverer timers_discover, tracepoints_discover, syscalls_discover, stable_discover, sdt_discover,
	rawtp_discover, fbt_discover, functions_discover, threads_discover, notes_discover;

typedef int file_discoverer(struct providers *providers, const struct query *query, pid_t pid,
			    const struct loaded_file *file, struct error *err);

file_discoverer functions_discover_in, notes_discover_in;
