#include "dtrace/providers/post.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

#include "base/file.h"
#include "broker/board.h"

static int make_folder(struct post *post, struct error *err)
{
	char parent[PATH_MAX], status[32];

	if (!realpath(folder_for_scratch(), parent))
		return error_errno(err, "cannot create a folder in %s", folder_for_scratch());
	if (snprintf(post->folder, sizeof(post->folder), "%s/sillage-XXXXXX", parent) >=
	    (int)sizeof(post->folder))
		return error_set(err, ENAMETOOLONG, "TMPDIR is too long");
	if (!mkdtemp(post->folder))
		return error_errno(err, "cannot create a folder in %s", parent);
	snprintf(post->socket, sizeof(post->socket), INSTANCE_APPS_SOCKET);
	snprintf(status, sizeof(status), "/proc/%d/stat", getpid());
	/* A command that root runs may become another user. */
	if (!chmod(post->folder, 0711) &&
	    !symlink(status, path_join(post->folder, SCRIPT_STATUS).text))
		return 0;
	error_errno(err, "cannot set up %s", post->folder);
	rmdir(post->folder);
	return -1;
}

/* The kernel frees the slot of a script that is killed, and the next takes over its socket. */
static int take_slot(struct post *post, int folder_fd, struct error *err)
{
	bool is_host = post->kind == POST_HOST;
	int count = is_host ? INSTANCE_HOST_SCRIPTS : INSTANCE_SCRIPTS;
	char lock[sizeof(post->socket) + sizeof(".lock")];

	for (int slot = 0; slot < count; slot++) {
		snprintf(post->socket, sizeof(post->socket), "%s%c",
			 is_host ? INSTANCE_HOST_SCRIPT_PREFIX : INSTANCE_SCRIPT_PREFIX,
			 '0' + slot);
		snprintf(lock, sizeof(lock), "%s.lock", post->socket);
		post->lock_fd = openat(folder_fd, lock, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
		if (post->lock_fd < 0)
			return error_errno(err, "cannot open %s/%s", post->folder, lock);
		if (!flock(post->lock_fd, LOCK_EX | LOCK_NB))
			return 0;
		close(post->lock_fd);
	}
	return error_set(err, EBUSY,
			 "%d scripts are already tracing running programs, which is the most\n"
			 "End one of them, or run the program with -c.",
			 count);
}

static int join_instance(struct post *post, struct error *err)
{
	int folder_fd =
		instance_folder(geteuid(), post->folder) ? -1 : instance_create(post->folder);
	int result;

	if (folder_fd < 0)
		return error_errno(err, "cannot use the folder %s", post->folder);
	result = take_slot(post, folder_fd, err);
	close(folder_fd);
	return result;
}

static void leave(struct post *post)
{
	if (post->kind == POST_COMMAND)
		folder_remove(post->folder);
	else
		close(post->lock_fd);
}

int post_open(struct post *post, enum post_kind kind, struct broker_owner owner, struct error *err)
{
	post->kind = kind;
	if (kind == POST_COMMAND ? make_folder(post, err) : join_instance(post, err))
		return -1;
	owner.script_socket = post->socket;
	owner.has_guests = kind == POST_HOST;
	post->broker = broker_create(post->folder, &owner, err);
	if (!post->broker)
		leave(post);
	return post->broker ? 0 : -1;
}

void post_announce(const struct post *post)
{
	char folder[INSTANCE_PATH_MAX];

	if (instance_folder(geteuid(), folder))
		return;
	if (post->kind == POST_USER)
		board_announce_to(folder, geteuid());
	else
		board_announce(folder);
}

void post_close(struct post *post)
{
	if (!post->broker)
		return;
	broker_destroy(post->broker);
	post->broker = NULL;
	leave(post);
}
