/* Paths as users give them, made fit for a daemon that has another working folder. */
#pragma once

#include "base/error.h"

/* HOME: the private home of the instance, else the user's; or NULL. */
const char *session_home(struct error *err);

/* An absolute path to free, with the part that exists resolved; or NULL. */
char *path_resolve(const char *path, struct error *err);
/* The path in a `file://` URL, or a plain path itself. Any other URL is refused. */
const char *url_path(const char *url, struct error *err);
/* Both of these in turn. */
char *url_resolve(const char *url, struct error *err);
/* The same for an output, which may also be a relay: by one URL and NULL, or by two. */
char *output_resolve(const char *url, const char *data_url, struct error *err);
