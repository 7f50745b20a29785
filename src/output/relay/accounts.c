#include "output/relay/accounts.h"

#include <stdlib.h>

int accounts_open(struct relay *relay, uint32_t class_id, struct error *err)
{
	while (relay->accounts.count <= class_id) {
		struct account *account;

		if (list_reserve(&relay->accounts, err))
			return -1;
		if (!(account = calloc(1, sizeof(*account))))
			return error_no_memory(err);
		list_append(&relay->accounts, account, err);
	}
	return 0;
}

void accounts_clear(struct relay *relay)
{
	struct account *account;

	list_for_each(account, &relay->accounts)
		*account = (struct account){ 0 };
	relay->epoch++;
}

void accounts_write_off(struct relay *relay)
{
	struct account *account;

	list_for_each(account, &relay->accounts) {
		account->lost.events += account->in_transit.events;
		account->lost.bytes += account->in_transit.bytes;
		account->unconfirmed += account->sent;
		account->in_transit = (struct amount){ 0 };
		account->sent = 0;
	}
	relay->epoch++;
}

static void correct(struct account *account, struct channel_stats *stats)
{
	/* The statistics may be older than the account, by what has been queued since. */
	const uint64_t events = MIN(account->lost.events - account->told.events, stats->recorded);

	stats->recorded -= events;
	stats->lost.unwritable += events;
	stats->bytes_written -=
		MIN(account->lost.bytes - account->told.bytes, stats->bytes_written);
	account->told = account->lost;
	stats->unconfirmed = account->unconfirmed;
	stats->in_transit = MIN(account->in_transit.events, stats->recorded);
	stats->removed_events = MIN(account->removed.events, stats->recorded - stats->in_transit);
	stats->removed_bytes = MIN(account->removed.bytes, stats->bytes_written);
}

static void read_account(struct relay *relay, uint32_t class_id, bool is_again,
			 struct channel_stats *stats)
{
	pthread_mutex_lock(&relay->lock);
	if (class_id < relay->accounts.count) {
		struct account *account = relay->accounts.items[class_id];

		if (!is_again)
			account->told = (struct amount){ 0 };
		correct(account, stats);
	}
	pthread_mutex_unlock(&relay->lock);
}

void relay_read_stats(struct relay *relay, uint32_t class_id, struct channel_stats *stats)
{
	read_account(relay, class_id, false, stats);
}

void relay_revise_stats(struct relay *relay, uint32_t class_id, struct channel_stats *stats)
{
	read_account(relay, class_id, true, stats);
}
