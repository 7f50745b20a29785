/*
 * The rings in which one user's apps leave notices: that an event has matched a trigger, and what
 * was captured. Commands read them directly, so there is no queue behind them that could grow or
 * drop anything: a notice that finds no room is counted by its app, for its trigger.
 *
 * The user's consumer only listens for the bell, and passes the word on.
 */
#pragma once

#include <uv.h>

#include "daemon/tracer/rings.h"

struct inbox;

struct notice_record {
	uint32_t id;
	struct bytes captured; /* in shared memory: copy it before making sense of it */
};

/* `news` is sent whenever there may be something to read. */
struct inbox *inbox_create(struct consumer *consumer, uv_async_t *news, struct error *err);
/* The same for the kernel's notices. It rings no bell: see inbox_set_polled(). */
struct inbox *inbox_create_kernel(struct consumer *consumer, uv_async_t *news, struct error *err);
/* Waits for the consumer. */
void inbox_destroy(struct inbox *inbox);

/* Adds it to a plan, and returns its number as a channel. */
uint32_t inbox_offer(const struct inbox *inbox, struct draft *draft);
/* Gives a target the kernel's inbox as its destination. */
void inbox_aim(const struct inbox *inbox, struct kernel_target *target);
/* Whether the consumer looks at it on a timer. */
void inbox_set_polled(struct inbox *inbox, bool is_polled);
void inbox_evict(const struct inbox *inbox, uint32_t app);

/* The rest is for one thread at a time. A round reads what was there when it began. */
void inbox_begin_round(struct inbox *inbox);
/* The oldest notice of any CPU, which is valid until the next call; false if there is none. */
bool inbox_next(struct inbox *inbox, struct notice_record *record);
/* How many notices found no room since this was last asked. */
uint64_t inbox_take_losses(struct inbox *inbox, uint32_t slot);
/* The same for its events that the kernel has skipped. */
uint64_t inbox_take_skipped(struct inbox *inbox, uint32_t slot);
