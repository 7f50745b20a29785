#include "daemon/upkeep.h"

#include "daemon/tracer/traces.h"
#include "daemon/tracer/triggers.h"

int upkeep_clear(struct call *call, struct error *err)
{
	struct tracer *tracer = call->state->tracer;
	struct relay *relay = tracer_relay(tracer, call->session);

	if ((relay && call->session->was_started && relay_check_turn(relay, true, err)) ||
	    tracer_clear_maps(tracer, call->session, err) ||
	    tracer_clear(tracer, call->session, err))
		return error_prefix(err, "cannot clear session `%s`", call->session->name);
	return 0;
}

int upkeep_regenerate_metadata(struct call *call, struct error *err)
{
	if (!call->session->was_started)
		return error_set(err, EINVAL, "session `%s` has never been started",
				 call->session->name);
	return tracer_regenerate_metadata(call->state->tracer, call->session, err);
}

int upkeep_regenerate_statedump(struct call *call, struct error *err)
{
	if (!call->session->active)
		return error_set(err, EINVAL, "session `%s` is not started", call->session->name);
	return tracer_dump_state(call->state->tracer, call->session, err);
}
