/* The thread of a running script: it gives programs their plans, and follows what targets load. */
#pragma once

#include "dtrace/providers/registry.h"

struct server_options {
	bool in_kernel;
	bool serves_programs;
	bool names_user_addresses;
};

/* Neither may be called with the providers' lock. */
struct server *server_create(struct providers *providers, const struct server_options *options,
			     struct error *err);
void server_destroy(struct server *server);

bool server_targets_mix_users(const struct providers *providers);
