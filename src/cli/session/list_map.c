#include "cli/map/tables.h"
#include "cli/session/listing.h"
#include "cli/session/losses.h"

static const char *const ownerships[] = {
	[MAP_PER_USER] = "One map of counters per CPU, per Unix user",
	[MAP_PER_PROCESS] = "One map of counters per CPU, per process",
};

static const char *const dead_policies[] = {
	[MAP_DEAD_SUM_INTO_SHARED] = "Sum into shared map group",
	[MAP_DEAD_DROP] = "Discard",
};

static const char *const update_policies[] = {
	[MAP_UPDATE_PER_EVENT] = "Per matching event",
	[MAP_UPDATE_PER_RULE_MATCH] = "Per event rule match",
};

static const char *const value_types[] = {
	[MAP_VALUE_MAX] = "Widest signed integer",
	[MAP_VALUE_32] = "32-bit signed integer",
	[MAP_VALUE_64] = "64-bit signed integer",
};

void list_map_channel(struct tree *tree, const struct map_channel *channel)
{
	const struct label missed = format_count(channel->stats.uncounted);
	const struct label skipped = format_count(channel->stats.skipped);
	const struct label most = format_counter((int64_t)channel->max_key_count);
	const struct property properties[] = {
		{ "Buffer configuration", channel->domain == DOMAIN_KERNEL
						  ? "One map of counters per CPU"
						  : ownerships[channel->ownership] },
		{ "Dead process policy", channel->ownership == MAP_PER_PROCESS
						 ? dead_policies[channel->dead_policy]
						 : NULL },
		{ "Key type", "String" },
		{ "Max. key count", most.text },
		{ "Missed increments", channel->stats.is_full ? missed.text : NULL },
		{ LOSSES_SKIPPED_LABEL, channel->stats.skipped ? skipped.text : NULL },
		{ "Update policy", update_policies[channel->update_policy] },
		{ "Value type", value_types[channel->value_type] },
	};

	buffer_printf(&tree->text, "Map channel `%s`", channel->name);
	if (channel->stats.is_full)
		tree_tag(tree, "Full");
	tree_open(tree, GLYPH_ENABLED);
	tree_properties(tree, properties, ARRAY_SIZE(properties));
	tree_close(tree);
}
