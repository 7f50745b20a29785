/*
 * An event class is `struct sillage_class` of <sillage/abi.h>, whatever its source. This is what
 * the rest of the program asks of one. Nothing here allocates, so the library in the app uses it.
 */
#pragma once

#include <sillage/abi.h>
#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#define CLASS_MAX_FIELDS 1024
#define CLASS_MAX_NAME 255

/* What a NULL string is recorded and compared as. */
#define CLASS_NULL_STRING "(null)"

/* The classes that every app has, for its state dump. */
#define CLASS_DUMP_PREFIX "lttng_ust_statedump:"
#define CLASS_LIB_PREFIX "lttng_ust_lib:"

/* Puts pointers to struct sillage_event in a section, where tools that read the file find them. */
#define CLASS_LIST(name) __attribute__((section(name), used))

#define class_for_each_field(field, class) \
	for (const struct sillage_field *field = (class)->fields; (field)->name; (field)++)

static inline bool class_is_state(const struct sillage_class *class)
{
	return !strncmp(class->name, CLASS_DUMP_PREFIX, strlen(CLASS_DUMP_PREFIX)) ||
	       !strncmp(class->name, CLASS_LIB_PREFIX, strlen(CLASS_LIB_PREFIX));
}

/* The bytes that a field takes in the image passed to sillage_fire(). */
static inline size_t field_image_size(const struct sillage_field *field)
{
	return field->shape == SILLAGE_SHAPE_SCALAR ? field->size : sizeof(void *);
}

static inline bool field_is_written(const struct sillage_field *field)
{
	return !(field->flags & SILLAGE_FIELD_NO_WRITE);
}
