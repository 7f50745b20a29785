/* Frames on the whole terminal, with keys to sort and scroll them. */
#pragma once

#include "cli/map/frame.h"

struct live_screen {
	struct screen *terminal; /* ncurses's */
	size_t first_row;
	size_t most_rows;
	bool wants_end;
};

/* False if standard input and output are not a terminal that can do it. */
bool screen_open(struct live_screen *screen, size_t most_rows);
/* Shows the frame and obeys keys, until `deadline_ns` or until the user wants to end. */
int screen_show(struct live_screen *screen, struct frame *frame, uint64_t deadline_ns,
		struct error *err);
void screen_close(struct live_screen *screen);
