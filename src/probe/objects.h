/*
 * The program and its shared objects, from any thread or signal handler.
 *
 * dl_iterate_phdr() takes a lock that the interrupted code, or a thread that fork() left behind,
 * may hold. So the loader's list is walked with no lock, and since an object can then be unloaded
 * under our feet, all that belongs to it is read through the kernel, which fails where we would
 * fault. These change errno.
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#define OBJECTS_MAX 4096

/* Tells an object from those loaded with it, and from most that take its place. */
struct object {
	const void *link_map;
	const void *inside; /* an address in it */
	uint64_t name_hash;
};

struct object_facts {
	uint64_t base, size;
	bool is_pic;
	uint8_t build_id_size; /* 0 if it has none */
	uint8_t build_id[64];
	uint32_t debug_link_crc;
	char debug_link[NAME_MAX + 1 + sizeof(uint32_t)]; /* empty if it has none */
	char path[PATH_MAX];
};

/* The program comes first. An object may come twice if the list changes meanwhile. */
void objects_walk(void (*visit)(const struct object *object, void *context), void *context);
/* What stands for the object at an address, or NULL. It makes no system call. */
const void *object_at(const void *address);
/* False if the object is gone. */
bool object_describe(const struct object *object, struct object_facts *facts);
/* Changes when the file is rebuilt; never 0. */
uint64_t object_fingerprint(const struct object_facts *facts);
