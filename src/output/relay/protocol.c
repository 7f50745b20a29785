#include "output/relay/protocol.h"

#include <endian.h>
#include <string.h>
#include <sys/utsname.h>
#include <uuid/uuid.h>

#define MAJOR 2
#define MINOR_CHUNKS 11
#define MINOR_CLEAR 12
#define MINOR_FORMATS 15

#define STATUS_OK 10
#define FLAG_CLEAR_ALLOWED 1
#define LONGEST_PATH 4096

enum command {
	ADD_STREAM = 1,
	CREATE_SESSION = 2,
	VERSION = 5,
	SEND_METADATA = 6,
	CLOSE_STREAM = 7,
	DATA_PENDING = 8,
	SEND_INDEX = 13,
	STREAMS_SENT = 16,
	RESET_METADATA = 17,
	ROTATE_STREAMS = 18,
	CREATE_CHUNK = 19,
	CLOSE_CHUNK = 20,
	CHUNK_EXISTS = 21,
	GET_CONFIGURATION = 22,
};

static const char *const purposes[] = {
	[ADD_STREAM] = "create a stream's file",
	[CREATE_SESSION] = "create the session",
	[CLOSE_STREAM] = "close a stream",
	[DATA_PENDING] = "confirm a stream",
	[SEND_INDEX] = "index a packet",
	[STREAMS_SENT] = "publish the streams",
	[RESET_METADATA] = "replace the metadata",
	[ROTATE_STREAMS] = "rotate the streams",
	[CREATE_CHUNK] = "create the trace's folder",
	[CLOSE_CHUNK] = "close the trace's folder",
	[CHUNK_EXISTS] = "find the trace's folder",
	[GET_CONFIGURATION] = "tell its configuration",
};

static void put(struct peer *peer, uint64_t value, size_t size)
{
	value = htobe64(value);
	buffer_append(&peer->message, (char *)(&value + 1) - size, size);
}

static void put_text(struct peer *peer, const char *text)
{
	buffer_append(&peer->message, text, strlen(text) + 1);
}

/* Sends what was put, then `tail`. */
static int send_with(struct peer *peer, enum command command, struct bytes tail, struct error *err)
{
	uint64_t header[] = { 0, htobe64(peer->message.size + tail.size),
			      htobe64((uint64_t)command << 32) };
	struct iovec parts[] = { { header, sizeof(header) },
				 { peer->message.data, peer->message.size },
				 { (void *)tail.data, tail.size } };
	int result = buffer_check(&peer->message, err);

	if (!result)
		result = link_send(&peer->link, peer->link.control, parts, ARRAY_SIZE(parts), err);
	buffer_truncate(&peer->message, 0);
	return result;
}

static int get(struct peer *peer, uint64_t *value, size_t size, struct error *err)
{
	*value = 0;
	if (link_receive(&peer->link, (char *)(value + 1) - size, size, err))
		return -1;
	*value = be64toh(*value);
	return 0;
}

static int refused(enum command command, struct error *err)
{
	return error_set(err, EREMOTEIO, "it could not %s; its log may say why", purposes[command]);
}

static int get_status(struct peer *peer, enum command command, struct error *err)
{
	uint64_t status;

	if (get(peer, &status, 4, err))
		return -1;
	return status == STATUS_OK ? 0 : refused(command, err);
}

static int get_path(struct peer *peer, struct relay_url *place, struct error *err)
{
	char path[LONGEST_PATH];
	struct error ignored;
	uint64_t size;

	if (get(peer, &size, 4, err))
		return -1;
	if (!size || size > sizeof(path))
		return error_set(err, EPROTO, "it sent a path of %llu bytes",
				 (unsigned long long)size);
	if (link_receive(&peer->link, path, size, err))
		return -1;
	path[size - 1] = '\0';
	if (!place || !relay_url_set_path(place, path, &ignored))
		return 0;
	return error_set(err, EPROTO, "it sent a path that is not text, or that leaves its folder");
}

int peer_catch_up(struct peer *peer, struct error *err)
{
	const size_t count = peer->due_count;

	peer->due_count = 0;
	for (size_t i = 0; i < count; i++)
		if (get_status(peer, peer->due[i], err))
			return -1;
	return 0;
}

/* For a command whose reply only says that it was done. */
static int tell(struct peer *peer, enum command command, struct error *err)
{
	if (send_with(peer, command, (struct bytes){ 0 }, err))
		return -1;
	peer->due[peer->due_count++] = command;
	return peer->due_count == PEER_MOST_DUE ? peer_catch_up(peer, err) : 0;
}

/* The command's reply is the next to read. */
static int ask(struct peer *peer, enum command command, struct error *err)
{
	return send_with(peer, command, (struct bytes){ 0 }, err) ?: peer_catch_up(peer, err);
}

static int agree_on_version(struct peer *peer, bool is_ctf_2, struct error *err)
{
	uint64_t major, minor;

	put(peer, MAJOR, 4);
	put(peer, MINOR_FORMATS, 4);
	if (ask(peer, VERSION, err) || get(peer, &major, 4, err) || get(peer, &minor, 4, err))
		return -1;
	if (major != MAJOR)
		return error_set(err, ENOPROTOOPT, "what answers is not an lttng-relayd 2");
	peer->minor = (uint32_t)MIN(minor, MINOR_FORMATS);
	if (minor < MINOR_CHUNKS)
		return error_set(err, ENOPROTOOPT,
				 "its version is 2.%u, and the oldest that will do is 2.%d",
				 peer->minor, MINOR_CHUNKS);
	if (is_ctf_2 && minor < MINOR_FORMATS)
		return error_set(err, ENOPROTOOPT,
				 "its version is 2.%u, and CTF 2 needs 2.%d\n"
				 "Create the session with `--trace-format=ctf-1.8`.",
				 peer->minor, MINOR_FORMATS);
	return 0;
}

static int read_configuration(struct peer *peer, struct error *err)
{
	uint64_t flags = 0;

	if (peer->minor >= MINOR_CLEAR) {
		put(peer, 0, 8);
		if (ask(peer, GET_CONFIGURATION, err) || get_status(peer, GET_CONFIGURATION, err) ||
		    get(peer, &flags, 8, err))
			return -1;
	}
	peer->allows_clear = flags & FLAG_CLEAR_ALLOWED;
	return 0;
}

static int create_session(struct peer *peer, const struct peer_session *session, struct error *err)
{
	struct utsname machine;
	uuid_t sender;
	uint64_t id;

	uname(&machine);
	/* The relay files chunks by sender and session, so no two connections share any. */
	uuid_generate_random(sender);
	put(peer, strlen(session->name) + 1, 4);
	put(peer, strlen(machine.nodename) + 1, 4);
	put(peer, strlen(session->path) + 1, 4);
	put(peer, session->live_period_us, 4);
	put(peer, session->is_snapshot, 1);
	put(peer, session->is_named_by_date, 1);
	buffer_append(&peer->message, sender, sizeof(sender));
	put(peer, 0, 8); /* the session's number */
	put(peer, session->created, 8);
	put(peer, false, 1); /* it has no chunk yet */
	put(peer, 0, 8);
	if (peer->minor >= MINOR_FORMATS)
		put(peer, session->is_ctf_2 ? 2 : 1, 4);
	put_text(peer, session->name);
	put_text(peer, machine.nodename);
	put_text(peer, session->path);
	if (ask(peer, CREATE_SESSION, err) || get(peer, &id, 8, err) ||
	    get_status(peer, CREATE_SESSION, err))
		return -1;
	return get_path(peer, NULL, err);
}

int peer_greet(struct peer *peer, const struct peer_session *session, struct error *err)
{
	peer->due_count = 0;
	buffer_release(&peer->message);
	if (agree_on_version(peer, session->is_ctf_2, err) || read_configuration(peer, err))
		return -1;
	return create_session(peer, session, err);
}

int peer_create_chunk(struct peer *peer, uint64_t id, uint64_t date, const char *name,
		      struct error *err)
{
	put(peer, id, 8);
	put(peer, date, 8);
	put(peer, name ? strlen(name) + 1 : 0, 4);
	if (name)
		put_text(peer, name);
	return ask(peer, CREATE_CHUNK, err) ?: get_status(peer, CREATE_CHUNK, err);
}

int peer_close_chunk(struct peer *peer, uint64_t id, uint64_t date, enum chunk_fate fate,
		     struct relay_url *place, struct error *err)
{
	put(peer, id, 8);
	put(peer, date, 8);
	put(peer, true, 1);
	put(peer, fate, 4);
	if (ask(peer, CLOSE_CHUNK, err) || get_status(peer, CLOSE_CHUNK, err))
		return -1;
	return get_path(peer, place, err);
}

int peer_has_chunk(struct peer *peer, uint64_t id, struct error *err)
{
	uint64_t exists;

	put(peer, id, 8);
	if (ask(peer, CHUNK_EXISTS, err) || get_status(peer, CHUNK_EXISTS, err) ||
	    get(peer, &exists, 1, err))
		return -1;
	return exists != 0;
}

int peer_move_streams(struct peer *peer, const struct stream_position *positions, size_t count,
		      uint64_t chunk, struct error *err)
{
	if (!count)
		return 0;
	put(peer, count, 4);
	put(peer, true, 1);
	/* Older relays take only the padding of their own 64-bit build; later ones take any. */
	put(peer, 0, 7);
	put(peer, chunk, 8);
	for (size_t i = 0; i < count; i++) {
		put(peer, positions[i].handle, 8);
		put(peer, positions[i].next_packet, 8);
	}
	return tell(peer, ROTATE_STREAMS, err);
}

int peer_add_stream(struct peer *peer, const char *folder, const char *name,
		    const struct disk_limits *limits, uint64_t chunk, uint64_t *handle,
		    struct error *err)
{
	put(peer, strlen(name) + 1, 4);
	put(peer, strlen(folder) + 1, 4);
	put(peer, limits->file_size, 8);
	put(peer, limits->file_count, 8);
	put(peer, chunk, 8);
	put_text(peer, name);
	put_text(peer, folder);
	if (ask(peer, ADD_STREAM, err) || get(peer, handle, 8, err))
		return -1;
	return get_status(peer, ADD_STREAM, err);
}

int peer_publish_streams(struct peer *peer, struct error *err)
{
	return tell(peer, STREAMS_SENT, err);
}

int peer_close_stream(struct peer *peer, uint64_t handle, uint64_t count, struct error *err)
{
	put(peer, handle, 8);
	put(peer, count - 1, 8);
	return tell(peer, CLOSE_STREAM, err);
}

int peer_send_metadata(struct peer *peer, uint64_t handle, struct bytes text, struct error *err)
{
	put(peer, handle, 8);
	put(peer, 0, 4); /* no padding */
	return send_with(peer, SEND_METADATA, text, err);
}

int peer_reset_metadata(struct peer *peer, uint64_t handle, struct error *err)
{
	put(peer, handle, 8);
	put(peer, 0, 8); /* a version, which the relay does not use */
	return tell(peer, RESET_METADATA, err);
}

int peer_send_packet(struct peer *peer, uint64_t handle, uint64_t number, struct bytes packet,
		     struct error *err)
{
	/* The last is the size, then that of the padding. */
	uint64_t header[] = { 0, htobe64(handle), htobe64(number),
			      htobe64((uint64_t)packet.size << 32) };
	struct iovec parts[] = { { header, sizeof(header) }, { (void *)packet.data, packet.size } };

	return link_send(&peer->link, peer->link.data, parts, ARRAY_SIZE(parts), err);
}

int peer_send_index(struct peer *peer, uint64_t handle, uint64_t number,
		    const struct packet_header *header, struct error *err)
{
	const struct index_entry entry = index_entry_make(header, number);

	/* An entry of an index file, with the packet's number in place of its offset. */
	put(peer, handle, 8);
	buffer_append(&peer->message, &entry, sizeof(entry));
	return tell(peer, SEND_INDEX, err);
}

int peer_ask_written(struct peer *peer, uint64_t handle, uint64_t count, struct error *err)
{
	put(peer, handle, 8);
	put(peer, count - 1, 8);
	return send_with(peer, DATA_PENDING, (struct bytes){ 0 }, err);
}

int peer_hear_written(struct peer *peer, struct error *err)
{
	uint64_t is_pending;

	if (get(peer, &is_pending, 4, err))
		return -1;
	return is_pending > 1 ? refused(DATA_PENDING, err) : !is_pending;
}
