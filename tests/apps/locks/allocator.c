/* A malloc that takes a lock, and a program that says how often it has been called. */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static pthread_mutex_t heap_lock = PTHREAD_ERRORCHECK_MUTEX_INITIALIZER_NP;
static _Alignas(16) char heap[1 << 20];
static size_t used, calls;

static void *take(size_t size)
{
	void *block = NULL;

	if (pthread_mutex_lock(&heap_lock))
		abort();
	calls++;
	if (size < sizeof(heap) / 2 - used) {
		block = heap + used;
		used += (size + 15) & ~(size_t)15;
	}
	pthread_mutex_unlock(&heap_lock);
	return block;
}

void *malloc(size_t size)
{
	return take(size);
}

void *calloc(size_t count, size_t size)
{
	return take(count * size);
}

void *realloc(void *old, size_t size)
{
	void *block = take(size);

	return old && block ? memmove(block, old, size) : block;
}

void free(void *block)
{
	(void)block;
}

static void allocate_before_any_constructor(void)
{
	take(1);
}

__attribute__((section(".preinit_array"),
	       used)) static void (*const early)(void) = allocate_before_any_constructor;

int main(void)
{
	take(1);
	printf("%zu calls\n", calls);
	return 0;
}
