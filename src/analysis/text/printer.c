#include "analysis/text/printer.h"

#include <stdlib.h>

#include "analysis/text/debug_info.h"
#include "analysis/text/digits.h"
#include "analysis/text/line.h"

static const struct palette no_colors = { "", "", "", "", "", "", "" };
static const struct palette colors = {
	.time = "\033[1;93m",
	.event = "\033[1;95m",
	.label = "\033[1m",
	.name = "\033[36m",
	.value = "\033[1m",
	.unknown = "\033[1;91m",
	.plain = "\033[0m",
};

/* The text of a stream's packet context, if it is short. */
struct packet_text {
	uint64_t packet;
	size_t size;
	char text[PIECE_STRIDE];
};

struct printer {
	struct printer_options options;
	struct style style;
	char *at;
	struct buffer lines;   /* a struct step * for each class */
	struct buffer packets; /* a struct packet_text for each stream */
	struct debug_info debug_info;
	bool has_previous;
	uint64_t previous; /* time or cycles */
	struct sink sink;
};

struct printer *printer_create(int descriptor, const struct printer_options *options,
			       struct error *err)
{
	struct printer *printer = calloc(1, sizeof(*printer));

	if (!printer) {
		(void)error_no_memory(err);
		return NULL;
	}
	printer->options = *options;
	printer->style = (struct style){ &printer->sink, options->color ? colors : no_colors,
					 options->terminal, options->verbose };
	printer->sink.descriptor = descriptor;
	printer->at = printer->sink.data;
	return printer;
}

void printer_free(struct printer *printer)
{
	if (!printer)
		return;
	for (size_t i = 0; i < printer->lines.size / sizeof(struct step *); i++)
		free(((struct step **)printer->lines.data)[i]);
	buffer_release(&printer->lines);
	buffer_release(&printer->packets);
	debug_info_release(&printer->debug_info);
	free(printer);
}

void printer_use_symbols(struct printer *printer, struct symbols *symbols)
{
	printer->debug_info.symbols = symbols;
}

/* An item of an array that grows with zeros; or NULL. */
static inline void *item_at(struct buffer *array, size_t index, size_t item_size)
{
	size_t size = (index + 1) * item_size;

	if (unlikely(size > array->size)) {
		char *end = buffer_reserve(array, size - array->size);

		if (!end)
			return NULL;
		memset(end, 0, size - array->size);
		array->size = size;
	}
	return array->data + index * item_size;
}

#define put_literal(at, text) ((char *)mempcpy(at, text, sizeof(text) - 1))

static char *put_delta(const struct printer *printer, char *at, uint64_t now)
{
	const uint64_t delta = now - printer->previous;

	at = put_literal(at, "(+");
	if (unlikely(printer->options.cycles)) {
		at = printer->has_previous ? put_padded(at, delta, 12)
					   : put_literal(at, "????????????");
	} else if (unlikely(!printer->has_previous)) {
		at = put_literal(at, "?.?????????");
	} else if (delta < 1000) {
		at = put_triple(put_literal(at, "0.000000"), delta);
	} else if (likely(delta < NS_PER_S)) {
		at = put_nanoseconds(put_literal(at, "0."), delta);
	} else {
		at = put_unsigned(at, delta / NS_PER_S);
		at = put_nanoseconds(put_literal(at, "."), delta % NS_PER_S);
	}
	return put_literal(at, ") ");
}

static char *put_time(struct printer *printer, char *at, const struct ctf_event *event)
{
	struct printer_options *options = &printer->options;
	const uint64_t now = options->cycles ? event->cycles : (uint64_t)event->time;

	*at++ = '[';
	if (options->color)
		at = stpcpy(at, colors.time);
	at = options->cycles ? put_padded(at, now, 20)
			     : put_moment(at, &options->moments, event->time);
	if (options->color)
		at = stpcpy(at, colors.plain);
	at = put_literal(at, "] ");
	if (!options->no_delta)
		at = put_delta(printer, at, now);
	printer->previous = now;
	printer->has_previous = true;
	return at;
}

/* Leaves room for a number. */
static inline char *put_piece(struct sink *sink, char *at, const char *text, size_t size)
{
	if (unlikely(size > PIECE_STRIDE))
		return sink_room(sink, sink_write(sink, at, text, size));
	at = sink_room(sink, at);
	memcpy(at, text, PIECE_STRIDE / 2);
	if (size > PIECE_STRIDE / 2)
		memcpy(at + PIECE_STRIDE / 2, text + PIECE_STRIDE / 2, PIECE_STRIDE / 2);
	return at + size;
}

static char *put_packet_scope(struct printer *printer, char *at, const struct ctf_event *event,
			      enum ctf_scope scope)
{
	struct packet_text *cached =
		item_at(&printer->packets, event->stream->index, sizeof(*cached));
	const uint64_t flush_count = printer->sink.flush_count;
	char *end;

	if (scope != CTF_PACKET_CONTEXT || !cached)
		return put_value(&printer->style, at, event->scopes[scope]);
	if (likely(cached->packet == event->packet))
		return put_piece(&printer->sink, at, cached->text, cached->size);
	end = put_value(&printer->style, at, event->scopes[scope]);
	if (flush_count == printer->sink.flush_count && end - at <= PIECE_STRIDE) {
		*cached = (struct packet_text){ event->packet, end - at };
		memcpy(cached->text, at, cached->size);
	}
	return end;
}

static char *put_line(struct printer *printer, char *at, const struct step *step,
		      const struct ctf_event *event)
{
	for (;; step++) {
		const struct ctf_value *value;

		at = put_piece(&printer->sink, at, step->text, step->size);
		if (step->kind == STEP_END)
			return at;
		if (step->kind == STEP_PACKET) {
			at = put_packet_scope(printer, at, event, step->scope);
			continue;
		}
		value = &event->scopes[step->scope]->items[step->index];
		if (step->kind == STEP_SIGNED)
			at = put_signed(at, value->s);
		else if (step->kind == STEP_UNSIGNED)
			at = put_unsigned(at, value->u);
		else if (step->kind == STEP_STRING)
			at = put_escaped(&printer->style, at, value->data, value->count);
		else if (step->kind == STEP_REAL)
			at = put_real(at, value->real);
		else if (step->kind == STEP_DEBUG_INFO)
			at = put_debug_info(&printer->debug_info, &printer->style, at, event,
					    value->u);
		else
			at = put_value(&printer->style, at, value);
	}
}

static int check_sink(const struct sink *sink, struct error *err)
{
	if (likely(!sink->error))
		return 0;
	errno = sink->error;
	return error_errno(err, "cannot write the output");
}

int printer_print(struct printer *printer, const struct ctf_event *event, struct error *err)
{
	struct step **line = item_at(&printer->lines, event->class->index, sizeof(*line));
	char *at;

	if (unlikely(line && !*line))
		*line = line_compile(&printer->style, event->stream->metadata, event->class,
				     debug_info_prepare(&printer->debug_info, event));
	if (unlikely(!line || !*line))
		return error_no_memory(err);
	at = sink_room(&printer->sink, printer->at);
	if (event->class->stream_class->clock)
		at = put_time(printer, at, event);
	printer->at = put_line(printer, at, *line, event);
	return check_sink(&printer->sink, err);
}

int printer_flush(struct printer *printer, struct error *err)
{
	printer->at = sink_flush(&printer->sink, printer->at);
	return check_sink(&printer->sink, err);
}
