#pragma once

#include "cli/run/recorder.h"

/*
 * `sillage record --pthread` into `folder`, with just what a lock report needs and no summary.
 * The recorder starts as zeros; release it even after a failure.
 */
int record_threads(struct recorder *recorder, char **command, const char *folder,
		   struct error *err);
