/*
 * An engine whose programs see only the children that a test starts. Most tests have them call
 * getppid(), which ignores its arguments, and so carries any values.
 */
#pragma once

#include <sys/syscall.h>
#include <sys/user.h>
#include <unistd.h>

#include "../unit.h"
#include "base/list.h"
#include "kernel/engine.h"
#include "ring/reader.h"

#define VALUE(...) (&(const struct kernel_value){ __VA_ARGS__ })
#define REGISTER(name) VALUE(KERNEL_REGISTER, .number = offsetof(struct user_regs_struct, name))
#define CONSTANT(value) VALUE(KERNEL_CONSTANT, .number = (value))
#define FETCHES(...) ((const struct kernel_fetch[]){ __VA_ARGS__ })
#define FIELDS(...) ((const struct sillage_field[]){ __VA_ARGS__, { 0 } })
#define SCALAR(name, type, ...)                                              \
	{                                                                    \
		name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_##type, __VA_ARGS__ \
	}
#define STRING(name)                                             \
	{                                                        \
		name, SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 \
	}
#define EVENT(name, fields, ...)                                                \
	{                                                                       \
		{ name, fields }, &(const struct kernel_site){ __VA_ARGS__ }, 1 \
	}
#define ENTRY(call) KERNEL_SYSCALL_ENTRY, .first = SYS_##call, .last = SYS_##call

#define COUNTERS 1024
#define INITIAL_PID_NAMESPACE 0xeffffffcU

struct rig {
	struct kernel_engine *engine;
	struct kernel_probes *probes;
	struct kernel_scope *scope;
	struct kernel_audience audience;
	struct kernel_counters *counters;
	struct counter_geometry counter_geometry;
	struct kernel_rings *rings;
	struct ring_set set;
	struct ring_reader *readers;
	struct list records; /* of struct seen, ring after ring */
};

struct seen {
	uint32_t ring, id;
	uint64_t time;
	size_t size;
	char data[];
};

extern struct rig rig;
/* getppid(), with its first argument as `value`. */
extern const struct kernel_event carrier;

/* Runs each test with a new rig, or exits as skipped where the kernel cannot be traced. */
#define RIG_TEST(test) cmocka_unit_test_setup_teardown(test, rig_set_up, rig_tear_down)
int rig_set_up(void **state);
int rig_tear_down(void **state);

void rig_make_rings(uint32_t subbuf_size, uint32_t subbuf_count, bool overwrites);
void rig_open_rings(bool is_open);
struct kernel_target recording(const struct kernel_event *event, uint32_t id);
/* Counter 0 takes the losses. */
struct kernel_target counting(const struct kernel_event *event, uint32_t counter,
			      const char *filter);
void rig_set(const struct kernel_target *targets, size_t count);

/* A child that waits until it is let go. */
struct child {
	pid_t pid;
	int gate;
};

struct child child_start(void (*work)(void));
void child_let_go(struct child child);
void child_wait(struct child child);
/* All three, in the scope. Returns the child's pid. */
pid_t rig_run(void (*work)(void));
/* For a child: makes its test fail. */
void require(bool condition);

/* Adds what the rings hold to `rig.records`; the targets say how long each record is. */
void rig_read(const struct kernel_target *targets, size_t count);
const struct seen *rig_record(size_t index);
uint64_t rig_lost(void);
uint64_t rig_count(uint32_t counter);
/* Takes an unsigned integer off the front of a record. */
uint64_t take(struct bytes *input, size_t size);
const char *take_string(struct bytes *input);

static inline struct bytes seen_bytes(const struct seen *seen)
{
	return (struct bytes){ seen->data, seen->size };
}
