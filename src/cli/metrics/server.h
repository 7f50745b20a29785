/*
 * The HTTP server of `daemon --metrics`. It has a thread of its own, which is only one more client
 * of the control socket: it shares nothing with the daemon, so no peer can hold the daemon up.
 */
#pragma once

#include "base/error.h"

struct metrics_server;

/* The daemon's control socket must be listening. See address.h for the address. */
struct metrics_server *metrics_server_start(const char *address, struct error *err);
/* That socket must be closed by now, or a scrape could wait on it for ever. Accepts NULL. */
void metrics_server_stop(struct metrics_server *server);
