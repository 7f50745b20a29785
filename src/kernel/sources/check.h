#pragma once

#include <bpf/btf.h>

#include "base/error.h"

/* A descriptor of the root of tracefs. If that is mounted nowhere, it is mounted for us alone. */
int tracefs_open(struct error *err);
/* For btf__free(). */
struct btf *kernel_types_load(struct error *err);
