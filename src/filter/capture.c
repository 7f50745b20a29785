#include "filter/capture.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "event/context.h"
#include "filter/parse_path.h"

#define APP_PREFIX "$app."

struct field_path *capture_parse(const char *text, struct error *err)
{
	struct field_path *path;
	struct lexer lexer;

	if (lexer_start(&lexer, text, err))
		return NULL;
	path = parse_path(&lexer, FILTER_APP, PATH_TOP_LEVEL);
	if (path && lexer.token.kind != TOKEN_END) {
		lexer_expected(&lexer, "the end, since a capture is one field");
		field_path_free(path);
		return NULL;
	}
	return path;
}

struct capture_parts capture_split(char *text)
{
	char *bracket = strrchr(text, '['), *colon = strchr(text, ':');

	if (bracket && strchr(text, '\0')[-1] == ']') {
		*bracket = '\0';
		return (struct capture_parts){ CAPTURE_ARRAY_ELEMENT,
					       .index = strtoull(bracket + 1, NULL, 10),
					       .array = text };
	}
	if (!strncmp(text, CONTEXT_PREFIX, strlen(CONTEXT_PREFIX)))
		return (struct capture_parts){ CAPTURE_CONTEXT_FIELD,
					       text + strlen(CONTEXT_PREFIX) };
	if (!colon || strncmp(text, APP_PREFIX, strlen(APP_PREFIX)) != 0)
		return (struct capture_parts){ CAPTURE_PAYLOAD_FIELD, text };
	*colon = '\0';
	return (struct capture_parts){ CAPTURE_APP_FIELD, colon + 1, text + strlen(APP_PREFIX) };
}

void capture_join(const struct capture_parts *parts, struct buffer *out)
{
	if (parts->kind == CAPTURE_ARRAY_ELEMENT)
		buffer_printf(out, "%s[%" PRIu64 "]", parts->array, parts->index);
	else if (parts->kind == CAPTURE_APP_FIELD)
		buffer_printf(out, APP_PREFIX "%s:%s", parts->provider, parts->name);
	else
		buffer_printf(out, "%s%s",
			      parts->kind == CAPTURE_CONTEXT_FIELD ? CONTEXT_PREFIX : "",
			      parts->name);
}
