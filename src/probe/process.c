#include "probe/process.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

#include "base/atomic.h"
#include "base/raw.h"
#include "protocol/plan.h"

/* These stand in if the real ones cannot be had. */
static const uint64_t silent_board[2]; /* sites read past the generation */
static struct life unwiped_life;

struct process process = { .board = silent_board, .life = &unwiped_life };

void *process_allocate_wiped(size_t size)
{
	void *pages = raw_allocate(size);

	if (pages)
		madvise(pages, size, MADV_WIPEONFORK);
	return pages;
}

uint64_t process_token(void)
{
	uint64_t token = load_relaxed(&process.life->token);

	if (token)
		return token;
	token = monotonic_ns() << 22 ^ (uint64_t)getpid();
	syscall(SYS_getrandom, &token, sizeof(token), GRND_NONBLOCK);
	compare_and_swap(&process.life->token, 0, token | 1);
	return load_relaxed(&process.life->token);
}

const struct source *source_of(enum source_kind kind)
{
	if (kind < SOURCE_USER_SCRIPTS)
		return &process.sources[kind];
	if (kind >= SOURCE_HOST_SCRIPTS && process.sources[SOURCE_ROOT].folder[0])
		return &process.sources[SOURCE_ROOT];
	return &process.sources[SOURCE_USER];
}

struct socket_name source_socket(enum source_kind kind)
{
	struct socket_name name = { INSTANCE_APPS_SOCKET };

	if (kind >= SOURCE_HOST_SCRIPTS)
		*stpcpy(name.text, INSTANCE_HOST_SCRIPT_PREFIX) =
			(char)('0' + kind - SOURCE_HOST_SCRIPTS);
	else if (kind >= SOURCE_USER_SCRIPTS)
		*stpcpy(name.text, INSTANCE_SCRIPT_PREFIX) =
			(char)('0' + kind - SOURCE_USER_SCRIPTS);
	return name;
}

int source_open(const struct source *source)
{
	int fd = instance_open(source->folder, source->owner);
	struct stat status;

	if (fd >= 0 || errno != EPERM)
		return fd;
	/* Owners have other numbers after unshare(), and a recorder may be root's. */
	if (!lstat(source->folder, &status) && (status.st_ino == source->inode || !status.st_uid))
		return instance_open(source->folder, status.st_uid);
	errno = EPERM;
	return -1;
}

static const char *after_prefix(const char *text, const char *prefix)
{
	return text && !strncmp(text, prefix, strlen(prefix)) ? text + strlen(prefix) : NULL;
}

static void set_folder(struct source *source, const char *folder)
{
	source->owner = geteuid();
	if (folder && strlen(folder) < sizeof(source->folder))
		memcpy(source->folder, folder, strlen(folder) + 1);
}

static void find_recorder(struct source *recorder)
{
	const char *value = secure_getenv(RECORDER_VARIABLE);
	const char *folder = after_prefix(value, RECORDER_WAIT);

	recorder->is_worth_waiting_for = folder != NULL;
	set_folder(recorder, folder ? folder : after_prefix(value, RECORDER_DISCARD));
}

/*
 * Whether root's folder was mounted here, for a container. Its daemon then sees no other folder
 * of ours, so it is its board that we must watch. A user namespace may not know who owns the
 * folder, which will do if nobody but the owner of the home can have put it there.
 */
static bool find_host(struct source *host)
{
	struct statx folder;
	struct stat home;

	if (instance_host_folder(host->folder) ||
	    statx(AT_FDCWD, host->folder, AT_SYMLINK_NOFOLLOW, STATX_UID, &folder) ||
	    !(folder.stx_attributes & STATX_ATTR_MOUNT_ROOT))
		return false;
	if (!stat(instance_root(), &home) && !(home.st_mode & (S_IWGRP | S_IWOTH)))
		host->owner = folder.stx_uid;
	return host->owner == folder.stx_uid;
}

static void find_sources(struct source *sources)
{
	struct source *user = &sources[SOURCE_USER], *root = &sources[SOURCE_ROOT];

	user->owner = geteuid();
	set_folder(&sources[SOURCE_SCRIPT], secure_getenv(SCRIPT_VARIABLE));
	find_recorder(&sources[SOURCE_RECORDER]);
	if (find_host(root))
		return;
	if (instance_folder(user->owner, user->folder))
		user->folder[0] = '\0';
	if (!user->owner || instance_folder(0, root->folder))
		root->folder[0] = '\0';
}

static void map_board(int folder_fd, uid_t owner)
{
	int fd = instance_open_board(folder_fd, owner, O_RDONLY);
	const uint64_t *board;

	if (fd < 0)
		return;
	board = raw_map(sizeof(*board), PROT_READ, MAP_SHARED, fd);
	if (board)
		process.board = board;
	raw_close(fd);
}

/* The promise is 100 ms, and waking up takes some of that. */
#define PATIENCE_MS 80

/* LTTng's variable may only lengthen the wait: events are lost while there is no plan. */
static uint64_t read_patience(void)
{
	const char *text = secure_getenv("LTTNG_UST_REGISTER_TIMEOUT");
	long ms = text ? strtol(text, NULL, 10) : 0;

	return (uint64_t)(ms < 0 ? INT32_MAX : MAX(MIN(ms, INT32_MAX), PATIENCE_MS)) * NS_PER_MS;
}

static void set_up(void)
{
	struct life *life = process_allocate_wiped(sizeof(*life));

	if (life)
		process.life = life;
	process.allows_blocking = secure_getenv("LTTNG_UST_ALLOW_BLOCKING") != NULL;
	process.patience_ns = read_patience();
	find_sources(process.sources);
	for (enum source_kind kind = 0; kind < ARRAY_SIZE(process.sources); kind++) {
		struct source *source = &process.sources[kind];
		struct stat status;
		int fd;

		if (!source->folder[0])
			continue;
		fd = kind == SOURCE_USER ? instance_create(source->folder) : source_open(source);
		if (fd < 0)
			continue;
		if (!fstat(fd, &status))
			source->inode = status.st_ino;
		/* A user who cannot have a folder can still hear root's daemon, on root's board. */
		if (kind == SOURCE_RECORDER)
			mknodat(fd, RECORDER_TRACEABLE_MARK, S_IFREG | 0600, 0);
		else if (kind != SOURCE_SCRIPT && process.board == silent_board)
			map_board(fd, source->owner);
		raw_close(fd);
	}
}

void process_init(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int saved_errno = errno;

	pthread_once(&once, set_up);
	errno = saved_errno;
}
