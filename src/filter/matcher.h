/*
 * A filter that is ready to run in this process, on the events of a trace. The caller makes up a
 * class with a field for each of filter_paths() that the events have, named by its text (or by its
 * base, for an array or a sequence), and an image for each event.
 */
#pragma once

#include "filter/filter.h"

struct filter_matcher;

/* The filter is parsed for FILTER_TRACE. Neither it nor the class is needed afterwards. */
struct filter_matcher *filter_matcher_create(const struct filter *filter,
					     const struct sillage_class *class, struct error *err);
bool filter_matcher_accepts(const struct filter_matcher *matcher, const void *image);
void filter_matcher_free(struct filter_matcher *matcher);
