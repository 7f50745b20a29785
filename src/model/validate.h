/* What makes a configuration acceptable. Clients check early, and the daemon checks again. */
#pragma once

#include "model/session.h"

#define SESSION_MAX_NAME 255
/* Leaves room, in a file name of 255 bytes, for the CPU, the file's number and a suffix. */
#define CHANNEL_MAX_NAME 224
#define SESSION_MAX_CHANNELS 1024
#define CHANNEL_MAX_RULES 65536
#define RULE_MAX_EXCLUSIONS 4096
/* Of every timer and timeout: what fits an `int` of milliseconds, about 24 days. */
#define CHANNEL_MAX_PERIOD_US (INT32_MAX * 1000LL)

/*
 * Names go into terminals and metadata, so they are UTF-8 without control characters. `most` is
 * at most 255 bytes.
 */
int text_validate(const char *what, const char *text, size_t most, struct error *err);
/* The same for a part of the name of a file. */
int file_name_validate(const char *what, const char *name, size_t most, struct error *err);
/* A folder that traces go to. It may be NULL. */
int folder_path_validate(const char *what, const char *path, struct error *err);
int session_name_validate(const char *name, struct error *err);

/* Each of these checks the parts that the structure holds too. */
int session_validate(const struct session *session, struct error *err);
int channel_validate(const struct channel *channel, struct error *err);
/* Whether a valid channel suits the mode of the session. */
int channel_validate_mode(const struct channel *channel, const struct session *session,
			  struct error *err);
int event_rule_validate(const struct event_rule *rule, struct error *err);
