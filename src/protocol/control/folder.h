#pragma once

#include <stdbool.h>

#include "base/error.h"
#include "protocol/instance.h"

/* Opens the caller's own folder of the instance, where the control socket is, and gives its path.
 */
int control_folder_open(char path[INSTANCE_PATH_MAX], bool creates, struct error *err);
