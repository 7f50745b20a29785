/*
 * Shell completion, from the descriptions of the commands. The scripts in packaging/ pass on the
 * words that follow `sillage`, the last being the one to complete, and get these lines back:
 *
 *   WORD <tab> MEANING     a candidate; after `--option=`, it is the value alone
 *   <tab> files            names of files are candidates too
 *   <tab> command N        the last N words are the line of another command
 *
 * The shell keeps the candidates that begin with what was typed.
 */
#pragma once

#include <stddef.h>

/* `words` ends in NULL. A line that makes no sense has no candidates. */
void completion_print(char **words, size_t count);
