#include "daemon/tracer/holding.h"

/* Each call costs a round of all the consumer's buffers, and keeps them all waiting. */
#define BUFFERS_PER_CALL 32

void *recording_item(struct tracer *tracer, const struct list *list, size_t index)
{
	void *item;

	tracer_lock(tracer);
	item = index < list->count ? list->items[index] : NULL;
	tracer_unlock(tracer);
	return item;
}

void recording_hold(struct tracer *tracer, struct recording *recording)
{
	struct consumer *consumer;

	kernel_session_collect_misses(&recording->kernel);
	tracer_lock(tracer);
	recording->hold_count++;
	tracer_unlock(tracer);
	for (size_t i = 0; (consumer = recording_item(tracer, &recording->consumers, i)); i++)
		consumer_catch_up(consumer);
}

void recording_let_go(struct tracer *tracer, struct recording *recording)
{
	tracer_lock(tracer);
	recording->hold_count--;
	recording_dismiss_ended(recording);
	tracer_unlock(tracer);
}

struct visit {
	void (*function)(struct channel_buffer *buffer, void *context);
	void *context;
	struct consumer *consumer;
	struct channel_buffer *buffers[BUFFERS_PER_CALL];
	size_t count;
};

static void visit_some(void *argument)
{
	const struct visit *visit = argument;

	for (size_t i = 0; i < visit->count; i++)
		visit->function(visit->buffers[i], visit->context);
}

static void pay_visit(struct visit *visit)
{
	if (visit->count)
		consumer_call(visit->consumer, visit_some, visit);
	visit->count = 0;
}

void recording_visit(struct tracer *tracer, const struct recording *recording,
		     void (*function)(struct channel_buffer *buffer, void *context), void *context)
{
	struct visit visit = { function, context };
	size_t count;

	/* Processes that keep coming are not waited for. */
	tracer_lock(tracer);
	count = recording->buffers.count;
	tracer_unlock(tracer);
	for (size_t i = 0; i < count; i++) {
		struct channel_buffer *buffer = recording_item(tracer, &recording->buffers, i);

		if (!buffer)
			break;
		if (buffer->setting.consumer != visit.consumer || visit.count == BUFFERS_PER_CALL)
			pay_visit(&visit);
		visit.consumer = buffer->setting.consumer;
		visit.buffers[visit.count++] = buffer;
	}
	pay_visit(&visit);
}

static void flush(struct channel_buffer *buffer, void *context UNUSED)
{
	channel_buffer_flush(buffer);
}

void recording_flush(struct tracer *tracer, struct recording *recording)
{
	recording_hold(tracer, recording);
	recording_visit(tracer, recording, flush, NULL);
	recording_let_go(tracer, recording);
}
