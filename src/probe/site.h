#pragma once

#include <sillage/abi.h>

/* Makes a site follow an event that is in the catalog. Other threads may be testing the site. */
void site_bind(struct sillage_site *site, const struct sillage_event *event);
/* Turns a site off until it is bound again. */
void site_unbind(struct sillage_site *site);
