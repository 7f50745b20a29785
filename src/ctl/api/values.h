/* What most functions of the API do with their arguments: check, keep, and hand back. */
#pragma once

#include <stdlib.h>
#include <string.h>

#include "ctl/api/outcome.h"
#include "model/relay_url.h"
#include "model/session.h"

/* Stores `value`, which is only evaluated if `is_valid`; is worth whether it did. */
#define give(is_valid, out, value) ((is_valid) && (out) ? (*(out) = (value), true) : false)

/* Whether an array of characters in a caller's structure has its NUL. */
#define holds_text(array) (memchr(array, 0, sizeof(array)) != NULL)
/* Copies into an array of characters; false, with nothing done, if the text is too long. */
#define fit_text(array, text) api_fit_text(array, sizeof(array), text)
bool api_fit_text(char *array, size_t size, const char *text);
/* Replaces an owned text by a copy of `text`, which may be NULL; false when memory runs out. */
bool api_keep_text(char **kept, const char *text);
/* A copy of a structure, for free(); or NULL. */
void *api_duplicate(const void *object, size_t size);
#define api_new(type, ...) \
	((struct type *)api_duplicate(&(struct type){ __VA_ARGS__ }, sizeof(struct type)))

/* Objects that several others hold start with no extra holder. */
static inline void api_hold(unsigned int *extra_holders)
{
	__atomic_add_fetch(extra_holders, 1, __ATOMIC_RELAXED);
}

/* Whether that was the last holder. */
static inline bool api_let_go(unsigned int *extra_holders)
{
	return !__atomic_fetch_sub(extra_holders, 1, __ATOMIC_ACQ_REL);
}

/* The path in an absolute path or a `file://` URL; else NULL. */
const char *api_url_path(const char *url);
/* Gives the path to free, as the command line would resolve it. */
enum lttng_error_code api_resolve_url(const char *url, char **path);
/* The same, or a relay by one URL and NULL, or by two. */
enum lttng_error_code api_resolve_output(const char *url, const char *data_url, char **output);

enum lttng_error_code api_check_domain(enum lttng_domain_type domain);
/* That it is whole, and for a domain that we have. */
enum lttng_error_code api_check_handle(const struct lttng_handle *handle);

static inline enum trace_domain api_domain(enum lttng_domain_type domain)
{
	return domain == LTTNG_DOMAIN_KERNEL ? DOMAIN_KERNEL : DOMAIN_USER;
}

/* For a handle that has been checked. */
static inline enum trace_domain domain_of(const struct lttng_handle *handle)
{
	return api_domain(handle->domain.type);
}

/* These give a session for session_free(), or NULL. */
enum lttng_error_code api_get_session(const char *name, struct session **session);
enum lttng_error_code api_get_handled_session(const struct lttng_handle *handle,
					      struct session **session);

/* A list of one borrowed item. */
#define list_of(item) (&(struct list){ (void *[]){ (void *)(item) }, 1, 1 })

/* NULL past the end. */
static inline void *api_item(const struct list *list, uint64_t index)
{
	return index < list->count ? list->items[index] : NULL;
}
