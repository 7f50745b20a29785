/*
 * The classes that this process has ever had. The catalog keeps its own copy of each, so that
 * firing never reads the memory of an object that may have been unloaded.
 *
 * Callers are constructors and destructors, and hold catalog_lock().
 */
#pragma once

#include <sillage/abi.h>

struct batch; /* the classes of one provider; providers that are alike share one */

void catalog_lock(void);
void catalog_unlock(void);

/* Sets the binding of each event, and lets `sillage list` see them. NULL without memory. */
struct batch *catalog_add(const struct sillage_provider *provider);
/* Hides the classes from `sillage list`. Their bindings go on working. */
void catalog_withdraw(struct batch *batch);
