/*
 * Sillage's tracepoints: the class "provider:event" is the probe provider:::event.
 *
 * On the kernel's engine, a program's plan passes each firing to one function of libsillage, the
 * *relay*, with a number for the probe. The breakpoint there is hit only by those who are traced.
 */
#pragma once

#include "dtrace/providers/registry.h"

#define LIBRARY_NAME "libsillage.so"

/* The probe of a class, which is copied if it is new. Classes with other fields have others. */
struct probe *tracepoint_register(struct providers *providers, const struct sillage_class *class,
				  struct error *err);
/* Sets the hint, for a description that no provider has matched. */
void tracepoints_explain(struct providers *providers, const struct query *query);
/* Warns of those whose tracepoints cannot be reached. */
void tracepoints_check_targets(struct providers *providers);

/* relays.c */

/* Finds the relays that are known so far, and locates the tracepoints in them. */
int relays_prepare(struct providers *providers, struct error *err);
/* Adds that of a process, if it is new. */
int relays_add_process(struct providers *providers, pid_t pid, struct error *err);
/* Locates the enabled tracepoints in each relay where they are not yet. */
int relays_locate(struct providers *providers, struct error *err);
uint32_t relay_number(const struct providers *providers, const struct probe *probe);
