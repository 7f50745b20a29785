/* Event classes as bytes, as an app sends and publishes them: one after another. */
#pragma once

#include "base/buffer.h"
#include "event/class.h"

/* Writes the class to `out`, unless that is NULL, and returns its size. Does not allocate. */
size_t class_encode(const struct sillage_class *class, void *out);

/* Takes the next class off `input`, without looking inside it. */
int class_split(struct bytes *input, struct bytes *encoded, struct error *err);
/* Checks one untrusted class and rebuilds it in a single block, for free(). */
struct sillage_class *class_decode(struct bytes encoded, struct error *err);
