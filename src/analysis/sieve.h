/* Applies a filter (docs/filters.md) to the events of traces. */
#pragma once

#include "ctf/read/reader.h"

struct sieve;

struct sieve *sieve_create(const char *filter, struct error *err);
void sieve_free(struct sieve *sieve);

/* False if the class lacks a field that the filter names: its events need not be decoded. */
bool sieve_wants(struct sieve *sieve, const struct ctf_event_class *class);
/* Returns 1 if the filter is true of the event, 0 if not, or -1. */
int sieve_test(struct sieve *sieve, const struct ctf_event *event, struct error *err);
/* Fails, with the cause, if the fields of what was offered so far never suited the filter. */
int sieve_check(const struct sieve *sieve, struct error *err);
