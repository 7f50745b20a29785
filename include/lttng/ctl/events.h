/*
 * The rules and contexts of a channel, and the events that there are. A NULL channel
 * name is `channel0`, which is an error in a session that has others.
 */
#ifndef SILLAGE_CTL_EVENTS_H
#define SILLAGE_CTL_EVENTS_H

#include <lttng/ctl/probes.h>
#include <lttng/ctl/sessions.h>

enum lttng_event_type {
	LTTNG_EVENT_TRACEPOINT = 0,
	LTTNG_EVENT_PROBE = 1,
	LTTNG_EVENT_FUNCTION = 2,
	LTTNG_EVENT_FUNCTION_ENTRY = 3,
	LTTNG_EVENT_NOOP = 4,
	LTTNG_EVENT_SYSCALL = 5,
	LTTNG_EVENT_USERSPACE_PROBE = 6,
	LTTNG_EVENT_ALL = -1
};

enum lttng_loglevel_type {
	LTTNG_EVENT_LOGLEVEL_ALL = 0,
	LTTNG_EVENT_LOGLEVEL_RANGE = 1,
	LTTNG_EVENT_LOGLEVEL_SINGLE = 2
};

enum lttng_loglevel {
	LTTNG_LOGLEVEL_EMERG = 0,
	LTTNG_LOGLEVEL_ALERT = 1,
	LTTNG_LOGLEVEL_CRIT = 2,
	LTTNG_LOGLEVEL_ERR = 3,
	LTTNG_LOGLEVEL_WARNING = 4,
	LTTNG_LOGLEVEL_NOTICE = 5,
	LTTNG_LOGLEVEL_INFO = 6,
	LTTNG_LOGLEVEL_DEBUG_SYSTEM = 7,
	LTTNG_LOGLEVEL_DEBUG_PROGRAM = 8,
	LTTNG_LOGLEVEL_DEBUG_PROCESS = 9,
	LTTNG_LOGLEVEL_DEBUG_MODULE = 10,
	LTTNG_LOGLEVEL_DEBUG_UNIT = 11,
	LTTNG_LOGLEVEL_DEBUG_FUNCTION = 12,
	LTTNG_LOGLEVEL_DEBUG_LINE = 13,
	LTTNG_LOGLEVEL_DEBUG = 14
};

enum lttng_event_flag {
	LTTNG_EVENT_FLAG_SYSCALL_32 = (1U << 0),
	LTTNG_EVENT_FLAG_SYSCALL_64 = (1U << 1)
};

struct lttng_event_probe_attr {
	uint64_t addr;
	uint64_t offset;
	char symbol_name[LTTNG_SYMBOL_NAME_LEN];
	char padding[16];
};

struct lttng_event_function_attr {
	char symbol_name[LTTNG_SYMBOL_NAME_LEN];
	char padding[16];
};

union lttng_event_attr_u {
	struct lttng_event_probe_attr probe;
	struct lttng_event_function_attr ftrace;
	char padding[LTTNG_SYMBOL_NAME_LEN + 32];
};

/* A rule or, from lttng_list_tracepoints(), an event that a process can fire. */
struct lttng_event {
	enum lttng_event_type type;
	char name[LTTNG_SYMBOL_NAME_LEN]; /* a rule's is a pattern; empty for all events */
	enum lttng_loglevel_type loglevel_type;
	int loglevel;
	int32_t enabled;
	pid_t pid;
	unsigned char filter;	 /* a listed rule has one */
	unsigned char exclusion; /* a listed rule has some */
	char padding2[2];
	enum lttng_event_flag flags;
	char padding[4];
	union {
		uint64_t padding;
		void *ptr;
	} extended;		       /* zero in a structure of the caller's own */
	union lttng_event_attr_u attr; /* for the kernel domain */
};

struct lttng_event *lttng_event_create(void);
void lttng_event_destroy(struct lttng_event *event);

/* These add the channel if it is missing. */
int lttng_enable_event_with_exclusions(struct lttng_handle *handle, struct lttng_event *event,
				       const char *channel_name, const char *filter,
				       int exclusion_count, char **exclusions);
int lttng_enable_event_with_filter(struct lttng_handle *handle, struct lttng_event *event,
				   const char *channel_name, const char *filter);
int lttng_enable_event(struct lttng_handle *handle, struct lttng_event *event,
		       const char *channel_name);
/* Every rule that has just this pattern; with NULL or an empty one, all the rules. */
int lttng_disable_event(struct lttng_handle *handle, const char *pattern, const char *channel_name);
int lttng_disable_event_ext(struct lttng_handle *handle, struct lttng_event *event,
			    const char *channel_name, const char *filter);
int lttng_list_events(const struct lttng_handle *handle, const char *channel_name,
		      struct lttng_event **events);
/* The filter is NULL if the rule has none. */
int lttng_event_get_filter_expression(const struct lttng_event *event, const char **filter);
int lttng_event_get_exclusion_name_count(const struct lttng_event *event);
int lttng_event_get_exclusion_name(const struct lttng_event *event, size_t index,
				   const char **pattern);
/* The event takes the location over. */
int lttng_event_set_userspace_probe_location(struct lttng_event *event,
					     struct lttng_userspace_probe_location *location);
const struct lttng_userspace_probe_location *
lttng_event_get_userspace_probe_location(const struct lttng_event *event);

enum lttng_event_field_type {
	LTTNG_EVENT_FIELD_OTHER = 0,
	LTTNG_EVENT_FIELD_INTEGER = 1,
	LTTNG_EVENT_FIELD_ENUM = 2,
	LTTNG_EVENT_FIELD_FLOAT = 3,
	LTTNG_EVENT_FIELD_STRING = 4
};

struct lttng_event_field {
	char field_name[LTTNG_SYMBOL_NAME_LEN]; /* empty for an event that has no field */
	enum lttng_event_field_type type;
	char padding[LTTNG_SYMBOL_NAME_LEN + 32];
	struct lttng_event event;
	int nowrite; /* filters see it, the trace does not */
};

int lttng_list_tracepoints(struct lttng_handle *handle, struct lttng_event **events);
int lttng_list_tracepoint_fields(struct lttng_handle *handle, struct lttng_event_field **fields);
/* By their bare names; `flags` says which programs have each. */
int lttng_list_syscalls(struct lttng_event **events);

enum lttng_kernel_tracer_status {
	LTTNG_KERNEL_TRACER_STATUS_INITIALIZED = 0,
	LTTNG_KERNEL_TRACER_STATUS_ERR_UNKNOWN = -1,
	LTTNG_KERNEL_TRACER_STATUS_ERR_NEED_ROOT = -2,
	LTTNG_KERNEL_TRACER_STATUS_ERR_NOTIFIER = -3,
	LTTNG_KERNEL_TRACER_STATUS_ERR_OPEN_PROC_LTTNG = -4,
	LTTNG_KERNEL_TRACER_STATUS_ERR_VERSION_MISMATCH = -5,
	LTTNG_KERNEL_TRACER_STATUS_ERR_MODULES_UNKNOWN = -6,
	LTTNG_KERNEL_TRACER_STATUS_ERR_MODULES_MISSING = -7,
	LTTNG_KERNEL_TRACER_STATUS_ERR_MODULES_SIGNATURE = -8
};

/* Gives _ERR_NEED_ROOT without privileges, and _ERR_UNKNOWN on a kernel that cannot be traced. */
enum lttng_error_code lttng_get_kernel_tracer_status(enum lttng_kernel_tracer_status *status);

enum lttng_event_context_type {
	LTTNG_EVENT_CONTEXT_PID = 0,
	LTTNG_EVENT_CONTEXT_PERF_COUNTER = 1,
	LTTNG_EVENT_CONTEXT_PROCNAME = 2,
	LTTNG_EVENT_CONTEXT_PRIO = 3,
	LTTNG_EVENT_CONTEXT_NICE = 4,
	LTTNG_EVENT_CONTEXT_VPID = 5,
	LTTNG_EVENT_CONTEXT_TID = 6,
	LTTNG_EVENT_CONTEXT_VTID = 7,
	LTTNG_EVENT_CONTEXT_PPID = 8,
	LTTNG_EVENT_CONTEXT_VPPID = 9,
	LTTNG_EVENT_CONTEXT_PTHREAD_ID = 10,
	LTTNG_EVENT_CONTEXT_HOSTNAME = 11,
	LTTNG_EVENT_CONTEXT_IP = 12,
	LTTNG_EVENT_CONTEXT_PERF_CPU_COUNTER = 13,
	LTTNG_EVENT_CONTEXT_PERF_THREAD_COUNTER = 14,
	LTTNG_EVENT_CONTEXT_APP_CONTEXT = 15,
	LTTNG_EVENT_CONTEXT_INTERRUPTIBLE = 16,
	LTTNG_EVENT_CONTEXT_PREEMPTIBLE = 17,
	LTTNG_EVENT_CONTEXT_NEED_RESCHEDULE = 18,
	LTTNG_EVENT_CONTEXT_MIGRATABLE = 19,
	LTTNG_EVENT_CONTEXT_CALLSTACK_KERNEL = 20,
	LTTNG_EVENT_CONTEXT_CALLSTACK_USER = 21,
	LTTNG_EVENT_CONTEXT_CGROUP_NS = 22,
	LTTNG_EVENT_CONTEXT_IPC_NS = 23,
	LTTNG_EVENT_CONTEXT_MNT_NS = 24,
	LTTNG_EVENT_CONTEXT_NET_NS = 25,
	LTTNG_EVENT_CONTEXT_PID_NS = 26,
	LTTNG_EVENT_CONTEXT_USER_NS = 27,
	LTTNG_EVENT_CONTEXT_UTS_NS = 28,
	LTTNG_EVENT_CONTEXT_UID = 29,
	LTTNG_EVENT_CONTEXT_EUID = 30,
	LTTNG_EVENT_CONTEXT_SUID = 31,
	LTTNG_EVENT_CONTEXT_GID = 32,
	LTTNG_EVENT_CONTEXT_EGID = 33,
	LTTNG_EVENT_CONTEXT_SGID = 34,
	LTTNG_EVENT_CONTEXT_VUID = 35,
	LTTNG_EVENT_CONTEXT_VEUID = 36,
	LTTNG_EVENT_CONTEXT_VSUID = 37,
	LTTNG_EVENT_CONTEXT_VGID = 38,
	LTTNG_EVENT_CONTEXT_VEGID = 39,
	LTTNG_EVENT_CONTEXT_VSGID = 40,
	LTTNG_EVENT_CONTEXT_TIME_NS = 41,
	LTTNG_EVENT_CONTEXT_CPU_ID = 42
};

/* The type and the configuration are those of perf_event_open(2). */
struct lttng_event_perf_counter_ctx {
	uint32_t type;
	uint64_t config;
	char name[LTTNG_SYMBOL_NAME_LEN];
	char padding[16];
};

union lttng_event_context_u {
	struct lttng_event_perf_counter_ctx perf_counter;
	struct {
		char *provider_name;
		char *ctx_name;
	} app_ctx;
	char padding[LTTNG_SYMBOL_NAME_LEN + 32];
};

struct lttng_event_context {
	enum lttng_event_context_type ctx;
	char padding[16];
	union lttng_event_context_u u;
};

/* Before the first start. Here a NULL channel is all of them, and a NULL pattern all events. */
int lttng_add_context(struct lttng_handle *handle, struct lttng_event_context *context,
		      const char *event_pattern, const char *channel_name);

#endif
