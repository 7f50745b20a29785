/* Memory that apps map too. It is sealed at its size, so that neither side can crash the other. */
#pragma once

#include "base/buffer.h"
#include "protocol/plan.h"

/* All zeros is a file that was never created, and may be released. */
struct shared_file {
	struct plan_file identity;
	int fd;
	void *address;
};

int shared_file_create(struct shared_file *file, const char *name, size_t size, struct error *err);
/* Takes over the descriptor of a file on a file system, which has all of its space already. */
int shared_file_adopt(struct shared_file *file, int fd, size_t size, struct error *err);
/* A file that nobody can write. It is not mapped here: just close its descriptor. */
int shared_file_create_fixed(struct shared_file *file, const char *name, struct bytes content,
			     struct error *err);
/* Frees the pages too, unless adopted, in apps that still map them: they then read zeros. */
void shared_file_release(struct shared_file *file);
/* The bytes that have pages. */
uint64_t shared_file_usage(const struct shared_file *file);
