#include "daemon/daemon.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "daemon/inventory.h"
#include "daemon/lock.h"
#include "daemon/server.h"
#include "daemon/sessions.h"
#include "protocol/control/folder.h"
#include "protocol/control/group.h"

static const int ending_signals[] = { SIGTERM, SIGINT, SIGHUP };

struct daemon {
	const struct daemon_options *options;
	char folder[PATH_MAX];
	int folder_fd, lock_fd;
	gid_t group;
	uv_loop_t loop;
	uv_signal_t signals[ARRAY_SIZE(ending_signals)];
	struct daemon_state state;
	struct server server;
	uv_work_t last_work;
	bool is_stopping;
};

static void prepare_process(void)
{
	sigset_t none;

	/* A client that left and a trace that is too large are errors to report, not our end. */
	signal(SIGPIPE, SIG_IGN);
	signal(SIGXFSZ, SIG_IGN);
	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	/* Each stream takes descriptors, and so does each app. */
	descriptors_raise_limit();
}

/* On a worker's thread, like any command. */
static void destroy_sessions(uv_work_t *work)
{
	struct daemon_state *state = &container_of(work, struct daemon, last_work)->state;

	commands_do_chores(state);
	triggers_destroy_all(state);
	sessions_destroy_all(state);
}

static void close_handles(uv_work_t *work, int status UNUSED)
{
	struct daemon *daemon = container_of(work, struct daemon, last_work);

	tracer_destroy(daemon->state.tracer);
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		uv_close((uv_handle_t *)&daemon->signals[i], NULL);
		signal(ending_signals[i], SIG_IGN);
	}
}

static void on_server_stopped(struct server *server)
{
	struct daemon *daemon = container_of(server, struct daemon, server);

	uv_queue_work(&daemon->loop, &daemon->last_work, destroy_sessions, close_handles);
}

static void stop(struct daemon *daemon)
{
	if (daemon->is_stopping)
		return;
	daemon->is_stopping = true;
	instance_lock_mark_stopping(daemon->lock_fd);
	server_stop(&daemon->server, on_server_stopped);
}

static void on_signal(uv_signal_t *handle, int number UNUSED)
{
	stop(handle->data);
}

static void watch_signals(struct daemon *daemon)
{
	for (size_t i = 0; i < ARRAY_SIZE(ending_signals); i++) {
		struct sigaction inherited;

		uv_signal_init(&daemon->loop, &daemon->signals[i]);
		daemon->signals[i].data = daemon;
		sigaction(ending_signals[i], NULL, &inherited);
		/* Under `nohup`, the end of the terminal is not ours. */
		if (ending_signals[i] != SIGHUP || inherited.sa_handler != SIG_IGN)
			uv_signal_start(&daemon->signals[i], on_signal, ending_signals[i]);
	}
}

static int write_pidfile(const char *path, struct error *err)
{
	char text[16];
	int length = snprintf(text, sizeof(text), "%d\n", getpid());
	struct stat status;

	if (!path)
		return 0;
	/* It is replaced now and removed at the end, which must not happen to /dev/null. */
	if (!lstat(path, &status) && !S_ISREG(status.st_mode))
		return error_set(err, EINVAL, "%s cannot be the pid file: it is not a file", path);
	return file_replace(path, (struct bytes){ text, (size_t)length }, 0644, err);
}

static int serve(struct daemon *daemon, struct error *err)
{
	const struct daemon_options *options = daemon->options;

	watch_signals(daemon);
	if (server_start(&daemon->server, &daemon->loop, &daemon->state, daemon->folder_fd,
			 daemon->group, err) ||
	    options->prepare(&daemon->state, options->context, err) ||
	    write_pidfile(options->pidfile, err)) {
		stop(daemon);
		return -1;
	}
	inventory_prune(daemon->folder);
	instance_lock_mark_serving(daemon->lock_fd);
	options->on_ready(options->context);
	/* Sessions that were loaded may have schedules. */
	if (daemon->state.sessions.count)
		server_nudge(&daemon->server);
	uv_run(&daemon->loop, UV_RUN_DEFAULT);
	if (options->pidfile)
		unlink(options->pidfile);
	return 0;
}

static void on_notices(void *server)
{
	server_nudge(server);
}

static int run_loop(struct daemon *daemon, struct error *err)
{
	const struct tracer_options tracer_options = {
		.folder = daemon->folder,
		.spawn_consumers = daemon->options->spawn_consumers,
		.forbids_kernel = daemon->options->forbids_kernel,
		.on_notices = on_notices,
		.context = &daemon->server,
	};
	int result = uv_loop_init(&daemon->loop);

	if (result)
		return error_set(err, -result, "cannot start the daemon: %s", uv_strerror(result));
	daemon->state = (struct daemon_state){
		.tracer = tracer_create(&daemon->loop, &tracer_options, err),
		.folder = daemon->folder,
		.log = daemon->options->log,
	};
	result = daemon->state.tracer ? serve(daemon, err) : -1;
	/* After a failure, handles are still closing. */
	uv_run(&daemon->loop, UV_RUN_DEFAULT);
	uv_loop_close(&daemon->loop);
	return result;
}

static int open_folder(struct daemon *daemon, struct error *err)
{
	char folder[INSTANCE_PATH_MAX];

	daemon->folder_fd = control_folder_open(folder, true, err);
	if (daemon->folder_fd < 0)
		return -1;
	return realpath(folder, daemon->folder) ? 0 : error_errno(err, "cannot resolve %s", folder);
}

static int find_group(struct daemon *daemon, struct error *err)
{
	const char *name = daemon->options->group;
	gid_t group = NO_GROUP;

	if (name || !geteuid())
		group = tracing_group_find(name ? name : TRACING_GROUP_DEFAULT, err);
	if (name && group == NO_GROUP)
		return -1;
	daemon->group = geteuid() ? NO_GROUP : group;
	return 0;
}

int daemon_run(const struct daemon_options *options, struct error *err)
{
	struct daemon daemon = { options, .folder_fd = -1, .lock_fd = -1 };
	int result = -1;

	prepare_process();
	if (!find_group(&daemon, err) && !open_folder(&daemon, err))
		daemon.lock_fd = instance_lock_take(daemon.folder, daemon.folder_fd, err);
	if (daemon.lock_fd >= 0) {
		result = run_loop(&daemon, err);
		options->on_end(options->context);
		close(daemon.lock_fd);
	}
	if (daemon.folder_fd >= 0)
		close(daemon.folder_fd);
	return result;
}
