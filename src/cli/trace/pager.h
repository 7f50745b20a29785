/* Sends what goes to the terminal through the user's pager. */
#pragma once

#include <stdio.h>

struct pager {
	FILE *pipe;
	int saved[2]; /* standard output and error; -1 for one that is not paged */
};

/* Output stays as it is if there is no pager to start. */
void pager_start(struct pager *pager);
/* Waits for the user to leave it. All zeros is a pager that was not started. */
void pager_finish(struct pager *pager);
