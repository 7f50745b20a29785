#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/error.h"

/* Bytes that somebody else owns. */
struct bytes {
	const void *data;
	size_t size;
};

/*
 * Growing bytes; all zeros is an empty buffer. A NUL always follows the content, so text can be
 * used as a C string. Running out of memory is remembered and later appends do nothing: build
 * the whole thing, then call buffer_check() once.
 */
struct buffer {
	char *data;
	size_t size;
	size_t capacity;
	bool failed;
};

/* Makes room for `size` more bytes and returns where they go, without counting them; or NULL. */
char *buffer_reserve(struct buffer *buffer, size_t size);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
void buffer_printf(struct buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_truncate(struct buffer *buffer, size_t size);
int buffer_check(const struct buffer *buffer, struct error *err);
void buffer_release(struct buffer *buffer);

static inline struct bytes buffer_bytes(const struct buffer *buffer)
{
	return (struct bytes){ buffer->data, buffer->size };
}

/* Takes `size` bytes off the front of `input`; NULL if it has fewer. */
static inline const void *bytes_take(struct bytes *input, size_t size)
{
	const char *front = input->data;

	if (size > input->size || !front)
		return NULL;
	input->data = front + size;
	input->size -= size;
	return front;
}
