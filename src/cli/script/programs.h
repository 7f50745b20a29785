/* What the command line names: programs to compile, and processes to trace. */
#pragma once

#include "cli/script/session.h"

/* Starts or grabs them. It comes first, since it sets $target. */
int processes_take(struct session *session);
int programs_compile(struct session *session);
