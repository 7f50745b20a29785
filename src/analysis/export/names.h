/* Gives out names that differ from each other. All zeros is an empty set. */
#pragma once

#include "base/table.h"

struct names {
	bool ignore_case; /* of ASCII letters, as SQL does */
	struct table taken;
};

/*
 * Sets `*name`, unless it is set already, to a string to free: `wanted` as valid UTF-8. If that
 * is taken, names_try() leaves it NULL and names_take() adds _2, _3... Try all the names of a set
 * before taking any, so that a made-up name never displaces a real one.
 */
int names_try(struct names *names, const char *wanted, char **name, struct error *err);
int names_take(struct names *names, const char *wanted, char **name, struct error *err);
/* Keeps names, up to NULL, from being given out. */
int names_reserve(struct names *names, const char *const *reserved, struct error *err);
void names_release(struct names *names);
