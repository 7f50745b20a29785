#pragma once

#include "cli/command.h"

extern const struct command locks_command;
