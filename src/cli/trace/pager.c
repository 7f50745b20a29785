#include "cli/trace/pager.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#define DEFAULT_PAGER "command -v less >/dev/null && exec less; exec cat"

void pager_start(struct pager *pager)
{
	const char *command = getenv("PAGER");

	if (command && !*command)
		return;
	/* Leave at once if all fits on one screen, show colours, and keep the text afterwards. */
	setenv("LESS", "FRX", 0);
	pager->pipe = popen(command ? command : DEFAULT_PAGER, "we");
	for (int i = 0; pager->pipe && i < 2; i++) {
		const int stream = STDOUT_FILENO + i;

		pager->saved[i] = isatty(stream) ? fcntl(stream, F_DUPFD_CLOEXEC, 0) : -1;
		if (pager->saved[i] >= 0)
			dup2(fileno(pager->pipe), stream);
	}
}

void pager_finish(struct pager *pager)
{
	if (!pager->pipe)
		return;
	for (int i = 0; i < 2; i++) {
		if (pager->saved[i] < 0)
			continue;
		dup2(pager->saved[i], STDOUT_FILENO + i);
		close(pager->saved[i]);
	}
	pclose(pager->pipe);
}
