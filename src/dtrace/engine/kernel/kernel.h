/*
 * D in the kernel. Each program holds the routines and the clauses that it reaches, and serves as
 * many places as it can, since loading one takes milliseconds.
 *
 *   uses ──by place──> places ──by what they run──> bodies ──> programs
 *
 * A program finds out where it is from a *selector*: the number of a body, and the entry of the
 * place's probe in the state. That comes from a table for system calls, from the argument for the
 * probes that we fire, and from the link's cookie for others.
 */
#pragma once

#include "druntime/marks.h"
#include "dtrace/engine/state.h"
#include "kernel/engine/hook.h"

/* Later numbers share the last row. */
#define SYSCALL_ROWS 1024

/* One site of one probe. */
struct site_use {
	struct enabled_probe *probe;
	const struct kernel_event *event;
	const struct kernel_site *site;
	pid_t process;
};

/* All that fires at one point, in order. */
struct place {
	struct list uses;
	uint32_t row; /* of a system call: the 32-bit ones have a second table */
	uint64_t selector;
};

/* What one program serves: places of one kind, and the first place with each body. */
struct batch {
	struct d_engine *engine;
	struct list places, bodies;
	uint32_t table; /* of system calls' selectors, in the state */
};

/* The subject of a compiled function's routine. */
struct import {
	struct d_engine *engine;
	size_t number;
};

struct in_kernel {
	struct kernel_engine *base;
	int state_map, times_map, kept_map;
	struct window window;

	struct import *functions;
	struct bundle *bundles;
	struct table members; /* of the bundles, by clause */

	struct list uses;
	size_t uses_attached;
	int manual_program;	/* fires BEGIN, END and ticks */
	struct buffer programs; /* descriptors */
	struct list hooks, warnings;
	uint64_t misses; /* that have been counted */
};

static inline const struct site_use *first_use(const struct place *place)
{
	return place->uses.items[0];
}

static inline const struct kernel_site *site_of(const struct place *place)
{
	return first_use(place)->site;
}

/* The site of the profile-* probes, which has a kprobe's registers. */
extern const struct kernel_site sample_site;

/* routines.c */
int routines_prepare(struct d_engine *engine, struct error *err);
struct routine routine_named(const struct d_engine *engine, const char *name);
struct routine routine_numbered(const struct d_engine *engine, uint32_t number);
/* In the stead of a call of D_BUILTIN; `which` is negative if it is not known. */
void emit_builtin(struct builder *builder, const struct d_engine *engine, int32_t which);
/* dst = the address of the machine in that register, which it keeps. */
void emit_machine_address(const struct d_engine *engine, struct ebpf_emitter *out, int dst,
			  int machine);

/* clauses.c */
int clauses_prepare(struct d_engine *engine, struct error *err);
bool clause_calls(const struct d_clause *clause, enum d_routine routine);
bool clause_may_ask_for(const struct d_clause *clause, enum d_builtin builtin);
/*
 * Runs the probe's clauses, and ERROR's after each fault. These registers hold the same as here
 * throughout a program.
 */
#define CONTEXT R6
#define MACHINE R7
#define SELECTOR R8
#define MACHINE_ADDRESS R9
#define IN_MACHINE(member) ((int16_t)offsetof(struct d_kernel_machine, member))

void emit_clauses(struct builder *builder, struct d_engine *engine,
		  const struct enabled_probe *probe);
/* Sets MACHINE and its address for the entry in R2, or jumps to `idle`. */
void emit_begin(struct builder *builder, const struct d_engine *engine, enum d_activity activity,
		struct ebpf_label idle);
void emit_end(struct builder *builder, const struct d_engine *engine);
/* Stores R0 in the frame; it may use R1. */
void emit_frame_store(struct ebpf_emitter *out, uint32_t offset);

/* program.c */
void emit_body(struct builder *builder, struct d_engine *engine, const struct place *place);
/* Its subject is a batch. */
void emit_program(struct builder *builder, const void *batch);

/* places.c: sorts the uses that are not attached yet into batches, and attaches those. */
int places_attach(struct d_engine *engine, struct error *err);

/* attach.c */
#define PLACE_NAME_SIZE 512
const char *place_name(const struct place *place, char text[PLACE_NAME_SIZE]);
/* Takes the outcome of making a link, with its errno. */
int link_keep(struct in_kernel *kernel, int link, enum kernel_site_kind kind, struct error *err);
int place_attach(struct d_engine *engine, int program, const struct place *place,
		 struct error *err);
int batch_attach(struct batch *batch, struct error *err);
/* Follows every switch of tasks, for vtimestamp. */
int times_attach(struct d_engine *engine, struct error *err);

/* files.c: a place that cannot have a probe is a warning, unless it is the only one. */
int files_attach(struct batch *batch, int program, struct error *err);
