#include "cli/groups.h"
#include "cli/map/commands.h"

static const struct command *const commands[] = {
	&add_map_channel_command, &show_maps_command, &watch_command, &export_maps_command, NULL,
};

const struct command_group map_commands = { "Count events", commands };
