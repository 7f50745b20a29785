#include <search.h>

#include "ctl/api/map_channel.h"
#include "ctl/api/values.h"

struct lttng_map_key {
	const char *text;
	uint64_t index;
};

struct lttng_map_key_set {
	struct map_contents *contents; /* holds the texts */
	struct lttng_map_key *keys;
	uint64_t count;
	struct hsearch_data by_text;
};

void lttng_map_key_set_destroy(struct lttng_map_key_set *set)
{
	if (!set)
		return;
	hdestroy_r(&set->by_text);
	schema_free(&map_contents_schema, set->contents);
	free(set->keys);
	free(set);
}

static bool index_keys(struct lttng_map_key_set *set)
{
	char *text = set->contents->keys.data;
	ENTRY *entry;

	set->count = set->contents->channel.stats.key_count;
	set->keys = calloc(set->count + 1, sizeof(*set->keys));
	if (!set->keys || !hcreate_r(2 * set->count + 1, &set->by_text))
		return false;
	for (uint64_t i = 0; i < set->count; i++, text += strlen(text) + 1) {
		set->keys[i] = (struct lttng_map_key){ text, i };
		hsearch_r((ENTRY){ text, &set->keys[i] }, ENTER, &entry, &set->by_text);
	}
	return true;
}

enum lttng_map_channel_status lttng_map_channel_get_keys(const struct lttng_map_channel *channel,
							 struct lttng_map_key_set **keys)
{
	const struct map_extent extent = { .with_keys = true };
	struct lttng_map_key_set *set;

	if (!give(channel, keys, NULL))
		return LTTNG_MAP_CHANNEL_STATUS_INVALID_PARAMETER;
	set = api_new(lttng_map_key_set);
	if (set)
		set->contents = api_read_map(channel->session, channel->settings.type,
					     channel->settings.name, &extent);
	if (give(set && set->contents && index_keys(set), keys, set))
		return LTTNG_MAP_CHANNEL_STATUS_OK;
	lttng_map_key_set_destroy(set);
	return LTTNG_MAP_CHANNEL_STATUS_ERROR;
}

static enum lttng_map_key_set_status set_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_KEY_SET_STATUS_OK : LTTNG_MAP_KEY_SET_STATUS_INVALID_PARAMETER;
}

enum lttng_map_key_set_status lttng_map_key_set_get_type(const struct lttng_map_key_set *set,
							 enum lttng_map_key_type *type)
{
	return set_status(give(set, type, LTTNG_MAP_KEY_TYPE_STRING));
}

enum lttng_map_key_set_status lttng_map_key_set_get_count(const struct lttng_map_key_set *set,
							  uint64_t *count)
{
	return set_status(give(set, count, set->count));
}

enum lttng_map_key_set_status lttng_map_key_set_get_at_index(const struct lttng_map_key_set *set,
							     uint64_t index,
							     const struct lttng_map_key **key)
{
	return set_status(give(set && index < set->count, key, &set->keys[index]));
}

enum lttng_map_key_set_status
lttng_map_key_set_string_get_key_by_string(const struct lttng_map_key_set *set, const char *text,
					   const struct lttng_map_key **key)
{
	ENTRY *entry;

	if (!give(set && text, key, NULL))
		return LTTNG_MAP_KEY_SET_STATUS_INVALID_PARAMETER;
	if (!hsearch_r((ENTRY){ (char *)text }, FIND, &entry, (struct hsearch_data *)&set->by_text))
		return LTTNG_MAP_KEY_SET_STATUS_NOT_FOUND;
	*key = entry->data;
	return LTTNG_MAP_KEY_SET_STATUS_OK;
}

static enum lttng_map_key_status key_status(bool is_valid)
{
	return is_valid ? LTTNG_MAP_KEY_STATUS_OK : LTTNG_MAP_KEY_STATUS_INVALID_PARAMETER;
}

enum lttng_map_key_status lttng_map_key_get_type(const struct lttng_map_key *key,
						 enum lttng_map_key_type *type)
{
	return key_status(give(key, type, LTTNG_MAP_KEY_TYPE_STRING));
}

enum lttng_map_key_status lttng_map_key_get_index(const struct lttng_map_key *key, uint64_t *index)
{
	return key_status(give(key, index, key->index));
}

enum lttng_map_key_status lttng_map_key_string_get_string(const struct lttng_map_key *key,
							  const char **text)
{
	return key_status(give(key, text, key->text));
}
