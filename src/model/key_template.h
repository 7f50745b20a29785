/*
 * What a counter is called: text in which `{event_name}` and `{provider_name}` stand for those of
 * the event, and `{{` and `}}` for one brace.
 */
#pragma once

#include "base/buffer.h"

#define KEY_TEMPLATE_MAX_LENGTH 4096

/* Without `has_event`, placeholders are an error. */
int key_template_validate(const char *text, bool has_event, struct error *err);
/*
 * Appends the key that a valid template gives. `event_name` is NULL if there is no event. Without
 * a `provider`, that is the event's name up to its colon.
 */
void key_template_expand(const char *text, const char *event_name, const char *provider,
			 struct buffer *key);
