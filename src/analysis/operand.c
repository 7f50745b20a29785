#include "analysis/operand.h"

#include <stdlib.h>
#include <string.h>

#define CONTEXT_PREFIX "$ctx."
/* LTTng writes each of these as `_` in the name of a context field. */
#define CONTEXT_SIGNS "$.:"

/* What follows the name, if the path starts with it. */
static const char *after_name(const char *path, const char *name, const char *signs)
{
	for (; *name; name++, path++)
		if (*path != *name && !(*name == '_' && *path && strchr(signs, *path)))
			return NULL;
	return !*path || *path == '.' || *path == '[' ? path : NULL;
}

/* Takes the name of a member off the path, and gives its index. */
static bool take_member(const struct ctf_type *type, const char **path, const char *signs,
			size_t *index)
{
	for (*index = 0; type && *index < type->member_count; ++*index) {
		const char *rest = after_name(*path, type->members[*index].name, signs);

		if (rest) {
			*path = rest;
			return true;
		}
	}
	return false;
}

struct operand operand_find(const struct ctf_event_class *class, const char *path)
{
	static const enum ctf_scope scopes[] = { CTF_PAYLOAD, CTF_EVENT_CONTEXT,
						 CTF_STREAM_EVENT_CONTEXT, CTF_PACKET_CONTEXT };
	const bool is_context = *path == '$';
	size_t index;

	if (!strncmp(path, CONTEXT_PREFIX, strlen(CONTEXT_PREFIX)))
		path += strlen(CONTEXT_PREFIX);
	for (size_t i = is_context; i < (is_context ? ARRAY_SIZE(scopes) : 1); i++) {
		const struct ctf_type *scope = class->scopes[scopes[i]];

		if (take_member(scope, &path, is_context ? CONTEXT_SIGNS : "", &index))
			return (struct operand){ { scope->members[index].type, scopes[i], index },
						 path };
	}
	return (struct operand){ 0 };
}

static bool unwrap(struct ctf_value *value)
{
	while (value->type->kind == CTF_VARIANT || value->type->kind == CTF_OPTIONAL) {
		if (value->type->kind == CTF_OPTIONAL && !value->count)
			return false;
		*value = value->items[0];
	}
	return true;
}

static bool has_elements(const struct ctf_type *type)
{
	return type->kind == CTF_ARRAY || type->kind == CTF_BLOB;
}

static struct ctf_value element_of(const struct ctf_value *value, uint64_t index)
{
	static const struct ctf_type byte = { CTF_UNSIGNED };

	if (value->type->kind == CTF_BLOB)
		return (struct ctf_value){ &byte, { (uint8_t)value->data[index] } };
	return ctf_element(value, index);
}

static enum operand_sort sort_of(const struct ctf_type *type)
{
	if (ctf_is_number(type))
		return type->kind == CTF_REAL ? OPERAND_REAL : OPERAND_INTEGER;
	if (type->kind == CTF_STRING)
		return OPERAND_TEXT;
	return has_elements(type) ? OPERAND_ARRAY : OPERAND_MISSING;
}

enum operand_sort operand_fetch(const struct operand *operand, const struct ctf_event *event,
				struct ctf_value *value)
{
	const char *path = operand->rest;

	if (!operand->place.type)
		return OPERAND_MISSING;
	*value = *ctf_event_field(event, operand->place);
	while (unwrap(value)) {
		const struct ctf_type *type = value->type;
		uint64_t element;
		size_t member;
		char *end;

		if (!*path)
			return sort_of(type);
		if (*path++ == '.') {
			if (type->kind != CTF_STRUCT || !take_member(type, &path, "", &member))
				break;
			*value = value->items[member];
			continue;
		}
		if (!has_elements(type))
			break;
		element = strtoull(path, &end, 10);
		path = end + strlen("]");
		if (element >= value->count)
			return type->extent == CTF_FIXED || *path ? OPERAND_MISSING
								  : OPERAND_PAST_END;
		*value = element_of(value, element);
	}
	return OPERAND_MISSING;
}
