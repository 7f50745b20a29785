/* Reads in /proc which processes map which descriptions of providers. */
#pragma once

#include "model/application.h"

/* What the descriptions of one other user may add to an inventory. */
#define GUEST_ROOM (32 << 20)
/* The id that stands for the providers past that limit. */
#define EXCESS_ID "excess"

/* Whether a file of an instance's folder is a description. */
bool is_provider_id(const char *name);
/* Fills in the applications, and of each provider only the id, which is its path from `folder`. */
int census_take(const char *folder, struct inventory *inventory, struct error *err);
