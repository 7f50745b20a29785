/* Numbers and untrusted text, as statistics and exports write them. */
#pragma once

#include "base/text.h"
#include "base/units.h"

/*
 * Decimal text that reads back as the same number of `bits` bits, and never as an integer;
 * or NaN, Infinity or -Infinity.
 */
struct label format_real(double value, unsigned bits);
void render_unsigned(struct buffer *out, uint64_t value);
void render_signed(struct buffer *out, int64_t value);
void render_hex(struct buffer *out, struct bytes data);
/* Appends valid UTF-8: what is not becomes U+FFFD. */
void render_utf8(struct buffer *out, struct bytes text);
/*
 * Appends text that cannot command a terminal: what the locale cannot print becomes \uXXXX, as in
 * JSON, but for the characters in `allowed`. Returns how many columns it takes.
 */
size_t render_printable(struct buffer *out, struct bytes text, const char *allowed);
bool locale_is_utf8(void);
