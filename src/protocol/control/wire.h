/*
 * Any structure of the model as bytes, from its schema. Both ends are on one machine, so numbers
 * are in native order.
 *
 *   structure   for each member that is not zero: its name, a NUL, its value; then a NUL
 *   list        u32 count, values
 *   text        bytes, a NUL
 *   bytes       u64 size, the bytes
 *   choice      the name of the value, as a text
 *   number      its 4 or 8 bytes
 *   boolean     nothing: being there, it is true
 *
 * Members go by name and zeros are left out, so a schema may gain rows without a new version:
 * an older peer refuses, by name, only a message that uses one.
 */
#pragma once

#include "base/buffer.h"
#include "model/schema.h"

void wire_encode(const struct schema *schema, const void *object, struct buffer *out);
/* Decodes all of the untrusted `input` into a zeroed structure, which stays so on failure. */
int wire_decode(const struct schema *schema, struct bytes input, void *object, struct error *err);
