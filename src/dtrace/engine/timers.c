/* The tick-* probes, which one thread of the consumer fires on either engine. */
#include <ctype.h>
#include <sched.h>
#include <stdlib.h>
#include <strings.h>

#include "base/background.h"
#include "base/raw.h"
#include "dtrace/engine/state.h"

#define LEAST_INTERVAL_NS (200 * NS_PER_US)
/* Ticks that are late are made up for, unless the consumer was stopped for longer than this. */
#define MOST_DELAY_NS (10 * NS_PER_S)

struct timers {
	pthread_t thread;
	uint32_t is_over;
	size_t count;
	struct timer {
		struct enabled_probe *probe;
		uint64_t due;
	} timers[];
};

const struct sillage_field timer_fields[] = { { "arg0", .size = 8 },
					      { "arg1", .size = 8 },
					      { NULL } };

static const struct unit {
	const char *name, *short_name;
	uint64_t ns; /* 0 for a rate */
} units[] = {
	{ "hz", "", 0 },
	{ "nsec", "ns", 1 },
	{ "usec", "us", NS_PER_US },
	{ "msec", "ms", NS_PER_MS },
	{ "sec", "s", NS_PER_S },
	{ "min", "m", 60 * NS_PER_S },
	{ "hour", "h", 3600 * NS_PER_S },
	{ "day", "d", 86400 * NS_PER_S },
};

uint64_t d_timer_interval(const char *name)
{
	const char *digits = strchr(name, '-');
	uint64_t number, interval = 0;
	char *suffix;

	if ((strncmp(name, "tick-", strlen("tick-")) != 0 &&
	     strncmp(name, "profile-", strlen("profile-")) != 0) ||
	    !isdigit((unsigned char)digits[1]))
		return 0;
	number = strtoull(digits + 1, &suffix, 10);
	for (const struct unit *unit = units; number && unit < units + ARRAY_SIZE(units); unit++) {
		if (strcasecmp(suffix, unit->name) != 0 &&
		    strcasecmp(suffix, unit->short_name) != 0)
			continue;
		if (!unit->ns)
			interval = NS_PER_S / number;
		else if (number <= INT64_MAX / unit->ns)
			interval = number * unit->ns;
	}
	return interval >= LEAST_INTERVAL_NS ? interval : 0;
}

static void move_to_chosen_cpu(const struct d_engine *engine)
{
	cpu_set_t cpus;

	if (engine->options.cpu < 0 || engine->options.cpu >= CPU_SETSIZE)
		return;
	CPU_ZERO(&cpus);
	CPU_SET(engine->options.cpu, &cpus);
	sched_setaffinity(0, sizeof(cpus), &cpus);
}

static void *run(void *argument)
{
	struct d_engine *engine = argument;
	struct timers *timers = engine->timers;
	struct error err;

	move_to_chosen_cpu(engine);
	while (!load_acquire(&timers->is_over)) {
		struct timer *next = timers->timers;
		uint64_t now = monotonic_ns();

		for (size_t i = 1; i < timers->count; i++)
			if (timers->timers[i].due < next->due)
				next = &timers->timers[i];
		if (now < next->due) {
			futex_wait(&timers->is_over, 0, next->due - now);
			continue;
		}
		if (engine->backend->fire(engine, next->probe, &err))
			d_engine_lose(engine, 1);
		next->due =
			(now - next->due > MOST_DELAY_NS ? now : next->due) + next->probe->interval;
	}
	return NULL;
}

int timers_start(struct d_engine *engine, struct error *err)
{
	uint64_t now = monotonic_ns();
	struct enabled_probe *probe;
	struct timers *timers;

	pthread_mutex_lock(&engine->lock);
	timers = calloc(1, sizeof(*timers) + engine->probes.count * sizeof(struct timer));
	list_for_each(probe, &engine->probes)
		if (timers && probe_is_tick(probe))
			timers->timers[timers->count++] =
				(struct timer){ probe, now + probe->interval };
	pthread_mutex_unlock(&engine->lock);
	if (!timers)
		return error_no_memory(err);
	if (!timers->count) {
		free(timers);
		return 0;
	}
	engine->timers = timers;
	if (!background_start(&timers->thread, run, engine))
		return 0;
	engine->timers = NULL;
	free(timers);
	return error_errno(err, "cannot start a thread for the timers");
}

void timers_stop(struct d_engine *engine)
{
	struct timers *timers = engine->timers;

	if (!timers)
		return;
	store_release(&timers->is_over, 1);
	futex_wake_all(&timers->is_over);
	pthread_join(timers->thread, NULL);
	engine->timers = NULL;
	free(timers);
}
