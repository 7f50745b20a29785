/* What the doctor says, on standard output. Later lines of a text give the remedy. */
#pragma once

#include "base/buffer.h"

enum severity {
	FINDING_FINE,
	FINDING_NOTE, /* may well be meant */
	FINDING_PROBLEM
};

struct findings {
	size_t problems;
	bool is_incomplete; /* memory ran out */
};

void finding(struct findings *findings, enum severity severity, const char *format, ...)
	PRINTF_LIKE(3, 4);

struct word {
	char text[4096];
};

/* A name or a path as a shell must be given it, since remedies get pasted. */
struct word shell_word(const char *text);
