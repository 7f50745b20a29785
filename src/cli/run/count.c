#include "cli/run/count.h"

#include "cli/map/tables.h"

#define CHANNEL_NAME "events"
#define MAX_EVENT_NAMES (1 << 16)

int count_configure(struct recorder *recorder, const struct list *rules, struct error *err)
{
	/* With this policy, an event that several patterns match counts once. */
	const struct map_channel channel = { .name = (char *)CHANNEL_NAME,
					     .max_key_count = MAX_EVENT_NAMES,
					     .update_policy = MAP_UPDATE_PER_EVENT };
	struct session *session = recorder->session;
	struct action action = { ACTION_INCREMENT,
				 { RATE_EVERY, 1 },
				 session->name,
				 channel.name,
				 (char *)"{event_name}" };
	struct trigger trigger = { .name = channel.name,
				   .has_owner = true,
				   .owner = session->owner,
				   .actions = { &(void *){ &action }, 1 } };

	if (!schema_append(&map_channel_schema, &session->map_channels, &channel, err))
		return -1;
	for (size_t i = 0; i < rules->count; i++) {
		trigger.condition.rule = rules->items[i];
		if (!schema_append(&trigger_schema, &recorder->triggers, &trigger, err))
			return -1;
	}
	return 0;
}

static int print_table(const struct map_table *table, void *context, struct error *err)
{
	uint64_t *total = context;

	for (size_t i = 0; i < table->row_count; i++)
		*total += (uint64_t)table->rows[i].value;
	return tables_print_rows(table, stderr, err);
}

int count_print(struct recorder *recorder, struct error *err)
{
	const struct map_query query = { .skips_zeros = true,
					 .by_value = true,
					 .is_descending = true };
	const struct list maps = { &(void *){ &recorder->counts }, 1 };

	return map_query_run(&query, &maps, print_table, &recorder->counted, err);
}
