#include "base/rights.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/atomic.h"

static _Thread_local struct rights *assumed;
static struct rights *own;

static struct rights *create(uid_t uid, gid_t gid, size_t group_count)
{
	struct rights *rights = malloc(sizeof(*rights) + group_count * sizeof(gid_t));

	if (rights)
		*rights = (struct rights){ 1, uid, gid, group_count };
	return rights;
}

struct rights *rights_of_peer(int socket_fd, struct error *err)
{
	struct rights *rights = NULL;
	struct ucred peer;
	gid_t first; /* qemu-user writes to the buffer even when there is no group */
	socklen_t size = sizeof(peer), groups_size = sizeof(first);

	if (!getsockopt(socket_fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) &&
	    (!getsockopt(socket_fd, SOL_SOCKET, SO_PEERGROUPS, &first, &groups_size) ||
	     errno == ERANGE))
		rights = create(peer.uid, peer.gid, groups_size / sizeof(gid_t));
	if (rights && (!groups_size || !getsockopt(socket_fd, SOL_SOCKET, SO_PEERGROUPS,
						   rights->groups, &groups_size)))
		return rights;
	error_errno(err, "cannot identify the client");
	free(rights);
	return NULL;
}

bool rights_have_group(const struct rights *rights, gid_t group)
{
	for (size_t i = 0; i < rights->group_count; i++)
		if (rights->groups[i] == group)
			return true;
	return rights->gid == group;
}

struct rights *rights_share(struct rights *rights)
{
	if (rights)
		fetch_add(&rights->users, 1);
	return rights;
}

void rights_drop(struct rights *rights)
{
	if (rights && fetch_add(&rights->users, -1) == 1)
		free(rights);
}

static void note_own(void)
{
	int count = getgroups(0, NULL);

	own = create(geteuid(), getegid(), (size_t)count);
	if (own)
		own->group_count = (size_t)getgroups(count, own->groups);
}

/*
 * libc's functions would change every thread. With another effective user, a thread loses all of
 * its capabilities, disk quotas and reserved blocks included; the saved user brings them back.
 */
static bool become(const struct rights *rights)
{
	return !syscall(SYS_setresuid, -1, own->uid, -1) &&
	       !syscall(SYS_setgroups, rights->group_count, rights->groups) &&
	       !syscall(SYS_setresgid, -1, rights->gid, -1) &&
	       !syscall(SYS_setresuid, -1, rights->uid, -1);
}

int rights_check(struct rights *rights, struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;
	int result = 0;

	if (!rights)
		return 0;
	pthread_once(&once, note_own);
	if (!own)
		return error_no_memory(err);
	if (!become(rights))
		result = error_errno(err, "the daemon cannot act as user %u", rights->uid);
	/* This undoes whichever steps were allowed. */
	become(assumed ? assumed : own);
	return result;
}

struct rights *rights_assume(struct rights *rights)
{
	struct rights *before = assumed;
	int saved_errno = errno;

	/* It has worked before. Going on would be to write a user's files as root. */
	if (rights != before && !become(rights ? rights : own))
		abort();
	assumed = rights;
	errno = saved_errno;
	return before;
}

struct rights *rights_of_thread(void)
{
	return assumed;
}
