#pragma once

#include "cli/command.h"

extern const struct command stats_command;
