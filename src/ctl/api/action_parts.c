#include "ctl/api/action_parts.h"

#include "ctl/api/values.h"
#include "model/key_template.h"

enum lttng_rate_policy_type lttng_rate_policy_get_type(const struct lttng_rate_policy *policy)
{
	if (!policy)
		return LTTNG_RATE_POLICY_TYPE_UNKNOWN;
	return policy->plain.kind == RATE_EVERY ? LTTNG_RATE_POLICY_TYPE_EVERY_N
						: LTTNG_RATE_POLICY_TYPE_ONCE_AFTER_N;
}

struct lttng_rate_policy *lttng_rate_policy_every_n_create(uint64_t count)
{
	return count ? api_new(lttng_rate_policy, { RATE_EVERY, count }) : NULL;
}

struct lttng_rate_policy *lttng_rate_policy_once_after_n_create(uint64_t count)
{
	return count ? api_new(lttng_rate_policy, { RATE_ONCE_AFTER, count }) : NULL;
}

static enum lttng_rate_policy_status get_count(const struct lttng_rate_policy *policy,
					       enum rate_kind kind, uint64_t *count)
{
	return give(policy && policy->plain.kind == kind, count, policy->plain.count)
		       ? LTTNG_RATE_POLICY_STATUS_OK
		       : LTTNG_RATE_POLICY_STATUS_INVALID;
}

enum lttng_rate_policy_status
lttng_rate_policy_every_n_get_interval(const struct lttng_rate_policy *policy, uint64_t *count)
{
	return get_count(policy, RATE_EVERY, count);
}

enum lttng_rate_policy_status
lttng_rate_policy_once_after_n_get_threshold(const struct lttng_rate_policy *policy,
					     uint64_t *count)
{
	return get_count(policy, RATE_ONCE_AFTER, count);
}

void lttng_rate_policy_destroy(struct lttng_rate_policy *policy)
{
	free(policy);
}

struct lttng_key_template *lttng_key_template_create_from_string(const char *text)
{
	struct lttng_key_template *key;
	struct error err;

	if (!text || api_outcome(key_template_validate(text, true, &err), &err) != LTTNG_OK)
		return NULL;
	key = api_new(lttng_key_template);
	if (key && api_keep_text(&key->text, text))
		return key;
	free(key);
	return NULL;
}

enum lttng_key_template_status lttng_key_template_to_string(const struct lttng_key_template *key,
							    char **text)
{
	if (!give(key, text, strdup(key->text)))
		return LTTNG_KEY_TEMPLATE_STATUS_INVALID;
	return *text ? LTTNG_KEY_TEMPLATE_STATUS_OK : LTTNG_KEY_TEMPLATE_STATUS_ERROR;
}

void lttng_key_template_destroy(struct lttng_key_template *key)
{
	if (key)
		free(key->text);
	free(key);
}
