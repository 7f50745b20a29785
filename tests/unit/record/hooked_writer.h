#pragma once

#include "base/buffer.h"
#include "ring/writer.h"

/* The step that brings this to zero raises SIGTRAP, which aborts its section. */
extern volatile int steps_until_trap;

bool hooked_try_write(const struct ring_writer *writer, const struct ring_recipe *recipe,
		      const void *image, const void *context);
