#pragma once

#undef NDEBUG
#include <assert.h>
#include <lttng/lttng.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OK(call) assert((int)(call) == 0)
#define DONE(call) assert((call) == LTTNG_OK)
#define LACKS(call) assert(abs((int)(call)) == LTTNG_ERR_NOT_SUPPORTED && *sillage_ctl_error())

/* Fires api:sent, whose field `image` is a BLOB. */
void fire(int count, const char *data, size_t size);
/* Takes both over. */
struct lttng_trigger *on_events(struct lttng_event_rule *rule, struct lttng_action *action);

int64_t sum_of(const struct lttng_map_group *group, uint64_t key);
uint64_t index_of(const struct lttng_map_channel *channel, const char *text);

void try_maps(void);
void try_kernel_events(void);
void try_kernel_functions(void);
void try_kernel_maps(void);
void try_kernel_unprivileged(void);
