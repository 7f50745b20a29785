/*
 * Where probes come from, and how clauses get to them.
 *
 *   providers_match()        as a text is compiled, or to list probes
 *   providers_add()          for each program that is to run
 *   providers_need_kernel()  says which engine to create
 *   providers_start()        before the engine starts
 *   providers_serve()        after it has
 *   providers_stop()
 *
 * Every process that was created or grabbed is a target. With a target, only its tracepoints are
 * seen, and those of a command's children.
 */
#pragma once

#include "dlang/compiler.h"
#include "dtrace/process/processes.h"

struct d_engine;
struct providers;

struct providers *providers_create(struct processes *processes, struct error *err);
/* After the compiler and the engine are destroyed, and before the processes are. */
void providers_destroy(struct providers *providers);

/*
 * Appends the `const struct d_probe *` that match, by rising id. They last as long as `providers`.
 * No match is no error, but a provider that is named and cannot be used is: EPERM or ENOTSUP.
 */
int providers_match(struct providers *providers, const struct d_description *description,
		    struct list *probes, struct error *err);
/* Why the last description matched nothing, as a line to follow the error; or NULL. */
const char *providers_hint(const struct providers *providers);
/* A probe that has been matched, or has appeared; or NULL. */
const struct d_probe *providers_find(struct providers *providers, uint32_t id);

/* For struct d_host. */
const struct btf *providers_kernel_types(struct providers *providers, struct error *err);
int providers_kernel_symbol(struct providers *providers, const char *name, uint64_t *address,
			    struct error *err);
const char *providers_library(struct providers *providers, const char *name);

/* Programs run in this order. `*matches` is how many probes its clauses have now. */
int providers_add(struct providers *providers, const struct d_program *program, uint32_t *matches,
		  struct error *err);
/* Whether the programs that were added need the kernel engine. */
bool providers_need_kernel(struct providers *providers);

/* Enables the clauses, after d_link(), on an engine that has not started. */
int providers_start(struct providers *providers, struct d_engine *engine, struct error *err);
/* Once it has: a thread of ours serves traced programs, and enables probes as they appear. */
int providers_serve(struct providers *providers, struct error *err);
/* Programs stop firing, and the engine is not used any more. It may be called in any state. */
void providers_stop(struct providers *providers);

/* The next thing to tell the user, such as firings that were missed; for free(), or NULL. */
char *providers_take_warning(struct providers *providers);
