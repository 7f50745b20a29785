/* What the manual's fragments of C take for granted. */
#pragma once

#include <sillage/trace.h>

struct totals {
	int items;
	double value;
};

struct customer {
	const char *name;
};

extern const struct customer *c;
extern const char *path;
extern int id, cents, status;
extern unsigned int latency_us;

void count_stock(struct totals *totals);
