/*
 * Mapping shared memory. Huge pages spare each app a fault every few pages of a buffer and the
 * work of unmapping them, which together cost as much as writing the records.
 */
#pragma once

#include <stddef.h>

/* Maps a file for writing, left out of core dumps and of mlockall(). NULL on failure. */
void *pages_map(int fd, size_t size);
/* Gives memory to the start of such a mapping, in huge pages where the kernel has them. */
void pages_provide(void *address, size_t size);
