#include "ctl/api/expression.h"

#include "ctl/api/values.h"
#include "filter/capture.h"

#define TYPE(name) LTTNG_EVENT_EXPR_TYPE_##name
#define IS(expression, name) ((expression) && (expression)->type == TYPE(name))
#define MAX_DEPTH 64

struct lttng_event_expr {
	enum lttng_event_expr_type type;
	char *name, *provider;
	struct lttng_event_expr *array; /* of an element */
	unsigned int index, depth;
};

enum lttng_event_expr_type lttng_event_expr_get_type(const struct lttng_event_expr *expression)
{
	return expression ? expression->type : TYPE(INVALID);
}

void lttng_event_expr_destroy(struct lttng_event_expr *expression)
{
	if (!expression)
		return;
	lttng_event_expr_destroy(expression->array);
	free(expression->name);
	free(expression->provider);
	free(expression);
}

static struct lttng_event_expr *create(enum lttng_event_expr_type type, const char *name,
				       const char *provider)
{
	struct lttng_event_expr *expression = name ? api_new(lttng_event_expr, type) : NULL;

	if (expression && api_keep_text(&expression->name, name) &&
	    api_keep_text(&expression->provider, provider))
		return expression;
	lttng_event_expr_destroy(expression);
	return NULL;
}

struct lttng_event_expr *lttng_event_expr_event_payload_field_create(const char *name)
{
	return create(TYPE(EVENT_PAYLOAD_FIELD), name, NULL);
}

const char *lttng_event_expr_event_payload_field_get_name(const struct lttng_event_expr *expression)
{
	return IS(expression, EVENT_PAYLOAD_FIELD) ? expression->name : NULL;
}

struct lttng_event_expr *lttng_event_expr_channel_context_field_create(const char *name)
{
	return create(TYPE(CHANNEL_CONTEXT_FIELD), name, NULL);
}

const char *
lttng_event_expr_channel_context_field_get_name(const struct lttng_event_expr *expression)
{
	return IS(expression, CHANNEL_CONTEXT_FIELD) ? expression->name : NULL;
}

struct lttng_event_expr *lttng_event_expr_app_specific_context_field_create(const char *provider,
									    const char *type)
{
	return provider ? create(TYPE(APP_SPECIFIC_CONTEXT_FIELD), type, provider) : NULL;
}

const char *lttng_event_expr_app_specific_context_field_get_provider_name(
	const struct lttng_event_expr *expression)
{
	return expression ? expression->provider : NULL;
}

const char *
lttng_event_expr_app_specific_context_field_get_type_name(const struct lttng_event_expr *expression)
{
	return IS(expression, APP_SPECIFIC_CONTEXT_FIELD) ? expression->name : NULL;
}

struct lttng_event_expr *lttng_event_expr_array_field_element_create(struct lttng_event_expr *array,
								     unsigned int index)
{
	if (!array || array->depth == MAX_DEPTH)
		return NULL;
	return api_new(lttng_event_expr, TYPE(ARRAY_FIELD_ELEMENT), .array = array, .index = index,
		       .depth = array->depth + 1);
}

const struct lttng_event_expr *
lttng_event_expr_array_field_element_get_parent_expr(const struct lttng_event_expr *expression)
{
	return expression ? expression->array : NULL;
}

enum lttng_event_expr_status
lttng_event_expr_array_field_element_get_index(const struct lttng_event_expr *expression,
					       unsigned int *index)
{
	return give(IS(expression, ARRAY_FIELD_ELEMENT), index, expression->index)
		       ? LTTNG_EVENT_EXPR_STATUS_OK
		       : LTTNG_EVENT_EXPR_STATUS_INVALID;
}

bool lttng_event_expr_is_equal(const struct lttng_event_expr *left,
			       const struct lttng_event_expr *right)
{
	if (!left || !right)
		return left == right;
	return left->type == right->type && left->index == right->index &&
	       !strcmp(left->name ?: "", right->name ?: "") &&
	       !strcmp(left->provider ?: "", right->provider ?: "") &&
	       lttng_event_expr_is_equal(left->array, right->array);
}

static const enum lttng_event_expr_type types[] = {
	[CAPTURE_PAYLOAD_FIELD] = TYPE(EVENT_PAYLOAD_FIELD),
	[CAPTURE_CONTEXT_FIELD] = TYPE(CHANNEL_CONTEXT_FIELD),
	[CAPTURE_APP_FIELD] = TYPE(APP_SPECIFIC_CONTEXT_FIELD),
	[CAPTURE_ARRAY_ELEMENT] = TYPE(ARRAY_FIELD_ELEMENT),
};

void api_write_expression(const struct lttng_event_expr *expression, struct buffer *out)
{
	struct capture_parts parts = { 0, expression->name, expression->provider, expression->index,
				       (char *)"" };

	while (types[parts.kind] != expression->type)
		parts.kind++;
	if (expression->array)
		api_write_expression(expression->array, out);
	capture_join(&parts, out);
}

static struct lttng_event_expr *read_parts(char *text)
{
	struct capture_parts parts = capture_split(text);
	struct lttng_event_expr *array, *element;

	if (parts.kind != CAPTURE_ARRAY_ELEMENT)
		return create(types[parts.kind], parts.name, parts.provider);
	array = read_parts(parts.array);
	element = lttng_event_expr_array_field_element_create(array, MIN(parts.index, UINT_MAX));
	if (!element)
		lttng_event_expr_destroy(array);
	return element;
}

struct lttng_event_expr *api_read_expression(const char *text)
{
	char *copy = strdup(text);
	struct lttng_event_expr *expression = copy ? read_parts(copy) : NULL;

	free(copy);
	return expression;
}
