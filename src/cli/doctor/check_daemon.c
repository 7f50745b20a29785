/* Whether a daemon answers and, if none runs, where others do. */
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <unistd.h>

#include "cli/doctor/exam.h"
#include "ctl/client.h"
#include "ctl/locate.h"
#include "ctl/triggers.h"
#include "protocol/control/message.h"
#include "protocol/instance.h"

#define SOCKETS_MAX_SIZE (256 << 20)
#define LISTENING_FLAGS " 00010000 "
#define MOST_NEIGHBOURS 3

struct neighbour {
	const char *home;
	uid_t owner;
	size_t closeness; /* how much of its home's path is that of ours */
};

static bool read_neighbour(char *line, struct neighbour *neighbour)
{
	const char *ours = instance_root(), *name;
	char *path = strchr(line, '/');
	size_t same = 0;

	if (!path || !strstr(line, LISTENING_FLAGS))
		return false;
	name = instance_path_split(path, &neighbour->owner);
	if (!name || strcmp(name, INSTANCE_CONTROL_SOCKET) != 0)
		return false;
	while (ours[same] && ours[same] == path[same])
		same++;
	neighbour->home = path;
	neighbour->closeness = strcmp(ours, path) != 0 ? same : SIZE_MAX;
	/* That in our own folder would have answered: it is a container's. */
	return neighbour->closeness != SIZE_MAX || neighbour->owner != geteuid();
}

static int closest_first(const void *left, const void *right)
{
	const struct neighbour *one = left, *other = right;

	return (one->closeness < other->closeness) - (one->closeness > other->closeness);
}

static void tell_of_neighbour(struct exam *exam, const struct neighbour *neighbour)
{
	if (neighbour->closeness != SIZE_MAX)
		finding(&exam->findings, FINDING_NOTE,
			"user %u has a daemon in another home, %s\n"
			"Commands and programs reach it with SILLAGE_HOME=%s.",
			neighbour->owner, neighbour->home, shell_word(neighbour->home).text);
	else if (!neighbour->owner)
		finding(&exam->findings, FINDING_NOTE,
			"root has a daemon here, which takes commands only from root and its "
			"tracing group\n"
			"Use sudo, or join the group and log in again; name it with `--group` "
			"unless it is `tracing`.");
	else
		finding(&exam->findings, FINDING_NOTE,
			"user %u has a daemon here, which traces only that user's programs\n"
			"Run your commands as that user to reach it.",
			neighbour->owner);
}

/* The kernel lists the sockets, so no other daemon is spoken to. */
static void look_for_neighbours(struct exam *exam)
{
	struct buffer sockets = { 0 }, found = { 0 };
	struct neighbour neighbour, *all;
	struct error ignored;
	size_t count;

	if (!file_read("/proc/net/unix", SOCKETS_MAX_SIZE, &sockets, &ignored))
		for (char *rest = sockets.data, *line; (line = strsep(&rest, "\n"));)
			if (read_neighbour(line, &neighbour))
				buffer_append(&found, &neighbour, sizeof(neighbour));
	all = (void *)found.data;
	count = found.size / sizeof(*all);
	if (count)
		qsort(all, count, sizeof(*all), closest_first);
	for (size_t i = 0; i < count && i < MOST_NEIGHBOURS; i++)
		tell_of_neighbour(exam, &all[i]);
	buffer_release(&found);
	buffer_release(&sockets);
}

static void tell_of_absence(struct exam *exam, const struct error *cause)
{
	if (cause->code != ECONNREFUSED) {
		finding(&exam->findings, FINDING_PROBLEM,
			"%s\nHave it mended or removed, or set SILLAGE_HOME to a folder of yours.",
			cause->message);
		return;
	}
	/* Its recorder is all that such a process needs. */
	finding(&exam->findings,
		exam->patient && exam->patient->has_recorder ? FINDING_NOTE : FINDING_PROBLEM,
		"no daemon is running for user %u in %s\n"
		"`sillage create` starts one; `sillage record -- COMMAND` needs none.",
		geteuid(), instance_root());
	look_for_neighbours(exam);
}

/* Other commands wait for as long as it takes. */
static bool answers_in_time(int fd, uint64_t patience_us)
{
	const struct timespec patience = { (time_t)(patience_us / 1000000),
					   (long)(patience_us % 1000000 * 1000) };
	struct pollfd answer = { fd, POLLIN };
	struct buffer ping = { 0 };
	struct error ignored;

	if (!message_encode(&request_schema, &(struct request){ REQUEST_PING }, &ping, &ignored))
		send(fd, ping.data, ping.size, MSG_NOSIGNAL);
	buffer_release(&ping);
	return ppoll(&answer, 1, &patience, NULL) > 0;
}

static void question(struct exam *exam, int fd, const struct ucred *daemon)
{
	struct error cause;

	exam->daemon_user = daemon->uid;
	if (process_is_stopped(daemon->pid)) {
		finding(&exam->findings, FINDING_PROBLEM,
			"the daemon, process %d, is stopped\n`kill -CONT %d` lets it go on.",
			daemon->pid, daemon->pid);
	} else if (!answers_in_time(fd, exam->patience_us)) {
		finding(&exam->findings, FINDING_PROBLEM,
			"the daemon, process %d, does not answer\n"
			"See whether it is frozen, or has a command that waits for a disk.",
			daemon->pid);
	} else if (ctl_list_sessions(&exam->sessions, &cause) ||
		   ctl_list_triggers(&exam->triggers, &cause)) {
		finding(&exam->findings, FINDING_PROBLEM,
			"the daemon, process %d, refuses this command: %s\n"
			"Run the `sillage` that started it, as a user that it serves.",
			daemon->pid, cause.message);
	} else {
		exam->daemon_answers = true;
		finding(&exam->findings, FINDING_FINE,
			"the daemon of user %u answers in %s, as process %d", daemon->uid,
			instance_root(), daemon->pid);
	}
}

int check_daemon(struct exam *exam, struct error *err)
{
	struct ucred daemon;
	socklen_t size = sizeof(daemon);
	int fd = ctl_connect(err), result = 0;

	exam->daemon_user = geteuid();
	if (fd < 0) {
		tell_of_absence(exam, err);
		return 0;
	}
	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &daemon, &size))
		result = error_errno(err, "cannot tell who the daemon is");
	else
		question(exam, fd, &daemon);
	close(fd);
	return result;
}
