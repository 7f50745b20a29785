#include "daemon/tracer/notices/inbox.h"

#include <stdlib.h>
#include <string.h>

#include "model/trigger.h"
#include "ring/record.h"

/* For each CPU: 60,000 notices with small captures. Pages are taken as they are written. */
#define SUBBUF_SIZE (256U << 10)
#define SUBBUF_COUNT 4
#define POLL_PERIOD_NS (10 * NS_PER_MS)

struct cursor {
	struct ring_reader *reader;
	struct bytes rest; /* of the run that was taken */
	bool has_record;
	struct notice_record record;
	uint64_t time;
};

struct inbox {
	struct rings rings;
	struct shared_file losses;
	/* Instead of the files. */
	struct kernel_rings *kernel_rings;
	struct kernel_counters *kernel_losses;
	bool is_polled;
	struct consumer *consumer;
	struct ring_hub *hub;

	/* The consumer's. */
	struct duty duty;
	uv_async_t *news;
	uint64_t records_seen;

	/* The reader's. */
	uint64_t round_began;
	struct cursor *cursors;
	struct cursor **busy; /* those that may have more in this round */
	size_t busy_count;
};

/* The rings are looked at too, in case an app has scribbled on the bell or died before ringing. */
static uint64_t watch(struct duty *duty, uint64_t now)
{
	struct inbox *inbox = container_of(duty, struct inbox, duty);
	uint64_t records = 0;

	for (size_t i = 0; i < inbox->rings.count; i++)
		records += load_relaxed(&inbox->rings.set.rings[i].head);
	if (records != inbox->records_seen || !load_acquire(&inbox->hub->awaits_notices))
		uv_async_send(inbox->news);
	inbox->records_seen = records;
	return load_relaxed(&inbox->is_polled) ? now + POLL_PERIOD_NS : DUTY_IDLE;
}

static void release(struct inbox *inbox)
{
	rings_release(&inbox->rings);
	shared_file_release(&inbox->losses);
	kernel_rings_destroy(inbox->kernel_rings);
	kernel_counters_destroy(inbox->kernel_losses);
	free(inbox->cursors);
	free(inbox->busy);
	free(inbox);
}

static int make_files(struct inbox *inbox, const struct ring_geometry *geometry, struct error *err)
{
	if (rings_init(&inbox->rings, geometry, err))
		return -1;
	return shared_file_create(&inbox->losses, "sillage-losses", MAX_TRIGGERS * sizeof(uint64_t),
				  err);
}

static int make_arrays(struct inbox *inbox, const struct ring_geometry *geometry, struct error *err)
{
	const struct counter_geometry losses = { 1, MAX_TRIGGERS };

	if (!(inbox->kernel_rings = kernel_rings_create(geometry, err)) ||
	    !(inbox->kernel_losses = kernel_counters_create(&losses, err)))
		return -1;
	return rings_borrow(&inbox->rings, geometry, inbox->kernel_rings, err);
}

static int make_rings(struct inbox *inbox, enum trace_domain domain, struct error *err)
{
	const struct ring_geometry geometry = { rings_cpu_count(), SUBBUF_SIZE, SUBBUF_COUNT };

	if ((domain == DOMAIN_KERNEL ? make_arrays : make_files)(inbox, &geometry, err))
		return -1;
	inbox->cursors = calloc(inbox->rings.count, sizeof(*inbox->cursors));
	inbox->busy = calloc(inbox->rings.count, sizeof(struct cursor *));
	if (!inbox->cursors || !inbox->busy)
		return error_no_memory(err);
	for (size_t i = 0; i < inbox->rings.count; i++)
		inbox->cursors[i].reader = &inbox->rings.readers[i];
	rings_set_open(&inbox->rings, true);
	return 0;
}

static struct inbox *create(enum trace_domain domain, struct consumer *consumer, uv_async_t *news,
			    struct error *err)
{
	struct inbox *inbox = malloc(sizeof(*inbox));

	if (!inbox) {
		error_no_memory(err);
		return NULL;
	}
	*inbox = (struct inbox){ .consumer = consumer,
				 .hub = consumer_hub(consumer)->address,
				 .duty = { watch },
				 .news = news };
	if (make_rings(inbox, domain, err)) {
		error_prefix(err, "cannot make the buffers for notifications");
		release(inbox);
		return NULL;
	}
	consumer_add(consumer, &inbox->duty);
	return inbox;
}

struct inbox *inbox_create(struct consumer *consumer, uv_async_t *news, struct error *err)
{
	return create(DOMAIN_USER, consumer, news, err);
}

struct inbox *inbox_create_kernel(struct consumer *consumer, uv_async_t *news, struct error *err)
{
	return create(DOMAIN_KERNEL, consumer, news, err);
}

void inbox_destroy(struct inbox *inbox)
{
	consumer_remove(inbox->consumer, &inbox->duty);
	release(inbox);
}

uint32_t inbox_offer(const struct inbox *inbox, struct draft *draft)
{
	const struct plan_channel terms = { .losses_file = draft_add_file(draft, &inbox->losses) };

	return rings_offer(&inbox->rings, inbox->consumer, terms, draft);
}

void inbox_aim(const struct inbox *inbox, struct kernel_target *target)
{
	target->rings = inbox->kernel_rings;
	target->counters = inbox->kernel_losses;
}

void inbox_set_polled(struct inbox *inbox, bool is_polled)
{
	store_relaxed(&inbox->is_polled, is_polled);
	consumer_wake(inbox->consumer);
}

void inbox_evict(const struct inbox *inbox, uint32_t app)
{
	if (!inbox->kernel_rings)
		rings_evict(&inbox->rings, app);
}

static bool take_number(struct bytes *input, size_t size, uint64_t *number)
{
	const void *data = bytes_take(input, size);

	*number = 0;
	if (data)
		memcpy(number, data, size);
	return data;
}

/* Reads an event header, as in ring/record.h. */
static bool take_header(struct cursor *cursor)
{
	uint64_t id, low, mask;
	size_t time_size = 3;

	if (!take_number(&cursor->rest, 1, &id))
		return false;
	if (id >= HEADER_MEDIUM) {
		time_size = id == HEADER_MEDIUM ? 4 : 8;
		if (!take_number(&cursor->rest, time_size / 2, &id))
			return false;
	}
	if (!take_number(&cursor->rest, time_size, &low))
		return false;
	mask = UINT64_MAX >> (64 - 8 * time_size);
	cursor->time += (low - cursor->time) & mask;
	cursor->record.id = (uint32_t)id;
	return true;
}

static bool take_record(struct cursor *cursor)
{
	struct bytes *captured = &cursor->record.captured;
	uint64_t size;

	if (!take_header(cursor) || !take_number(&cursor->rest, sizeof(struct plan_notice), &size))
		return false;
	*captured = (struct bytes){ bytes_take(&cursor->rest, size), size };
	return captured->data;
}

/* What is left of a run that makes no sense is given up. */
static bool advance(struct cursor *cursor)
{
	struct ring_run run;

	if (take_record(cursor))
		return true;
	cursor->rest = (struct bytes){ 0 };
	ring_reader_release(cursor->reader);
	if (!ring_reader_take(cursor->reader, true, NULL, &run)) {
		ring_reader_release(cursor->reader);
		return false;
	}
	cursor->rest = run.records;
	cursor->time = run.begin;
	if (take_record(cursor))
		return true;
	cursor->rest = (struct bytes){ 0 };
	return false;
}

void inbox_begin_round(struct inbox *inbox)
{
	/* A full barrier: we see the notice, or its app sees that it has to ring. */
	exchange(&inbox->hub->awaits_notices, true);
	inbox->round_began = monotonic_ns();
	for (inbox->busy_count = 0; inbox->busy_count < inbox->rings.count; inbox->busy_count++) {
		struct cursor *cursor = &inbox->cursors[inbox->busy_count];

		inbox->busy[inbox->busy_count] = cursor;
		if (!load_relaxed(&ring_reader_ring(cursor->reader)->is_open))
			rings_set_open(&inbox->rings, true);
	}
}

/*
 * A notice that is later than the round waits for the next, as one that came before it may yet be
 * unseen on another CPU. One from the future is from an app with another clock, and does not wait.
 */
static bool is_due(struct inbox *inbox, struct cursor *cursor)
{
	cursor->has_record = cursor->has_record || advance(cursor);
	if (!cursor->has_record)
		return false;
	if (cursor->time <= inbox->round_began || cursor->time > monotonic_ns())
		return true;
	uv_async_send(inbox->news);
	return false;
}

bool inbox_next(struct inbox *inbox, struct notice_record *record)
{
	struct cursor *oldest = NULL;

	for (size_t i = inbox->busy_count; i-- > 0;) {
		struct cursor *cursor = inbox->busy[i];

		if (!is_due(inbox, cursor))
			inbox->busy[i] = inbox->busy[--inbox->busy_count];
		else if (!oldest || cursor->time < oldest->time)
			oldest = cursor;
	}
	if (!oldest)
		return false;
	oldest->has_record = false;
	*record = oldest->record;
	return true;
}

uint64_t inbox_take_losses(struct inbox *inbox, uint32_t slot)
{
	uint64_t *count =
		slot + (inbox->kernel_losses ? kernel_counters_address(inbox->kernel_losses)
					     : (uint64_t *)inbox->losses.address);

	return load_relaxed(count) ? exchange(count, 0) : 0;
}

uint64_t inbox_take_skipped(struct inbox *inbox, uint32_t slot)
{
	return inbox->kernel_losses
		       ? exchange(kernel_counters_skipped(inbox->kernel_losses, slot), 0)
		       : 0;
}
