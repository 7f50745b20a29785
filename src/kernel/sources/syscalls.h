#pragma once

#include "base/arena.h"
#include "base/list.h"

/* Appends the event of each side of each system call, all made in the arena. */
int syscalls_describe(struct arena *arena, struct list *events, struct error *err);
/* LTTng's name for a call that the manual names otherwise; else the name itself. */
const char *syscall_translate(const char *name);
