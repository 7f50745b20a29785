#include "daemon/commands.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "daemon/channels.h"
#include "daemon/contexts.h"
#include "daemon/errands.h"
#include "daemon/inventory.h"
#include "daemon/loading.h"
#include "daemon/maps.h"
#include "daemon/relaying.h"
#include "daemon/rotations.h"
#include "daemon/sessions.h"
#include "daemon/snapshots.h"
#include "daemon/tracer/kernel.h"
#include "daemon/trackers.h"
#include "daemon/triggers/listeners.h"
#include "daemon/upkeep.h"
#include "protocol/control/wire.h"

int call_warn(struct call *call, struct error *err, const char *format, ...)
{
	char text[sizeof(err->message)];
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	return schema_append_text(&call->reply.warnings, text, err);
}

void call_release(struct call *call)
{
	change_release(&call->change);
	schema_release(&reply_schema, &call->reply);
	relay_drop(call->wait.relay);
}

static int get_inventory(struct call *call, struct error *err)
{
	return inventory_take(call->state->folder, call->request.with_fields,
			      &call->reply.inventory, err);
}

static int list_kernel_events(struct call *call, struct error *err)
{
	const bool wants_calls = call->request.rule_kinds == RULE_KIND_BIT(RULE_SYSCALL);

	return tracer_list_kernel_events(call->state->tracer,
					 wants_calls ? RULE_SYSCALL : RULE_KERNEL_TRACEPOINT,
					 call->request.with_fields, &call->reply.events, err);
}

/* Either function may be NULL. */
static const struct handler {
	bool takes_session;
	int (*run)(struct call *call, struct error *err);
	int (*after_commit)(struct call *call, struct error *err);
} handlers[REQUEST_KIND_COUNT] = {
	[REQUEST_PING] = { false },
	[REQUEST_CREATE_SESSION] = { false, sessions_create },
	[REQUEST_DESTROY_SESSION] = { true, sessions_destroy },
	[REQUEST_START_SESSION] = { true, sessions_start },
	[REQUEST_STOP_SESSION] = { true, sessions_stop, sessions_describe_settled },
	[REQUEST_GET_SESSION] = { true, sessions_describe },
	[REQUEST_LIST_SESSIONS] = { false, sessions_list },
	[REQUEST_ENABLE_CHANNELS] = { true, channels_enable },
	[REQUEST_DISABLE_CHANNELS] = { true, channels_disable },
	[REQUEST_ENABLE_RULES] = { true, channels_enable_rules },
	[REQUEST_DISABLE_RULES] = { true, channels_disable_rules },
	[REQUEST_GET_INVENTORY] = { false, get_inventory },
	[REQUEST_ADD_MAP_CHANNEL] = { true, maps_add_channel },
	[REQUEST_READ_MAPS] = { true, maps_read },
	[REQUEST_LOAD] = { false, loading_run },
	[REQUEST_ADD_TRIGGERS] = { false, triggers_add },
	[REQUEST_REMOVE_TRIGGERS] = { false, triggers_remove },
	[REQUEST_LIST_TRIGGERS] = { false, triggers_list },
	[REQUEST_LISTEN] = { false, listeners_open },
	[REQUEST_SUBSCRIBE] = { false, listeners_subscribe },
	[REQUEST_UNSUBSCRIBE] = { false, listeners_unsubscribe },
	[REQUEST_RECORD_SNAPSHOT] = { true, snapshots_record },
	[REQUEST_ADD_SNAPSHOT_OUTPUT] = { true, snapshots_add_output, sessions_describe },
	[REQUEST_REMOVE_SNAPSHOT_OUTPUT] = { true, snapshots_remove_output },
	[REQUEST_ROTATE_SESSION] = { true, rotations_request, relaying_await_rotation },
	[REQUEST_ADD_ROTATION_SCHEDULES] = { true, rotations_add_schedules },
	[REQUEST_REMOVE_ROTATION_SCHEDULES] = { true, rotations_remove_schedules },
	[REQUEST_CLEAR_SESSION] = { true, upkeep_clear, relaying_await_clearing },
	[REQUEST_REGENERATE_METADATA] = { true, upkeep_regenerate_metadata },
	[REQUEST_REGENERATE_STATEDUMP] = { true, upkeep_regenerate_statedump },
	[REQUEST_ADD_CONTEXTS] = { true, contexts_add },
	[REQUEST_TRACK] = { true, trackers_track },
	[REQUEST_UNTRACK] = { true, trackers_untrack },
	[REQUEST_LIST_KERNEL_EVENTS] = { false, list_kernel_events },
};

static int find_session(struct call *call, struct error *err)
{
	const char *name = call->request.session_name;

	if (!name)
		return error_set(err, EINVAL, "the request names no session");
	call->session = sessions_find(call->state, name);
	if (call->session)
		return sessions_check_access(call->session, call->client, err);
	return error_set(err, ESRCH,
			 "there is no session named `%.255s`\n`sillage list` shows the sessions.",
			 name);
}

static int run(const struct handler *handler, struct call *call, struct error *err)
{
	if ((handler->run && handler->run(call, err)) ||
	    change_commit(&call->change, call->state->tracer, call->session, err))
		return -1;
	return handler->after_commit ? handler->after_commit(call, err) : 0;
}

static int run_as_owner(const struct handler *handler, struct call *call, struct error *err)
{
	struct rights *owners = rights_share(tracer_rights(call->state->tracer, call->session));
	struct rights *before = rights_assume(owners);
	int result = run(handler, call, err);

	rights_assume(before);
	rights_drop(owners);
	return result;
}

static int handle(struct call *call, struct error *err)
{
	const struct handler *handler = &handlers[call->request.command];

	if (call->wait.relay)
		return run_as_owner(&(struct handler){ true, call->wait.resume }, call, err);
	call->state->log("user %u asks for %s", call->client, request_names[call->request.command]);
	if (!handler->takes_session)
		return run(handler, call, err);
	return find_session(call, err) ?: run_as_owner(handler, call, err);
}

/* For a request that somebody waits for. It gets the warnings of those that it performs too. */
static int handle_and_warn(struct call *call, struct error *err)
{
	int result;

	tracer_take_warnings(call->state->tracer, NULL);
	result = handle(call, err);
	tracer_take_warnings(call->state->tracer, result ? NULL : &call->reply.warnings);
	return result;
}

int commands_resume(struct call *call, struct error *err)
{
	if (call->wait.outlasts_client)
		return call->wait.resume(call, err);
	if (!call->session)
		return error_set(err, ESRCH, "the session was destroyed before its relay answered");
	return handle_and_warn(call, err);
}

void commands_refuse(struct buffer *out, struct error *cause)
{
	const struct reply reply = { cause->code, cause->message };
	struct error ignored;

	buffer_release(out);
	if (message_encode(&reply_schema, &reply, out, &ignored))
		buffer_release(out);
}

int commands_perform(struct daemon_state *state, uid_t user, const struct request *request,
		     struct error *err)
{
	struct call call = { state, user, -1, *request };
	int result = handle(&call, err);

	if (!result && call.wait.relay)
		result = errands_add(&call, NULL, err);
	call_release(&call);
	return result;
}

int commands_take(struct daemon_state *state, struct request *request, struct list *warnings,
		  struct error *err)
{
	struct call call = { state, geteuid(), -1, *request, .reply.warnings = *warnings };
	int result = handle_and_warn(&call, err);

	*request = call.request;
	*warnings = call.reply.warnings;
	call.reply.warnings = (struct list){ 0 };
	call_release(&call);
	return result;
}

uint64_t commands_do_chores(struct daemon_state *state)
{
	uint64_t errands_due = errands_follow(state),
		 rotation_due = rotations_follow_schedules(state),
		 triggers_due = triggers_run(state);

	return MIN(errands_due, MIN(rotation_due, triggers_due));
}

int commands_run(struct daemon_state *state, struct client *client, struct bytes body,
		 struct error *err)
{
	struct call call = { state, client->uid, client->fd };
	int result = 0;

	/* What happened before the request was sent takes effect before it. */
	commands_do_chores(state);
	if (rights_check(client->rights, err))
		return -1;
	rights_assume(client->rights);
	if (wire_decode(&request_schema, body, &call.request, err) || handle_and_warn(&call, err) ||
	    (call.wait.relay ? errands_add(&call, client, err)
			     : message_encode(&reply_schema, &call.reply, client->output, err))) {
		state->log("refused: %s", err->message);
		result = -1;
	}
	rights_assume(NULL);
	call_release(&call);
	schema_release(&request_schema, &call.request);
	return result;
}
