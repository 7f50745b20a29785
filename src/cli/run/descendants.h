#pragma once

#include <stdbool.h>

/* Whether any process below this one has libsillage loaded. */
bool descendants_have_tracepoints(void);
