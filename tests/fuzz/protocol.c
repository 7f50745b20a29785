/*
 * The control protocol. An input is the bodies of some messages, with the magic word between them.
 * Each is decoded as every kind of message, and as a request it is run by the daemon's commands.
 */
#include <stdlib.h>
#include <string.h>

#include "base/file.h"
#include "base/hash.h"
#include "daemon/commands.h"
#include "daemon/sessions.h"
#include "daemon/tracer.h"
#include "fuzz.h"
#include "model/notification.h"
#include "protocol/control/folder.h"
#include "protocol/control/wire.h"

/* Valid requests may ask for gigabytes, which would only slow the search down. */
#define MOST_RING_SIZE (4U << 20)
#define MOST_KEYS 65536

static char home[] = "/tmp/sillage-fuzz-XXXXXX", folder[INSTANCE_PATH_MAX];
static struct path traces;
static struct daemon_state state;
static uv_loop_t loop;

static void log_nothing(const char *format UNUSED, ...)
{
}

static void remove_home(void)
{
	folder_remove(home);
}

static void start_daemon(void)
{
	struct error err;

	if (!mkdtemp(home) || atexit(remove_home) || setenv("SILLAGE_HOME", home, true) ||
	    control_folder_open(folder, true, &err) < 0 || uv_loop_init(&loop))
		abort();
	traces = path_join(home, "traces");
	state = (struct daemon_state){ tracer_create(&loop, &(struct tracer_options){ folder },
						     &err),
				       folder, .log = log_nothing };
	if (!state.tracer)
		abort();
}

static void confine_path(char **path)
{
	struct error ignored;
	uint64_t hash;

	if (!*path || (**path != '/' && output_validate("a path", *path, &ignored)))
		return;
	hash = hash_bytes(HASH_START, (struct bytes){ *path, strlen(*path) });
	free(*path);
	*path = text_format("%s/%d", traces.text, (int)(hash % 8));
}

/* Turns every absolute path, and every relay, into a folder of ours. Returns whether the sizes are
 * modest. */
static bool confine(const struct schema *schema, void *object)
{
	const struct map_channel *map = object;
	const struct channel *channel = object;
	bool is_modest = true;

	if (!object)
		return true;
	schema_for_each(field, schema) {
		void *member = (char *)object + field->offset, *item;

		if (field->kind == SCHEMA_INLINE)
			is_modest &= confine(field->schema, member);
		else if (field->kind == SCHEMA_OBJECT && !field->is_list)
			is_modest &= confine(field->schema, *(void **)member);
		else if (field->kind == SCHEMA_OBJECT)
			list_for_each(item, (struct list *)member)
				is_modest &= confine(field->schema, item);
		else if (field->kind == SCHEMA_TEXT && !field->is_list &&
			 strstr(field->name, "path"))
			confine_path(member);
	}
	if (schema == &channel_schema &&
	    channel->subbuf_size * channel->subbuf_count > MOST_RING_SIZE)
		return false;
	return is_modest && (schema != &map_channel_schema || map->max_key_count <= MOST_KEYS);
}

/* What decodes must come back the same from its own encoding. Returns it, or NULL. */
static void *decode(const struct schema *schema, struct bytes body)
{
	void *first = calloc(1, schema->size), *second = calloc(1, schema->size);
	struct buffer encoded = { 0 };
	struct error err;

	if (wire_decode(schema, body, first, &err)) {
		free(first);
		first = NULL;
	} else {
		wire_encode(schema, first, &encoded);
		if (wire_decode(schema, buffer_bytes(&encoded), second, &err) ||
		    !schema_equal(schema, first, second))
			abort();
	}
	buffer_release(&encoded);
	schema_free(schema, second);
	return first;
}

static void check_as_reply(struct bytes body)
{
	struct reply *reply = decode(&reply_schema, body);
	struct error err;

	for (size_t i = 0; reply && i < reply->maps.count; i++)
		map_contents_validate(reply->maps.items[i], &err);
	schema_free(&reply_schema, reply);
	schema_free(&notification_schema, decode(&notification_schema, body));
}

/* A command gives a cause for its refusal, or a reply that a client can read. */
static void run(const struct request *request)
{
	struct buffer body = { 0 }, out = { 0 };
	struct error err = { 0 };
	struct reply *reply = NULL;

	wire_encode(&request_schema, request, &body);
	if (commands_run(&state, &(struct client){ geteuid(), -1, .output = &out },
			 buffer_bytes(&body), &err)) {
		if (!err.message[0])
			abort();
	} else {
		struct bytes message = buffer_bytes(&out);

		if (message_check_header(&reply_schema,
					 bytes_take(&message, sizeof(struct message_header)),
					 &err) ||
		    !(reply = decode(&reply_schema, message)))
			abort();
	}
	schema_free(&reply_schema, reply);
	buffer_release(&body);
	buffer_release(&out);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct bytes input = { data, size };

	if (!state.tracer)
		start_daemon();
	do {
		const char *end =
			memmem(input.data, input.size, CONTROL_MAGIC, strlen(CONTROL_MAGIC));
		struct bytes body = { input.data,
				      end ? (size_t)(end - (const char *)input.data) : input.size };
		struct request *request = decode(&request_schema, body);

		check_as_reply(body);
		if (request && confine(&request_schema, request))
			run(request);
		schema_free(&request_schema, request);
		bytes_take(&input, body.size);
	} while (bytes_take(&input, strlen(CONTROL_MAGIC)));
	commands_do_chores(&state);
	triggers_destroy_all(&state);
	sessions_destroy_all(&state);
	state.triggers = (struct triggers){ 0 };
	uv_run(&loop, UV_RUN_NOWAIT);
	folder_remove(traces.text);
	return 0;
}
