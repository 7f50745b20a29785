/*
 * How a command's failure reaches the caller: as one of LTTng's codes, with its cause kept for
 * sillage_ctl_error(). Every command that fails goes through here.
 */
#pragma once

#include <lttng/lttng.h>

#include "base/error.h"
#include "model/domain.h"

/* What a command asks of its session. LTTng has a code for each, where the daemon says EINVAL. */
enum session_need {
	NEEDS_CHANNEL = 1,
	NEEDS_ONLY_DEFAULT_CHANNEL = 2,
	NEEDS_SNAPSHOT_MODE = 4,
	NEEDS_START = 8,
	NEEDS_TRACE = 16,
};

/* The codes that depend on the command. Those left zero are general ones. */
struct meanings {
	enum lttng_error_code exists, missing, already, invalid;
	struct {
		int cause;
		enum lttng_error_code code;
	} other;
	const char *session;
	unsigned int needs;
	enum trace_domain domain; /* the codes above are for user space, and follow it */
};

enum lttng_error_code api_failure(const struct error *err, const struct meanings *meanings);
/* LTTNG_OK unless `has_failed`. After the error come designated members of struct meanings. */
#define api_outcome(has_failed, err, ...) \
	((has_failed) ? api_failure(err, &(struct meanings){ __VA_ARGS__ }) : LTTNG_OK)

void api_set_cause(const char *format, ...) PRINTF_LIKE(1, 2);
/* Each of these is worth its code. */
#define api_refuse(code, ...) (api_set_cause(__VA_ARGS__), code)
#define api_bad_argument() api_refuse(LTTNG_ERR_INVALID, "an argument is missing or wrong")
#define api_no_memory() api_refuse(LTTNG_ERR_NOMEM, "out of memory")
#define api_lacks(what) api_refuse(LTTNG_ERR_NOT_SUPPORTED, "Sillage has no %s", what)

/* For the functions that return 0 or a negated code. */
static inline int api_int(enum lttng_error_code code)
{
	return code == LTTNG_OK ? 0 : -(int)code;
}
