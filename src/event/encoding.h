/*
 * Event classes as bytes, as an app sends and publishes them: one after another. In native byte
 * order, with text ended by a NUL:
 *
 *   class   u32 size of the rest, u32 level, name, model URI, u32 field count, fields
 *   field   name, u8 shape, u8 type, u8 size, u8 flags, u32 length, media type,
 *           u32 entry count, entries
 *   entry   label, u64 first, u64 last
 */
#pragma once

#include "base/buffer.h"
#include "event/class.h"

/* Writes the class to `out`, unless that is NULL, and returns its size. Does not allocate. */
size_t class_encode(const struct sillage_class *class, void *out);

/* Takes the next class off `input`, without looking inside it. */
int class_split(struct bytes *input, struct bytes *encoded, struct error *err);
/* Checks one untrusted class and rebuilds it in a single block, for free(). */
struct sillage_class *class_decode(struct bytes encoded, struct error *err);
