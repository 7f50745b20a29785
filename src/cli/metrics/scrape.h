#pragma once

#include "base/buffer.h"

/* The keys of one scrape. A map channel that would take it past them is marked as omitted. */
#define SCRAPE_MAX_KEYS 250000

/* Asks the daemon for everything, as any client would, and fills an empty buffer with the text. */
int scrape(struct buffer *text, struct error *err);
