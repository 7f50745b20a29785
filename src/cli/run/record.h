#pragma once

#include "cli/run/recorder.h"

/*
 * `sillage record --pthread` into `folder`, with just what a lock report needs and no summary.
 * With a `pid`, as it was typed, there is no command. The recorder starts as zeros; release it even
 * after a failure.
 */
int record_threads(struct recorder *recorder, char **command, const char *pid, const char *folder,
		   struct error *err);
