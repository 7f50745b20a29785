#include "analysis/export/names.h"

#include <stdlib.h>
#include <string.h>

#include "analysis/render.h"

/* With each name, the last suffix made up for it, so that many namesakes take linear time. */
struct claim {
	size_t suffix;
};

/* Takes the name, or else points `holder` at the claim that has it. */
static int claim(struct names *names, const struct buffer *name, struct claim **holder,
		 struct error *err)
{
	struct claim *fresh = calloc(1, sizeof(*fresh));
	char *key = name->failed ? NULL : strdup(name->data);
	int result = 0;

	*holder = NULL;
	for (char *at = key; names->ignore_case && at && *at; at++)
		if (*at >= 'A' && *at <= 'Z')
			*at += 'a' - 'A';
	if (!fresh || !key)
		result = error_no_memory(err);
	else if (!(*holder = table_find(&names->taken, text_bytes(key))))
		result = table_add(&names->taken, text_bytes(key), fresh, err);
	if (result || *holder)
		free(fresh);
	free(key);
	return result;
}

static int give(struct names *names, const char *wanted, bool insist, char **name,
		struct error *err)
{
	struct buffer text = { 0 };
	struct claim *first, *holder;
	size_t stem;
	int result;

	if (*name)
		return 0;
	render_utf8(&text, text_bytes(wanted));
	stem = text.size;
	result = claim(names, &text, &first, err);
	for (holder = first; !result && holder && insist;) {
		buffer_truncate(&text, stem);
		buffer_printf(&text, "_%zu", ++first->suffix + 1);
		result = claim(names, &text, &holder, err);
	}
	if (!result && !holder && !(*name = strdup(text.data)))
		result = error_no_memory(err);
	buffer_release(&text);
	return result;
}

int names_try(struct names *names, const char *wanted, char **name, struct error *err)
{
	return give(names, wanted, false, name, err);
}

int names_take(struct names *names, const char *wanted, char **name, struct error *err)
{
	return give(names, wanted, true, name, err);
}

int names_reserve(struct names *names, const char *const *reserved, struct error *err)
{
	for (; *reserved; reserved++) {
		char *name = NULL;

		if (names_try(names, *reserved, &name, err))
			return -1;
		free(name);
	}
	return 0;
}

void names_release(struct names *names)
{
	table_release(&names->taken, free);
}
