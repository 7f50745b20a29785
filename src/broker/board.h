#pragma once

/*
 * Makes every app that could have a plan from this user fetch it again before its next event:
 * the user's own apps or, for root, everybody's. `folder` is the user's, in the instance.
 */
void board_announce(const char *folder);
