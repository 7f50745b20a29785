#pragma once

#include "ctl/markup/markup.h"

/*
 * The root and each record are objects, and lists are arrays, whose items lose their names; in a
 * mixed list, each is an object of one member. End it with markup_finish().
 */
struct markup *json_markup_create(struct error *err);
