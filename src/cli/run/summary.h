#pragma once

#include "cli/run/recorder.h"

/* Says on standard error what was recorded or counted and what was lost or, if nothing was, why. */
void summary_print(const struct recorder *recorder);
/* Only the warnings that the summary ends with. */
void summary_warn(const struct recorder *recorder);
