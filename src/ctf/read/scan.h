/* Looks for traces under the paths of a source. */
#pragma once

#include "ctf/read/catalog.h"

/* Adds what is new since the last scan. Unless following, a path with no trace is an error. */
int catalog_scan(struct catalog *catalog, struct error *err);
