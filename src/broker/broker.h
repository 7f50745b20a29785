/*
 * The broker takes apps' requests and sends them the plans that its owner drafts. It has no
 * event loop: the owner calls broker_dispatch() when broker_fd() is readable. Users take turns,
 * and each has an account of its own.
 */
#pragma once

#include "broker/apps.h"
#include "broker/classes.h"
#include "broker/draft.h"
#include "broker/filters.h"

struct broker;

struct plan_question {
	const struct app *app;
	const struct sillage_class *const *classes; /* by the app's index; NULL where invalid */
	uint32_t class_count;
	struct filters *filters;
	/* The classes of the state dump are NULL too, but for in this copy of the question. */
	const struct plan_question *with_state;
	const struct plan_identity *identity;
};

struct broker_owner {
	void *context;
	/* After a failure the app counts its firings as unplanned, and asks again. */
	int (*draft_plan)(void *context, const struct plan_question *question, struct draft *draft,
			  struct error *err);
	void (*on_unplanned)(void *context, uint64_t count);
	/* It comes again after each plan that is drafted for an app that has ended. */
	void (*on_exit)(void *context, const struct app *app);
	/* An app gave up before it was answered, and waits for the board to change. */
	void (*on_impatience)(void *context, uid_t uid);
	bool has_guests;	   /* otherwise, every user may take as much as the owner's */
	const char *script_socket; /* its name, if the owner is a D script */
};

/* Listens in `folder`, for this user's apps or, as root, for everybody's. */
struct broker *broker_create(const char *folder, const struct broker_owner *owner,
			     struct error *err);
void broker_destroy(struct broker *broker);

int broker_fd(const struct broker *broker);
/* Does a bounded amount of work, and returns whether there may be more. */
bool broker_dispatch(struct broker *broker);

/* How many apps have ever asked, and the classes that they had. */
uint64_t broker_app_count(const struct broker *broker);
const struct list *broker_classes(const struct broker *broker);
