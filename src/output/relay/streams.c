#include "output/relay/streams.h"

#include <stdlib.h>
#include <string.h>

#include "output/relay/accounts.h"
#include "output/trace_files.h"

static void enlist(struct streams *streams, struct relay_stream *stream)
{
	if (stream->is_listed)
		return;
	TAILQ_INSERT_TAIL(&streams->list, stream, link);
	stream->is_listed = true;
	if (stream->trace)
		stream->trace->stream_count++;
}

static void release(struct streams *streams, struct relay_stream *stream)
{
	TAILQ_REMOVE(&streams->list, stream, link);
	if (stream->trace)
		stream->trace->stream_count--;
	buffer_release(&stream->tally.files);
	buffer_release(&stream->text);
	free(stream->name);
	free(stream);
}

void streams_end(struct streams *streams, struct relay_stream *stream)
{
	enlist(streams, stream);
	stream->is_ended = true;
}

static void forget_files(struct relay_stream *stream)
{
	buffer_truncate(&stream->tally.files, 0);
	stream->tally.current = stream->text_sent = 0;
}

void streams_forget(struct streams *streams)
{
	struct relay_stream *stream = TAILQ_LAST(&streams->list, stream_list), *previous;

	for (; stream; stream = previous) {
		previous = TAILQ_PREV(stream, stream_list, link);
		forget_files(stream);
		stream->is_added = false;
		stream->sent = stream->confirmed = stream->beacon = 0;
		if (stream->is_ended)
			release(streams, stream);
	}
	streams->has_unpublished = streams->has_unconfirmed = false;
}

static int send_text(struct streams *streams, struct relay_stream *trace, struct error *err)
{
	const struct bytes rest = { trace->text.data + trace->text_sent,
				    trace->text.size - trace->text_sent };

	trace->text_sent = trace->text.size;
	return rest.size ? peer_send_metadata(&streams->relay->peer, trace->handle, rest, err) : 0;
}

int streams_describe(struct streams *streams, const struct order *order, struct error *err)
{
	struct relay_stream *trace = order->stream;
	const bool resets = order->kind == ORDER_REDESCRIBE && trace->text_sent;

	enlist(streams, trace);
	if (order->kind == ORDER_REDESCRIBE)
		buffer_truncate(&trace->text, trace->text_sent = 0);
	buffer_append(&trace->text, order_content(order).data, order->size);
	if (buffer_check(&trace->text, err) ||
	    (resets && peer_reset_metadata(&streams->relay->peer, trace->handle, err)))
		return -1;
	return trace->is_added ? send_text(streams, trace, err) : 0;
}

static int add(struct streams *streams, struct relay_stream *stream, struct error *err)
{
	const struct relay_stream *trace = stream->trace;

	if (stream->is_added)
		return 0;
	enlist(streams, stream);
	if (peer_add_stream(&streams->relay->peer, trace ? trace->name : stream->name,
			    trace ? stream->name : TRACE_METADATA, &stream->limits, streams->chunk,
			    &stream->handle, err))
		return -1;
	stream->is_added = streams->has_unpublished = true;
	return trace ? 0 : buffer_check(&stream->text, err) ?: send_text(streams, stream, err);
}

/* Does as the relay does with a packet, and gives what was in the file that it starts again. */
static int follow_files(struct relay_stream *stream, struct amount packet, struct amount *removed,
			struct error *err)
{
	struct file_tally *tally = &stream->tally;
	struct amount *files = (struct amount *)tally->files.data;
	const size_t count = tally->files.size / sizeof(*files);

	if (!stream->limits.file_count)
		return 0;
	if (count && files[tally->current].bytes + packet.bytes <= stream->limits.file_size) {
		files[tally->current].bytes += packet.bytes;
		files[tally->current].events += packet.events;
	} else if (count < stream->limits.file_count) {
		tally->current = count;
		buffer_append(&tally->files, &packet, sizeof(packet));
	} else {
		tally->current = (tally->current + 1) % stream->limits.file_count;
		*removed = files[tally->current];
		files[tally->current] = packet;
	}
	return buffer_check(&tally->files, err);
}

static int account_for(struct relay *relay, const struct order *order, struct error *err)
{
	struct relay_stream *stream = order->stream;
	struct amount removed = { 0 };

	if (follow_files(stream, (struct amount){ order->number, order->size }, &removed, err))
		return -1;
	if (stream->epoch != order->epoch)
		stream->unconfirmed = (struct amount){ 0 };
	stream->epoch = order->epoch;
	stream->unconfirmed.events += order->number;
	stream->unconfirmed.bytes += order->size;
	pthread_mutex_lock(&relay->lock);
	if (order->epoch == relay->epoch) {
		struct account *account = relay->accounts.items[stream->class_id];

		account->sent += order->number;
		account->removed.events += removed.events;
		account->removed.bytes += removed.bytes;
	}
	pthread_mutex_unlock(&relay->lock);
	return 0;
}

int streams_send_packet(struct streams *streams, const struct order *order, struct error *err)
{
	struct relay_stream *stream = order->stream;
	struct relay *relay = streams->relay;
	struct packet_header header = { 0 };
	const uint64_t number = stream->sent;

	if (add(streams, stream->trace, err) || add(streams, stream, err) ||
	    peer_send_packet(&relay->peer, stream->handle, number, order_content(order), err) ||
	    account_for(relay, order, err))
		return -1;
	memcpy(&header, order_content(order).data, MIN(sizeof(header), order->size));
	stream->sent++;
	stream->next_packet = header.packet_seq_num + 1;
	stream->beacon = 0;
	return relay->snapshot
		       ? 0
		       : peer_send_index(&relay->peer, stream->handle, number, &header, err);
}

int streams_note_beacon(struct streams *streams, const struct order *order, struct error *err)
{
	const bool publishes = streams->has_unpublished;

	order->stream->beacon = order->number;
	streams->has_unpublished = false;
	return publishes ? peer_publish_streams(&streams->relay->peer, err) : 0;
}

static void confirm(struct relay *relay, struct relay_stream *stream)
{
	pthread_mutex_lock(&relay->lock);
	if (stream->epoch == relay->epoch) {
		struct account *account = relay->accounts.items[stream->class_id];

		account->sent -= stream->unconfirmed.events;
		account->in_transit.events -= stream->unconfirmed.events;
		account->in_transit.bytes -= stream->unconfirmed.bytes;
	}
	pthread_mutex_unlock(&relay->lock);
	stream->unconfirmed = (struct amount){ 0 };
	stream->confirmed = stream->sent;
	link_note_progress(&relay->peer.link);
}

static int ask_what_is_written(struct streams *streams, struct error *err)
{
	struct relay_stream *next = TAILQ_FIRST(&streams->list), *asked[PEER_MOST_DUE];
	struct peer *peer = &streams->relay->peer;

	streams->has_unconfirmed = false;
	while (next) {
		size_t count = 0;

		for (; next && count < ARRAY_SIZE(asked); next = TAILQ_NEXT(next, link)) {
			if (next->confirmed == next->sent)
				continue;
			if (peer_ask_written(peer, next->handle, next->sent, err))
				return -1;
			asked[count++] = next;
		}
		if (peer_catch_up(peer, err))
			return -1;
		for (size_t i = 0; i < count; i++) {
			int is_written = peer_hear_written(peer, err);

			if (is_written < 0)
				return -1;
			if (is_written)
				confirm(streams->relay, asked[i]);
			streams->has_unconfirmed |= !is_written;
		}
	}
	return 0;
}

/* The relay ignores a beacon while a packet is on its way, and forgets a stream that is closed. */
static int follow_up(struct streams *streams, struct relay_stream *stream, struct error *err)
{
	const struct packet_header beacon = { .stream_id = stream->class_id,
					      .timestamp_end = stream->beacon };
	struct peer *peer = &streams->relay->peer;

	stream->beacon = 0;
	if (beacon.timestamp_end && stream->is_added &&
	    peer_send_index(peer, stream->handle, 0, &beacon, err))
		return -1;
	if (!stream->is_ended || stream->stream_count)
		return 0;
	if (stream->is_added && peer_close_stream(peer, stream->handle, stream->sent, err))
		return -1;
	release(streams, stream);
	return 0;
}

int streams_review(struct streams *streams, struct error *err)
{
	struct relay_stream *stream = TAILQ_LAST(&streams->list, stream_list), *previous;

	if (ask_what_is_written(streams, err))
		return -1;
	for (; stream; stream = previous) {
		previous = TAILQ_PREV(stream, stream_list, link);
		if (stream->confirmed == stream->sent && follow_up(streams, stream, err))
			return -1;
	}
	return peer_catch_up(&streams->relay->peer, err);
}

int streams_move_trace(struct streams *streams, struct relay_stream *trace, struct error *err)
{
	const struct stream_position position = { trace->handle };

	forget_files(trace);
	return peer_move_streams(&streams->relay->peer, &position, 1, streams->chunk, err)
		       ?: send_text(streams, trace, err);
}

int streams_move(struct streams *streams, const struct relay_stream *spared, struct error *err)
{
	struct buffer positions = { 0 };
	struct relay_stream *stream;
	int result = 0;

	TAILQ_FOREACH(stream, &streams->list, link)
	{
		const struct stream_position position = { stream->handle, stream->next_packet };

		if (!stream->is_added || stream == spared)
			continue;
		if (stream->trace) {
			forget_files(stream);
			buffer_append(&positions, &position, sizeof(position));
		} else {
			result = result ?: streams_move_trace(streams, stream, err);
		}
	}
	if (!result && !(result = buffer_check(&positions, err)))
		result = peer_move_streams(
			&streams->relay->peer, (const struct stream_position *)positions.data,
			positions.size / sizeof(struct stream_position), streams->chunk, err);
	buffer_release(&positions);
	return result;
}

struct relay_stream *streams_find_trace(const struct streams *streams)
{
	struct relay_stream *stream;

	TAILQ_FOREACH(stream, &streams->list, link)
	if (stream->is_added && !stream->trace)
		break;
	return stream;
}
