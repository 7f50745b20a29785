#include "ring/calibrator.h"

#include <stdlib.h>
#include <string.h>

#include "base/file.h"

#define FIRST_PERIOD (500 * NS_PER_US)
#define LONGEST_PERIOD (100 * NS_PER_MS)
/* Factors outlive their period, since the consumer is often late. */
#define PERIODS_IN_SPAN 4
/* A larger error is corrected at once, a smaller one over the next period. */
#define LARGEST_SLEW_NS 500

bool calibrator_is_usable(void)
{
	static const char path[] =
		"/sys/devices/system/clocksource/clocksource0/current_clocksource";
	struct buffer source = { 0 };
	struct error err;
	bool usable = CLOCK_HAS_TICKS && !file_read(path, 64, &source, &err) &&
		      !strcmp(source.data, "tsc\n");

	buffer_release(&source);
	return usable;
}

/* Reads both clocks at one instant: the tightest of a few tries, as any may be interrupted. */
static void sample(uint64_t *ticks, uint64_t *ns)
{
	uint64_t tightest = UINT64_MAX;

	for (int i = 0; i < 8; i++) {
		uint64_t before = clock_ticks(), now = monotonic_ns();
		uint64_t width = clock_ticks() - before;

		if (width <= tightest) {
			tightest = width;
			*ticks = before + width / 2;
			*ns = now;
		}
	}
}

static uint64_t ratio(uint64_t numerator, uint64_t denominator)
{
	return (uint64_t)((double)numerator / (double)denominator * (1ULL << CLOCK_SHIFT));
}

void calibrator_publish(const struct calibrator *calibrator, struct clock_factors *shared)
{
	const struct clock_factors *factors = &calibrator->published;

	/* A reader that has seen the old span sees the version change before the factors do. */
	store_relaxed(&shared->span, 0);
	store_release(&shared->version, factors->version);
	store_release(&shared->ticks, factors->ticks);
	store_release(&shared->ns, factors->ns);
	store_release(&shared->scale, factors->scale);
	store_release(&shared->span, factors->span);
}

static void fit(struct calibrator *calibrator)
{
	struct clock_factors *factors = &calibrator->published;
	uint64_t period_ticks = ratio(calibrator->period, calibrator->rate);
	uint64_t elapsed = calibrator->ticks - factors->ticks;
	int64_t ahead =
		(int64_t)(factors->ns + (elapsed * factors->scale >> CLOCK_SHIFT) - calibrator->ns);

	if (elapsed >= factors->span || llabs(ahead) > LARGEST_SLEW_NS)
		ahead = 0;
	factors->ticks = calibrator->ticks;
	factors->ns = calibrator->ns + (uint64_t)ahead;
	factors->span = PERIODS_IN_SPAN * period_ticks;
	factors->scale =
		ratio(PERIODS_IN_SPAN * calibrator->period - 2 * (uint64_t)ahead, factors->span);
}

uint64_t calibrator_run(struct calibrator *calibrator, struct clock_factors *shared)
{
	uint64_t ticks = 0, ns = 0, rate = 0;
	bool is_steady;

	if (monotonic_ns() < calibrator->ns + calibrator->period)
		return calibrator->ns + calibrator->period;
	sample(&ticks, &ns);
	if (calibrator->period && ticks > calibrator->ticks)
		rate = ratio(ns - calibrator->ns, ticks - calibrator->ticks);
	/* NTP bends the rate by 0.05% at most: more means that the machine slept or moved. */
	is_steady = rate && (uint64_t)llabs((int64_t)(rate - calibrator->rate)) < rate / 1000;

	calibrator->period = is_steady ? MIN(2 * calibrator->period, LONGEST_PERIOD) : FIRST_PERIOD;
	calibrator->ticks = ticks;
	calibrator->ns = ns;
	calibrator->rate = rate;
	if (is_steady)
		fit(calibrator);
	else
		calibrator->published.span = 0;
	calibrator->published.version++;
	calibrator_publish(calibrator, shared);
	return ns + calibrator->period;
}
