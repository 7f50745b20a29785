/* What the parts of an engine know of each other. */
#pragma once

#include <pthread.h>

#include "base/atomic.h"
#include "base/table.h"
#include "druntime/layout.h"
#include "dtrace/engine/engine.h"

struct enabled_probe {
	const struct d_probe *probe;
	struct list enablings;
	uint64_t interval; /* of a timer */
	uint32_t entry;	   /* among the state's probes */
	size_t published;  /* how many of the enablings that entry has */
	uint64_t selector; /* the kernel's, of a probe that we fire */
};

/* Where clauses run. */
struct backend {
	uint64_t most_size;			 /* of the state */
	int64_t aggregation_size, variable_size; /* the defaults */
	/* Sets the engine's `state`. After a failure with ENOMEM it may be asked for less. */
	int (*map)(struct d_engine *engine, size_t size, struct error *err);
	/* Makes ready for all that is enabled. */
	int (*prepare)(struct d_engine *engine, struct error *err);
	/* BEGIN, END or a tick, in this thread. */
	int (*fire)(struct d_engine *engine, struct enabled_probe *probe, struct error *err);
	void (*detach)(struct d_engine *engine); /* or NULL */
	void (*release)(struct d_engine *engine);
};

extern const struct backend own_backend, kernel_backend;

struct d_engine {
	struct d_image image;
	const struct list *clauses;
	struct d_options options;
	const struct backend *backend;
	struct d_layout layout;
	char *state;
	bool is_started, is_stopped;
	uint32_t is_woken;

	/* Covers the rest of this paragraph, and what either backend adds after the start. */
	pthread_mutex_t lock;
	struct list enablings, probes;
	struct table probes_by_id;
	size_t probes_used; /* of the room that the state has for them */

	struct own_engine *own;
	struct in_kernel *kernel;
	struct timers *timers;
	struct drain *drain;
	struct harvest *harvest;
	uint64_t *own_drops; /* by CPU: records and firings that the consumer finds to be lost */
};

static inline struct d_control *engine_control(const struct d_engine *engine)
{
	return (struct d_control *)engine->state;
}

static inline struct d_cpu *engine_cpu(const struct d_engine *engine, uint64_t cpu)
{
	return (struct d_cpu *)(engine->state + d_cpu_offset(cpu));
}

static inline struct d_claim *engine_claim(const struct d_engine *engine, uint64_t slot)
{
	return (struct d_claim *)(engine->state + engine->layout.claims) + slot;
}

/* No firing holds a later one. */
static inline uint64_t engine_slots_used(const struct d_engine *engine)
{
	uint64_t used = load_acquire(&engine_control(engine)->slots_used);

	return MIN(MAX(used, engine->layout.cpu_count), engine->layout.slot_count);
}

/* Sets a word of the control. Any firing that may not have seen it is then seen in its slot. */
void engine_announce(const struct d_engine *engine, uint64_t *word, uint64_t value);
/* Pauses for a firing to get on. Returns false, at once, when the deadline has passed. */
bool engine_pause(uint64_t deadline);

/* geometry.c: settles the options, lays the state out and maps it. */
int engine_map_state(struct d_engine *engine, struct error *err);

/* probes.c. The lock must be held. */
extern const struct sillage_class error_class;

struct enabled_probe *engine_find_probe(const struct d_engine *engine, uint32_t id);
const struct d_enabling *engine_find_enabling(const struct d_engine *engine, uint32_t epid);
size_t probe_entry_size(const struct enabled_probe *probe);
/* Brings the probe's entry in the state up to date. */
int probe_publish(struct d_engine *engine, struct enabled_probe *probe, struct error *err);
enum d_activity probe_activity(const struct enabled_probe *probe);
bool probe_is_tick(const struct enabled_probe *probe);
/* Appends each `const struct d_input *` of the probe's clauses, once. */
int probe_inputs(const struct enabled_probe *probe, struct list *inputs, struct error *err);
/* The field that an input stands for; or NULL. */
const struct sillage_field *input_field(const struct d_input *input,
					const struct sillage_class *class);
void engine_release_probes(struct d_engine *engine);

/* timers.c */
/* Of all timers: a PC in the kernel, and one in a process. A tick has only ours. */
extern const struct sillage_field timer_fields[];
#define TICK_PC ((uintptr_t)timers_start)
int timers_start(struct d_engine *engine, struct error *err);
void timers_stop(struct d_engine *engine);

void engine_release_drain(struct d_engine *engine);
void engine_release_harvest(struct d_engine *engine);

/* kernel/: adds the firings that the kernel has skipped to `own_drops`. */
void kernel_collect_misses(struct d_engine *engine);
