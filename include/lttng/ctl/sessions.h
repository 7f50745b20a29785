/* Sessions, from their creation to their end. */
#ifndef SILLAGE_CTL_SESSIONS_H
#define SILLAGE_CTL_SESSIONS_H

#include <lttng/ctl/errors.h>

struct lttng_session_descriptor;

enum lttng_domain_type {
	LTTNG_DOMAIN_NONE = 0,
	LTTNG_DOMAIN_KERNEL = 1,
	LTTNG_DOMAIN_UST = 2,
	LTTNG_DOMAIN_JUL = 3,
	LTTNG_DOMAIN_LOG4J = 4,
	LTTNG_DOMAIN_PYTHON = 5,
	LTTNG_DOMAIN_LOG4J2 = 6,
	LTTNG_DOMAIN_NR
};

enum lttng_buffer_type {
	LTTNG_BUFFER_PER_PID,
	LTTNG_BUFFER_PER_UID,
	LTTNG_BUFFER_GLOBAL
};

/* Only LTTNG_DOMAIN_UST is supported. Mind that a zeroed `buf_type` is LTTNG_BUFFER_PER_PID. */
struct lttng_domain {
	enum lttng_domain_type type;
	enum lttng_buffer_type buf_type;
	char padding[12];
	union {
		pid_t pid;
		char exec_name[LTTNG_NAME_MAX];
		char padding[LTTNG_SYMBOL_NAME_LEN + 32];
	} attr; /* unused */
};

/* A session's name and a domain, for the commands on channels and events. It is no connection. */
struct lttng_handle {
	char session_name[LTTNG_NAME_MAX];
	struct lttng_domain domain;
	char padding[16];
};

struct lttng_handle *lttng_create_handle(const char *session_name,
					 const struct lttng_domain *domain);
void lttng_destroy_handle(struct lttng_handle *handle);

enum lttng_session_descriptor_status {
	LTTNG_SESSION_DESCRIPTOR_STATUS_OK = 0,
	LTTNG_SESSION_DESCRIPTOR_STATUS_UNSET = 1,
	LTTNG_SESSION_DESCRIPTOR_STATUS_INVALID = -1
};

enum lttng_trace_format {
	LTTNG_TRACE_FORMAT_DEFAULT = 0,
	LTTNG_TRACE_FORMAT_CTF_1_8 = 1,
	LTTNG_TRACE_FORMAT_CTF_2 = 2
};

/*
 * A NULL name is `auto-DATE`, which the descriptor has once its session is created. A path is
 * absolute; NULL is a new folder in HOME/lttng-traces. The default format is CTF 1.8.
 */
struct lttng_session_descriptor *lttng_session_descriptor_create(const char *name);
struct lttng_session_descriptor *lttng_session_descriptor_local_create(const char *name,
								       const char *path);
struct lttng_session_descriptor *lttng_session_descriptor_snapshot_create(const char *name);
struct lttng_session_descriptor *lttng_session_descriptor_snapshot_local_create(const char *name,
										const char *path);
enum lttng_session_descriptor_status
lttng_session_descriptor_get_session_name(const struct lttng_session_descriptor *descriptor,
					  const char **name);
void lttng_session_descriptor_destroy(struct lttng_session_descriptor *descriptor);
enum lttng_session_descriptor_status
lttng_session_descriptor_set_trace_format(struct lttng_session_descriptor *descriptor,
					  enum lttng_trace_format format);
/* A relay is a `net://` URL and NULL, or two `tcp://` URLs; with neither, it is net://127.0.0.1. */
struct lttng_session_descriptor *lttng_session_descriptor_network_create(const char *name,
									 const char *control_url,
									 const char *data_url);
struct lttng_session_descriptor *
lttng_session_descriptor_snapshot_network_create(const char *name, const char *control_url,
						 const char *data_url);
struct lttng_session_descriptor *
lttng_session_descriptor_live_network_create(const char *name, const char *control_url,
					     const char *data_url, unsigned long long period_us);
struct lttng_session_descriptor *lttng_session_descriptor_live_create(const char *name,
								      unsigned long long period_us);

enum lttng_error_code lttng_create_session_ext(struct lttng_session_descriptor *descriptor);
/* The URL is an absolute path, `file://` and one, a `net://` URL, or NULL for no output. */
int lttng_create_session(const char *name, const char *url);
int lttng_create_session_snapshot(const char *name, const char *url);
int lttng_create_session_live(const char *name, const char *url, unsigned int period_us);
/* These work until the first start, and nothing else may change the session meanwhile. */
int lttng_set_session_shm_path(const char *session_name, const char *path);
int lttng_set_consumer_url(struct lttng_handle *handle, const char *control_url,
			   const char *data_url);

int lttng_start_tracing(const char *session_name);
/* Both return once the trace is whole, so no data is ever pending. */
int lttng_stop_tracing(const char *session_name);
int lttng_stop_tracing_no_wait(const char *session_name);
/* 1 while a relay has yet to confirm events; else 0. */
int lttng_data_pending(const char *session_name);
int lttng_regenerate_metadata(const char *session_name);
int lttng_regenerate_statedump(const char *session_name);
LTTNG_DEPRECATED("use lttng_regenerate_metadata()")
int lttng_metadata_regenerate(const char *session_name);
int lttng_destroy_session(const char *session_name);
int lttng_destroy_session_no_wait(const char *session_name);

struct lttng_session {
	char name[LTTNG_NAME_MAX];
	char path[LTTNG_PATH_MAX]; /* empty if it writes no trace */
	uint32_t enabled;	   /* it is started */
	uint32_t snapshot_mode;
	unsigned int live_timer_interval;
	char alignment_padding[4];
	union {
		char padding[8];
		void *ptr;
	} extended;
};

enum lttng_get_session_shm_path_status {
	LTTNG_GET_SESSION_SHM_PATH_STATUS_OK = 0,
	LTTNG_GET_SESSION_SHM_PATH_STATUS_UNSET = 1,
	LTTNG_GET_SESSION_SHM_PATH_STATUS_INVALID_PARAMETER = -1
};

enum lttng_get_session_trace_format_status {
	LTTNG_GET_SESSION_TRACE_FORMAT_STATUS_OK = 0,
	LTTNG_GET_SESSION_TRACE_FORMAT_STATUS_INVALID = -1
};

/* Like every listing into an array, these return its length and leave it to the caller's free(). */
int lttng_list_sessions(struct lttng_session **sessions);
int lttng_list_domains(const char *session_name, struct lttng_domain **domains);
/* For an item of lttng_list_sessions(). */
enum lttng_error_code lttng_session_get_creation_time(const struct lttng_session *session,
						      uint64_t *seconds);
enum lttng_get_session_shm_path_status
lttng_get_session_shm_path_override(const struct lttng_session *session, const char **path);
enum lttng_get_session_trace_format_status
lttng_get_session_trace_format(const struct lttng_session *session,
			       enum lttng_trace_format *format);

#endif
