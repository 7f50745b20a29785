/* The top level of CTF 2 metadata: a sequence of JSON objects. */
#pragma once

#include "ctf/read/build.h"

#define JSON_RECORD_SEPARATOR '\x1e'

/* A NUL must follow the text. */
int json_parse_fragments(struct ctf_builder *builder, struct bytes text);
