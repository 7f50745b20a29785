/*
 * Where the programs of one instance meet. Each user has a folder, made by whoever comes first:
 *
 *   HOME/.sillage-UID/   HOME is $SILLAGE_HOME, else $LTTNG_HOME, else /dev/shm
 *     board              the word that sites watch; never truncated or unlinked
 *     apps               the daemon's socket for plans
 *     control            its socket for commands
 *     lock               held by the daemon
 *     script-N           a D script's socket for plans, and script-N.lock, which it holds
 *     host-script-N      in root's: the same, for the programs of every user
 *     classes-HASH       a provider's classes, mapped by each process that has it
 *
 * Nothing here allocates or is a cancellation point, so the library in the app uses it.
 * Functions return -1 with errno set.
 */
#pragma once

#include <sys/types.h>
#include <sys/un.h>

#define INSTANCE_FOLDER_PREFIX ".sillage-"
#define INSTANCE_BOARD "board"
#define INSTANCE_APPS_SOCKET "apps"
#define INSTANCE_CONTROL_SOCKET "control"
#define INSTANCE_LOCK "lock"
#define INSTANCE_CLASSES_PREFIX "classes-"

/* A digit follows these. */
#define INSTANCE_SCRIPT_PREFIX "script-"
#define INSTANCE_HOST_SCRIPT_PREFIX "host-script-"

#define INSTANCE_SCRIPTS 8
#define INSTANCE_HOST_SCRIPTS 4

#define INSTANCE_PATH_MAX 1024

/* $SILLAGE_HOME, else $LTTNG_HOME, else NULL. */
const char *instance_private_home(void);
/* The folder that holds every user's folder. */
const char *instance_root(void);
/* The absolute path of a user's folder. */
int instance_folder(uid_t uid, char path[INSTANCE_PATH_MAX]);
/* That of the machine's root, who in a user namespace is not user 0. */
int instance_host_folder(char path[INSTANCE_PATH_MAX]);
/* Opens a folder as O_PATH, refusing with EPERM one that `owner` does not own alone. */
int instance_open(const char *folder, uid_t owner);
/* The same for the caller's own folder, which is created if need be. */
int instance_create(const char *folder);
/* Opens the board of an open folder; the folder's owner creates it if need be. */
int instance_open_board(int folder_fd, uid_t owner, int access_mode);
/* The address of a socket. A long path goes through `folder_fd`, which must then stay open. */
void instance_address(const char *folder, int folder_fd, const char *name,
		      struct sockaddr_un *address);
