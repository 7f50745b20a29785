#include "cli/run/count.h"

#include <stdlib.h>

#include "analysis/maps/order.h"
#include "cli/map/tables.h"

#define CHANNEL_NAME "events"
#define MAX_EVENT_NAMES (1 << 16)
/* Fewer, since the kernel's counters take all their memory from the start. */
#define MAX_KERNEL_NAMES (1 << 14)

int count_configure(struct recorder *recorder, const struct list *rules, struct error *err)
{
	/* With this policy, an event that several patterns match counts once. */
	struct map_channel channel = { .name = (char *)CHANNEL_NAME,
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

	if (!rules->count)
		return 0;
	channel.domain = action.domain = event_rule_domain(rules->items[0]);
	channel.max_key_count =
		channel.domain == DOMAIN_KERNEL ? MAX_KERNEL_NAMES : MAX_EVENT_NAMES;
	if (!schema_append(&map_channel_schema, &session->map_channels, &channel, err))
		return -1;
	for (size_t i = 0; i < rules->count; i++) {
		trigger.condition.rule = rules->items[i];
		if (!schema_append(&trigger_schema, &recorder->triggers, &trigger, err))
			return -1;
	}
	return 0;
}

static int gather_rows(const struct map_table *table, void *rows, struct error *err)
{
	buffer_append(rows, table->rows, table->row_count * sizeof(*table->rows));
	return buffer_check(rows, err);
}

static int compare_rows(const void *left, const void *right)
{
	const struct map_row *a = left, *b = right;

	if (a->value != b->value)
		return COMPARE(b->value, a->value);
	return COMPARE(a->rank, b->rank);
}

/* Both domains go in one table. */
int count_print(struct recorder *recorder, struct error *err)
{
	const struct list maps = { (void *[]){ &recorder->counts[0], &recorder->counts[1] }, 2 };
	struct buffer gathered = { 0 };
	int result = map_query_run(&(struct map_query){ .skips_zeros = true }, &maps, gather_rows,
				   &gathered, err);
	struct map_row *rows = (struct map_row *)gathered.data;
	const size_t count = gathered.size / sizeof(*rows);

	for (size_t i = 0; i < count; i++) {
		recorder->counted += (uint64_t)rows[i].value;
		rows[i].rank = (uint32_t)i;
	}
	if (!result && count) {
		qsort(rows, count, sizeof(*rows), compare_rows);
		result = tables_print_rows(
			&(struct map_table){ recorder->counts, NULL, MAP_NO_CPU, rows, count },
			stderr, err);
	}
	buffer_release(&gathered);
	return result;
}
