/*
 * The control API: that of liblttng-ctl 2.16, for Sillage's daemon. Link with `pkg-config --libs
 * sillage-ctl`. Unless a declaration says otherwise:
 *
 * - A command that returns an int gives 0 (or a count), or a negated enum lttng_error_code. One
 *   that returns that enumeration gives LTTNG_OK, which is not 0.
 * - What comes from a `create` function, or through a pointer that is not const, is the caller's
 *   to destroy. What is const lasts as long as the object that it came from.
 * - Texts are copied. A NULL object is refused, except by `destroy` functions, which accept it.
 * - Any thread may run commands at any time. An object is for one thread at a time to change.
 */
#ifndef SILLAGE_LTTNG_H
#define SILLAGE_LTTNG_H

#include <inttypes.h>
#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

/* The sizes of texts in structures, with their NUL. */
#define LTTNG_SYMBOL_NAME_LEN 256
#define LTTNG_NAME_MAX 255
#define LTTNG_HOST_NAME_MAX 256
#define LTTNG_PATH_MAX 4096

#define LTTNG_MAX_PID INT32_MAX
#define LTTNG_MAX_PID_STR "2147483647"

#define LTTNG_EXPORT __attribute__((visibility("default")))
#ifndef LTTNG_DEPRECATED
#define LTTNG_DEPRECATED(advice) __attribute__((deprecated(advice)))
#endif

#ifdef __cplusplus
extern "C" {
#endif
#pragma GCC visibility push(default)

#include <lttng/ctl/absent.h>
#include <lttng/ctl/channels.h>
#include <lttng/ctl/counters.h>
#include <lttng/ctl/daemon.h>
#include <lttng/ctl/events.h>
#include <lttng/ctl/notifications.h>
#include <lttng/ctl/rotation.h>
#include <lttng/ctl/saving.h>
#include <lttng/ctl/sessions.h>
#include <lttng/ctl/snapshots.h>
#include <lttng/ctl/trackers.h>
#include <lttng/ctl/triggers.h>

#pragma GCC visibility pop
#ifdef __cplusplus
}
#endif

#endif
