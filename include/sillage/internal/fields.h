/*
 * Takes apart the fields of a sillage_trace(). Not for programs.
 *
 * SILLAGE_EACH(OP, fields...) expands, for each field, to one of
 *   OP_SCALAR(name, flags, expression)
 *   OP_SEQUENCE(name, kind, media_type, pointer, count)    `kind` is array, text or blob
 */
#ifndef SILLAGE_INTERNAL_FIELDS_H
#define SILLAGE_INTERNAL_FIELDS_H

#pragma GCC system_header

/* An empty field expands to nothing, so padding the list saves counting it. */
/* clang-format off */
#define SILLAGE_EACH(op, ...) SILLAGE_EACH_(op, __VA_ARGS__,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,,)
#define SILLAGE_EACH_(op, a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, \
		      A, B, C, D, E, F, G, H, I, J, K, L, M, N, O, P, extra, ...) \
	SILLAGE_ONE(SILLAGE_TOO_MANY, extra) \
	SILLAGE_EIGHT(op, a, b, c, d, e, f, g, h) SILLAGE_EIGHT(op, i, j, k, l, m, n, o, p) \
	SILLAGE_EIGHT(op, A, B, C, D, E, F, G, H) SILLAGE_EIGHT(op, I, J, K, L, M, N, O, P)
#define SILLAGE_EIGHT(op, a, b, c, d, e, f, g, h) \
	SILLAGE_ONE(op, a) SILLAGE_ONE(op, b) SILLAGE_ONE(op, c) SILLAGE_ONE(op, d) \
	SILLAGE_ONE(op, e) SILLAGE_ONE(op, f) SILLAGE_ONE(op, g) SILLAGE_ONE(op, h)
/* clang-format on */

#define SILLAGE_TOO_MANY_SCALAR(...) _Pragma("GCC error \"an event has at most 32 fields\"")
#define SILLAGE_TOO_MANY_SEQUENCE SILLAGE_TOO_MANY_SCALAR

/* Gives `otherwise`, unless `test` is a macro that expands to a comma and another choice. */
#define SILLAGE_CHOOSE(test, otherwise) SILLAGE_SECOND(test, otherwise, )
#define SILLAGE_SECOND(first, second, ...) second

#define SILLAGE_ONE(op, field) SILLAGE_CHOOSE(SILLAGE_IF_PAIR field, SILLAGE_WORD)(op, field)
#define SILLAGE_IF_PAIR(...) , SILLAGE_PAIR
#define SILLAGE_PAIR(op, field) SILLAGE_APPLY(op, SILLAGE_OPEN_PAIR field)
#define SILLAGE_OPEN_PAIR(name, ...) _SCALAR, name, 0, (__VA_ARGS__)

/* A field that starts with a word: a variable, a marker's SILLAGE_MARKED(...), or no word at all.
 */
#define SILLAGE_WORD(op, field) SILLAGE_CHOOSE(SILLAGE_IF_WORD_##field, SILLAGE_VARIABLE)(op, field)
#define SILLAGE_IF_WORD_ , SILLAGE_NOTHING
#define SILLAGE_IF_WORD_SILLAGE_MARKED(...) , SILLAGE_MARKER
#define SILLAGE_NOTHING(op, field)
#define SILLAGE_VARIABLE(op, field) op##_SCALAR(field, 0, field)
#define SILLAGE_MARKER(op, field) SILLAGE_APPLY(op, SILLAGE_OPEN_##field)
#define SILLAGE_OPEN_SILLAGE_MARKED(...) __VA_ARGS__

#define SILLAGE_APPLY(...) SILLAGE_APPLY_(__VA_ARGS__)
#define SILLAGE_APPLY_(op, shape, ...) op##shape(__VA_ARGS__)

#define SILLAGE_SUPPORTED \
	"an integer, enum, float, pointer or string; see sillage_array(), sillage_text() and sillage_blob()"

#endif
