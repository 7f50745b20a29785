#include "dlang/state.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void d_fail(struct d_compiler *compiler, const char *tag, const char *format, ...)
{
	va_list arguments;

	if (compiler->failed)
		return;
	compiler->failed = true;
	compiler->diagnosis = (struct d_diagnosis){ tag, compiler->position.file,
						    compiler->position.line, compiler->region };
	compiler->error.code = EINVAL;
	va_start(arguments, format);
	vsnprintf(compiler->error.message, sizeof(compiler->error.message), format, arguments);
	va_end(arguments);
}

void d_fail_for_memory(struct d_compiler *compiler)
{
	if (compiler->failed)
		return;
	d_fail(compiler, "D_UNKNOWN", "out of memory");
	compiler->error.code = ENOMEM;
}

void d_move_to(struct d_compiler *compiler, struct d_position position)
{
	if (position.line)
		compiler->position = position;
}

bool d_enter(struct d_compiler *compiler)
{
	if (compiler->nesting >= D_MAX_NESTING)
		d_fail(compiler, "D_SYNTAX", "the program nests more than %d levels deep",
		       D_MAX_NESTING);
	if (++compiler->effort > D_MAX_EFFORT)
		d_fail(compiler, "D_CG_EXPR", "the program has more than %d operations",
		       D_MAX_EFFORT);
	compiler->nesting += !compiler->failed;
	return !compiler->failed;
}

void d_leave(struct d_compiler *compiler)
{
	compiler->nesting--;
}

void *d_allocate(struct d_compiler *compiler, size_t size)
{
	void *memory = arena_alloc(&compiler->arena, size ? size : 1);

	if (!memory)
		d_fail_for_memory(compiler);
	return memory;
}

void *d_allocate_small(struct d_compiler *compiler, size_t size)
{
	void *memory = d_allocate(compiler, size);

	return memory ? memory : memset(compiler->spare, 0, size);
}

const char *d_text(struct d_compiler *compiler, const char *format, ...)
{
	va_list arguments;
	size_t size;
	char *text;

	va_start(arguments, format);
	size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
	va_end(arguments);
	text = d_allocate(compiler, size);
	if (!text)
		return "";
	va_start(arguments, format);
	vsnprintf(text, size, format, arguments);
	va_end(arguments);
	return text;
}

void *d_copy_buffer(struct d_compiler *compiler, struct buffer *buffer)
{
	void *copy = buffer->failed ? NULL
				    : arena_copy(&compiler->arena, buffer->size ? buffer->data : "",
						 buffer->size);

	if (!copy)
		d_fail_for_memory(compiler);
	buffer_release(buffer);
	return copy;
}

void d_append(struct d_compiler *compiler, struct list *list, const void *item)
{
	struct error ignored;

	if (!compiler->failed && list_append(list, (void *)item, &ignored))
		d_fail_for_memory(compiler);
}

uint32_t d_string_size(struct d_compiler *compiler)
{
	uint32_t wanted = compiler->host->string_size;

	if (compiler->needs.string_size)
		return compiler->needs.string_size;
	if (!wanted || wanted > D_MAX_STRING_SIZE) {
		d_fail(compiler, "D_PRAGMA_OPTSET", "strsize must be from 1 to %d",
		       D_MAX_STRING_SIZE);
		return 1;
	}
	compiler->basic[D_TYPE_STRING].size = wanted;
	return compiler->needs.string_size = wanted;
}
