/*
 * What the two metadata parsers share. A parser makes *patterns*: types that aliases may share,
 * and that end with the parse. Giving a scope its type copies the pattern, so that each field can
 * then be linked to its own length or selector. A failure fills `err`, about `line`.
 */
#pragma once

#include "base/text.h"
#include "ctf/read/metadata.h"

struct ctf_builder {
	struct ctf_metadata *metadata;
	struct arena scratch;
	struct table clocks; /* by name */
	size_t field_count;
	unsigned line;
	struct error *err;
};

/* The way from a field to an earlier one. */
struct ctf_location {
	enum {
		CTF_FROM_SCOPE,
		CTF_FROM_PARENT,   /* the structure around the field */
		CTF_FROM_ANYWHERE, /* the nearest structure, or else scope, that has the path */
	} start;
	enum ctf_scope scope;
	uint32_t home; /* the `serial` of the structure where TSDL had declared the first name, or 0
			*/
	bool tsdl;     /* the path names the options of variants, and labels select options */
	size_t count;
	const char *names[]; /* NULL goes up one structure */
};

#define build_fail(builder, ...) error_set((builder)->err, EINVAL, __VA_ARGS__)
#define build_fail_null(builder, ...) (error_format((builder)->err, EINVAL, __VA_ARGS__), NULL)

/* Passes on the result of an allocation, and fills in the error if it is NULL. */
void *build_check(struct ctf_builder *builder, void *memory);
/* Zeroed memory, and copies of text, that last as long as the metadata. */
void *build_alloc(struct ctf_builder *builder, size_t size);
char *build_text(struct ctf_builder *builder, const char *text);
struct ctf_location *build_location(struct ctf_builder *builder, size_t count);
/* Makes room for one more item in an array of `count` that this function made. */
void *build_grow(struct ctf_builder *builder, struct arena *arena, void *items, size_t count,
		 size_t item_size);

struct ctf_type *build_pattern(struct ctf_builder *builder, enum ctf_kind kind);
struct ctf_type *build_pattern_copy(struct ctf_builder *builder, const struct ctf_type *pattern);
int build_set_alignment(struct ctf_builder *builder, struct ctf_type *pattern, uint64_t bits);
int build_set_bits(struct ctf_builder *builder, struct ctf_type *pattern, uint64_t bits);
int build_set_element(struct ctf_builder *builder, struct ctf_type *pattern,
		      struct ctf_type *element);
int build_add_member(struct ctf_builder *builder, struct ctf_type *pattern,
		     struct ctf_member member);
/* The type of a scope. */
struct ctf_type *build_scope(struct ctf_builder *builder, const struct ctf_type *pattern);

const struct ctf_clock *build_clock(struct ctf_builder *builder, const char *name,
				    uint64_t frequency, int64_t seconds, uint64_t cycles);
/* `text` is NULL for a number. */
int build_setting(struct ctf_builder *builder, const char *name, const char *text, int64_t number);
/* Both take a class from build_alloc(). */
int build_add_stream_class(struct ctf_builder *builder, struct ctf_stream_class *class);
int build_add_event_class(struct ctf_builder *builder, struct ctf_event_class *class,
			  uint64_t stream_class_id);
