/* The tracer's life, and its side that faces apps. */
#include <stdio.h>
#include <stdlib.h>

#include "broker/board.h"
#include "daemon/tracer/state.h"

/* Enough for a full backlog; apps that keep coming are not waited for. */
#define MOST_ROUNDS 4096

void tracer_lock(struct tracer *tracer)
{
	pthread_mutex_lock(&tracer->lock);
}

void tracer_unlock(struct tracer *tracer)
{
	pthread_mutex_unlock(&tracer->lock);
}

static void free_user(void *item)
{
	struct user *user = item;

	if (user->consumer)
		consumer_destroy(user->consumer);
	free(user);
}

const struct user *tracer_user(struct tracer *tracer, uid_t uid, const struct recording *recording,
			       struct error *err)
{
	const struct rights *member = recording ? recording->store->rights : NULL;
	const uid_t key[] = { uid, member ? member->uid : 0 };
	struct user *user = table_find(&tracer->users, table_key(key));

	if (user)
		return user;
	user = malloc(sizeof(*user));
	if (!user) {
		error_no_memory(err);
		return NULL;
	}
	*user = (struct user){ uid, consumer_create(err) };
	if (user->consumer && !table_add(&tracer->users, table_key(key), user, err))
		return user;
	free_user(user);
	return NULL;
}

void tracer_announce(const struct tracer *tracer)
{
	struct rights *before;

	/* A recorder's one session is in place before its apps are. */
	if (tracer->is_recorder)
		return;
	before = rights_assume(NULL);
	board_announce(tracer->board_folder);
	rights_assume(before);
}

static int draft_notices(struct tracer *tracer, const struct plan_question *question,
			 struct draft *draft, struct error *err)
{
	const struct user *user;

	if (!tracer->notifier.sentries.count)
		return 0;
	user = tracer_user(tracer, (uid_t)question->app->key.uid, NULL, err);
	if (!user)
		return -1;
	return notifier_draft(&tracer->notifier, &tracer->roster, user->consumer, question, draft,
			      err);
}

static int draft_plan(void *context, const struct plan_question *question, struct draft *draft,
		      struct error *err)
{
	struct tracer *tracer = context;
	const struct plan_identity *identity = question->identity;
	const uint32_t ids[] = { [TRACKED_VPID] = identity->vpid,
				 [TRACKED_VUID] = identity->vuid,
				 [TRACKED_VGID] = identity->vgid };
	struct recording *recording;

	list_for_each(recording, &tracer->recordings) {
		const struct user *user;

		if (!recording->is_running || !trackers_admit(&recording->session->trackers, ids))
			continue;
		user = tracer_user(tracer, (uid_t)question->app->key.uid, recording, err);
		if (!user || recording_draft(recording, user, question, draft, err) ||
		    maps_draft(&recording->maps, &tracer->roster, question, draft, err))
			return -1;
	}
	return draft_notices(tracer, question, draft, err);
}

static void on_unplanned(void *context, uint64_t count)
{
	struct tracer *tracer = context;
	struct recording *recording;

	/* The report comes late, so a session that has stopped since may have missed them too. */
	list_for_each(recording, &tracer->recordings)
		if (recording->session->was_started)
			recording->unplanned += MIN(count, UINT64_MAX - recording->unplanned);
}

static void on_app_exit(void *context, const struct app *app)
{
	struct tracer *tracer = context;
	struct recording *recording;

	list_for_each(recording, &tracer->recordings)
		recording_evict(recording, app);
	notifier_evict(&tracer->notifier, app);
}

static void on_impatience(void *context, uid_t uid)
{
	recall_user(&((struct tracer *)context)->recall, uid);
}

/* The lock is let go each time, so that a flood of apps does not keep commands out. */
static bool serve_some(struct tracer *tracer)
{
	bool has_more;

	tracer_lock(tracer);
	has_more = broker_dispatch(tracer->broker);
	tracer_unlock(tracer);
	return has_more;
}

void tracer_serve_apps(struct tracer *tracer)
{
	for (int round = 0; round < MOST_ROUNDS; round++)
		if (!serve_some(tracer))
			break;
}

static void on_apps_ready(uv_poll_t *poll, int status UNUSED, int events UNUSED)
{
	serve_some(container_of(poll, struct tracer, apps_poll));
}

static void on_news(uv_async_t *news)
{
	struct tracer *tracer = container_of(news, struct tracer, news);

	if (tracer->on_notices)
		tracer->on_notices(tracer->context);
}

static void tracer_free(struct tracer *tracer)
{
	if (tracer->broker)
		broker_destroy(tracer->broker);
	table_release(&tracer->users, free_user);
	list_release(&tracer->recordings, NULL);
	list_release(&tracer->roster.triggers, NULL);
	sources_release(&tracer->kernel);
	free(tracer);
}

static int start(struct tracer *tracer, uv_loop_t *loop, const struct tracer_options *options,
		 struct error *err)
{
	const struct broker_owner owner = { tracer,	 draft_plan,	on_unplanned,
					    on_app_exit, on_impatience, !options->is_recorder };

	if (!options->is_recorder)
		snprintf(tracer->board_folder, sizeof(tracer->board_folder), "%s", options->folder);
	else if (instance_folder(geteuid(), tracer->board_folder))
		return error_errno(err, "cannot use %.200s as the home", instance_root());
	tracer->broker = broker_create(options->folder, &owner, err);
	if (!tracer->broker ||
	    (options->spawn_consumers && !tracer_user(tracer, geteuid(), NULL, err)))
		return -1;
	errno = -uv_poll_init(loop, &tracer->apps_poll, broker_fd(tracer->broker));
	if (errno)
		return error_errno(err, "cannot watch for apps");
	uv_poll_start(&tracer->apps_poll, UV_READABLE, on_apps_ready);
	recall_init(&tracer->recall, loop, tracer->board_folder);
	/* A loop has its descriptor for these from the start, so this cannot fail. */
	uv_async_init(loop, &tracer->news, on_news);
	/* Apps may hold the plans of a daemon that was killed. */
	tracer_announce(tracer);
	return 0;
}

struct tracer *tracer_create(uv_loop_t *loop, const struct tracer_options *options,
			     struct error *err)
{
	struct tracer *tracer = malloc(sizeof(*tracer));

	if (!tracer) {
		error_no_memory(err);
		return NULL;
	}
	*tracer = (struct tracer){ .is_recorder = options->is_recorder,
				   .on_notices = options->on_notices,
				   .context = options->context,
				   .kernel = { options->forbids_kernel, !options->is_recorder },
				   .notifier = { &tracer->news },
				   .lock = PTHREAD_MUTEX_INITIALIZER };
	if (!start(tracer, loop, options, err))
		return tracer;
	tracer_free(tracer);
	return NULL;
}

static void on_poll_closed(uv_handle_t *handle)
{
	tracer_free(container_of(handle, struct tracer, apps_poll));
}

static void on_timer_closed(uv_handle_t *handle)
{
	uv_close((uv_handle_t *)&container_of(handle, struct tracer, recall.timer)->apps_poll,
		 on_poll_closed);
}

static void on_news_closed(uv_handle_t *handle)
{
	recall_close(&container_of(handle, struct tracer, news)->recall, on_timer_closed);
}

void tracer_destroy(struct tracer *tracer)
{
	uv_poll_stop(&tracer->apps_poll);
	kernel_triggers_release(&tracer->kernel_triggers);
	notifier_release(&tracer->notifier);
	uv_close((uv_handle_t *)&tracer->news, on_news_closed);
}

uint64_t tracer_app_count(const struct tracer *tracer)
{
	return broker_app_count(tracer->broker);
}

const struct list *tracer_classes(const struct tracer *tracer)
{
	return broker_classes(tracer->broker);
}
