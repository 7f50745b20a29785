#pragma once

#include "kernel/catalog.h"
#include "kernel/sources/binary.h"

/* Makes the one event of a probe on USDT notes. Its sites are `model` with places and fetches. */
int usdt_describe(struct kernel_probe *probe, const char *name,
		  const struct kernel_location *location, const struct binary *binary,
		  struct kernel_site model, struct error *err);
