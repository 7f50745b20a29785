#include "base/buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

char *buffer_reserve(struct buffer *buffer, size_t size)
{
	if (buffer->failed || size > SIZE_MAX / 4 - buffer->size) {
		buffer->failed = true;
		return NULL;
	}
	if (buffer->size + size >= buffer->capacity) {
		size_t capacity = MAX(buffer->size + size + 64, 2 * buffer->capacity);
		char *data = realloc(buffer->data, capacity);

		if (!data) {
			buffer->failed = true;
			return NULL;
		}
		buffer->data = data;
		buffer->capacity = capacity;
	}
	return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
	char *end = buffer_reserve(buffer, size);

	if (!end)
		return;
	if (size)
		memcpy(end, data, size);
	end[size] = '\0';
	buffer->size += size;
}

void buffer_puts(struct buffer *buffer, const char *text)
{
	buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
	size_t needed = 0;
	char *end;

	while ((end = buffer_reserve(buffer, needed))) {
		size_t room = buffer->capacity - buffer->size;
		va_list arguments;

		va_start(arguments, format);
		needed = (size_t)vsnprintf(end, room, format, arguments);
		va_end(arguments);
		if (needed < room) {
			buffer->size += needed;
			return;
		}
		*end = '\0';
	}
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
	if (size >= buffer->size)
		return;
	buffer->size = size;
	buffer->data[size] = '\0';
}

int buffer_check(const struct buffer *buffer, struct error *err)
{
	return buffer->failed ? error_no_memory(err) : 0;
}

void buffer_release(struct buffer *buffer)
{
	free(buffer->data);
	*buffer = (struct buffer){ 0 };
}
