#pragma once

#include "cli/command.h"

extern const struct command add_map_channel_command, export_maps_command, show_maps_command,
	watch_command;
