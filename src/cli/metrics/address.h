#pragma once

#include "base/error.h"

/* Returns a TCP socket that listens on PORT of 127.0.0.1, on HOST:PORT or on [HOST]:PORT. */
int address_listen(const char *address, struct error *err);
