/* The top level of CTF 1.8 metadata: its trace, env, clock, stream and event blocks. */
#pragma once

#include "ctf/read/build.h"

/* A NUL must follow the text. */
int tsdl_parse(struct ctf_builder *builder, struct bytes text);
