#pragma once

#include <dtrace.h>

#include "base/buffer.h"

/* Replaces the text with what cpp makes of it. Its complaints go to standard error. */
int preprocess(dtrace_hdl_t *dtp, struct buffer *text);
