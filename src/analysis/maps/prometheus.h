/* Counters, and what the tracer lost, in version 0.0.4 of Prometheus's text format. */
#pragma once

#include "analysis/export/outlet.h"
#include "model/trigger.h"

#define PROMETHEUS_MEDIA_TYPE "text/plain; version=0.0.4; charset=utf-8"

struct session_reading {
	const struct session *session;
	struct list maps; /* of struct map_contents; a map channel that has none is `omitted` */
};

struct metrics {
	const struct session_reading *sessions;
	size_t session_count;
	struct list triggers; /* of struct trigger */
};

/* An outlet that is not open is left with the whole text. */
int prometheus_write(const struct metrics *metrics, struct outlet *outlet, struct error *err);
