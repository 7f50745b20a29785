/* The rings of one buffer, as the daemon holds them. */
#pragma once

#include "broker/draft.h"
#include "daemon/tracer/consumer.h"
#include "kernel/engine.h"
#include "ring/reader.h"

struct rings {
	struct shared_file file;
	const struct kernel_rings *in_kernel; /* instead of the file; or NULL */
	struct ring_set set;
	uint64_t created;
	size_t count;
	struct ring_reader *readers; /* for the consumer's thread */
};

/* The highest possible CPU number, plus one. */
uint32_t rings_cpu_count(void);

/* They start closed. Release them even after a failure. */
int rings_init(struct rings *rings, const struct ring_geometry *geometry, struct error *err);
/* The same in a file of the right size, whose descriptor they take even on failure. */
int rings_adopt(struct rings *rings, const struct ring_geometry *geometry, int fd,
		struct error *err);
/* The same for the kernel's, which stay the caller's. */
int rings_borrow(struct rings *rings, const struct ring_geometry *geometry,
		 const struct kernel_rings *in_kernel, struct error *err);
void rings_release(struct rings *rings);

/* What the CPUs' own rings take when they have their pages. Lanes get theirs as they are used. */
size_t rings_resident_size(const struct ring_geometry *geometry);
/* The bytes that have pages. */
uint64_t rings_usage(const struct rings *rings);
void rings_fault_in(const struct rings *rings);

void rings_set_open(const struct rings *rings, bool is_open);
/* Frees the lanes that an app died in. */
void rings_evict(const struct rings *rings, uint32_t app);

/* Adds the rings to a plan, with the patience and flags of `channel`, and returns their number. */
uint32_t rings_offer(const struct rings *rings, const struct consumer *consumer,
		     struct plan_channel channel, struct draft *draft);
