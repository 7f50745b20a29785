/* The channels of a recording: one for each domain that has rules, and one for loaded objects. */
#pragma once

#include "cli/command.h"
#include "cli/run/recorder.h"

/* `rules` has a list of struct event_rule for each domain; those are taken over. */
int channels_configure(const struct arguments *arguments, struct recorder *recorder,
		       struct list rules[2], struct error *err);
