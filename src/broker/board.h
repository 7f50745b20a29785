#pragma once

#include <sys/types.h>

/*
 * Makes every app that could have a plan from this user fetch it again before its next event:
 * the user's own apps or, for root, everybody's. `folder` is the user's, in the instance.
 */
void board_announce(const char *folder);
/* The same for the apps that watch the board of one user, which for root some others do too. */
void board_announce_to(const char *folder, uid_t uid);
