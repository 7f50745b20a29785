/* The commands, a folder to each group. */
#pragma once

#include "cli/command.h"

extern const struct command_group run_commands, session_commands, trace_commands;
