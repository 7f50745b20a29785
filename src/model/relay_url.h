/*
 * Where a trace goes on another machine. Wherever the model has an output folder, it may have
 * instead a URL in the one form that relay_url_format() gives: net://HOST:CONTROL:DATA[/PATH].
 */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/file.h"

#define RELAY_DEFAULT_URL "net://127.0.0.1"
#define RELAY_CONTROL_PORT 5342
#define RELAY_DATA_PORT 5343
#define LIVE_DEFAULT_PERIOD_US 1000000

struct relay_url {
	char host[256];
	bool is_ipv6;
	uint16_t control_port, data_port;
	char path[PATH_MAX - 512]; /* relative, with no slash at its ends; it may be empty */
};

/* Whether the text, which may be NULL, has one of the schemes of a relay. */
bool is_relay_url(const char *text);
/* Whether two sessions with this output would write to the same folder. */
bool output_is_one_folder(const char *output);

/* Takes one `net://` URL and NULL, or a `tcp://` URL for each of the two connections. */
int relay_url_parse(const char *url, const char *data_url, struct relay_url *out,
		    struct error *err);
int relay_url_set_path(struct relay_url *url, const char *path, struct error *err);
struct path relay_url_format(const struct relay_url *url);
/* Parses, then formats. Returns a text to free, or NULL. */
char *relay_url_normalize(const char *url, const char *data_url, struct error *err);

/* An output is NULL, an absolute path, or a relay's URL. */
int output_validate(const char *what, const char *output, struct error *err);
/*
 * A valid output as LTTng reports and saves it: a `tcp://` URL for each connection to a relay, or
 * else the path and an empty text.
 */
struct path output_control_url(const char *output);
struct path output_data_url(const char *output);
