#include "cli/map/screen.h"

#include <curses.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/raw.h"
#include "cli/terminal.h"

#define ESCAPE '\033'

bool screen_open(struct live_screen *screen, size_t most_rows)
{
	*screen = (struct live_screen){ .most_rows = most_rows };
	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return false;
	screen->terminal = newterm(NULL, stdout, stdin);
	if (!screen->terminal)
		return false;
	if (!tigetstr("cup")) {
		screen_close(screen);
		return false;
	}
	cbreak();
	noecho();
	keypad(stdscr, true);
	set_escdelay(100);
	curs_set(0);
	return true;
}

void screen_close(struct live_screen *screen)
{
	endwin();
	delscreen(screen->terminal);
}

static size_t page_size(const struct live_screen *screen, const struct frame *frame)
{
	const size_t taken = frame_overhead(frame) + 1;

	return MIN(screen->most_rows, (size_t)LINES > taken ? (size_t)LINES - taken : 1);
}

static void draw_line(int line, const char *text, size_t size)
{
	size_t room = (size_t)COLS;

	mvaddnstr(line, 0, text, (int)terminal_fit((struct bytes){ text, size }, &room));
}

static void draw_legend(const struct frame *frame, const struct viewport *viewport)
{
	const size_t total = frame->reading.row_count;
	char legend[160];

	snprintf(legend, sizeof(legend),
		 "%zu-%zu of %zu by %s | sort: r rate, v value, k key | arrows scroll | q quits",
		 MIN(viewport->first_row + 1, total),
		 MIN(viewport->first_row + viewport->row_count, total), total,
		 rated_order_names[frame->order]);
	move(LINES - 1, 0);
	clrtoeol();
	draw_line(LINES - 1, legend, strlen(legend));
	mvchgat(LINES - 1, 0, -1, A_REVERSE, 0, NULL);
}

static int draw(struct live_screen *screen, const struct frame *frame, struct error *err)
{
	const size_t page = page_size(screen, frame), total = frame->reading.row_count;
	struct viewport viewport = { 0, page, (size_t)COLS };
	char *text = NULL;
	size_t size;
	FILE *stream = open_memstream(&text, &size);
	int result, line = 0;

	if (!stream)
		return error_no_memory(err);
	viewport.first_row = screen->first_row = MIN(screen->first_row, total - MIN(page, total));
	result = frame_print(frame, &viewport, stream, err);
	if (fclose(stream) || !text)
		result = error_no_memory(err);
	erase();
	for (const char *at = text, *end; !result && (end = strchr(at, '\n')); at = end + 1)
		draw_line(line++, at, (size_t)(end - at));
	draw_legend(frame, &viewport);
	refresh();
	free(text);
	return result;
}

/* The key of the order in force turns it around. */
static int sort_by(struct live_screen *screen, struct frame *frame, enum rated_order order,
		   struct error *err)
{
	frame->is_descending = order == frame->order ? !frame->is_descending : order != BY_KEY;
	frame->order = order;
	screen->first_row = 0;
	return frame_sort(frame, err);
}

static int obey(struct live_screen *screen, struct frame *frame, int key, struct error *err)
{
	const size_t page = page_size(screen, frame), all = frame->reading.row_count;
	const struct {
		int key;
		size_t up, down;
	} moves[] = {
		{ KEY_UP, 1, 0 },	{ KEY_DOWN, 0, 1 },   { KEY_PPAGE, page, 0 },
		{ KEY_NPAGE, 0, page }, { KEY_HOME, all, 0 }, { KEY_END, 0, all },
	};

	for (size_t i = 0; i < ARRAY_SIZE(moves); i++)
		if (moves[i].key == key)
			screen->first_row += moves[i].down - MIN(moves[i].up, screen->first_row);
	for (enum rated_order order = 0; rated_order_names[order]; order++)
		if (rated_order_names[order][0] == key)
			return sort_by(screen, frame, order, err);
	screen->wants_end = key == 'q' || key == ESCAPE;
	return 0;
}

/* Where SIGHUP is ignored, reading a terminal that is gone fails at once and for ever. */
static bool has_hung_up(void)
{
	struct pollfd input = { STDIN_FILENO };

	return poll(&input, 1, 0) > 0;
}

int screen_show(struct live_screen *screen, struct frame *frame, uint64_t deadline_ns,
		struct error *err)
{
	for (int key = 0; key != ERR || monotonic_ns() < deadline_ns;) {
		uint64_t now;

		if (draw(screen, frame, err))
			return -1;
		now = MIN(monotonic_ns(), deadline_ns);
		timeout((int)((deadline_ns - now + NS_PER_MS - 1) / NS_PER_MS));
		key = getch();
		if (obey(screen, frame, key, err))
			return -1;
		screen->wants_end |= has_hung_up();
		if (screen->wants_end)
			break;
	}
	return 0;
}
