/* One app's request and our reply, moved without ever blocking. */
#pragma once

#include "broker/account.h"
#include "broker/draft.h"
#include "broker/watch.h"

struct connection {
	struct watch watch;
	struct tenant *tenant;
	pid_t pid;
	size_t descriptors, memory; /* what its tenant is charged */

	struct buffer input;
	bool is_answered;
	struct draft draft;
	struct buffer output;
	size_t bytes_sent, files_sent;
};

enum progress {
	PROGRESS_FAILED = -1,
	PROGRESS_WAITING,
	PROGRESS_DONE
};

/* Fails with EPIPE if the app has left. */
enum progress connection_receive(struct connection *connection, const struct account *account,
				 struct error *err);
/* Sends `output`, then the files of the draft. */
enum progress connection_send(struct connection *connection);

/* These are for a request that has been received. */
static inline const struct plan_request *connection_request(const struct connection *connection)
{
	return (const struct plan_request *)connection->input.data;
}

static inline struct bytes connection_classes(const struct connection *connection)
{
	return (struct bytes){ connection_request(connection) + 1,
			       connection_request(connection)->classes_size };
}
