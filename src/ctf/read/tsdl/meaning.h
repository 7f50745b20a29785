/* What CTF 1.8 leaves to names and defaults, and CTF 2 states: roles, clocks and byte orders. */
#pragma once

#include "ctf/read/build.h"

int tsdl_assign_meanings(struct ctf_builder *builder, enum ctf_byte_order native,
			 const struct ctf_clock *first_clock);
