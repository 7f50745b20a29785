/* Every class that apps have sent, decoded once. Equal classes have one address. */
#pragma once

#include "base/list.h"
#include "base/table.h"
#include "broker/account.h"
#include "event/class.h"

struct classes {
	struct table by_encoding;
	struct list all; /* of struct sillage_class, oldest first */
};

/*
 * Fills `found` with the `count` classes of an app; they last as long as `classes`. One that is
 * invalid is left NULL, and is explained on standard error the first time. A class is
 * charged to the account that brings it first.
 */
int classes_intern(struct classes *classes, struct account *account, struct bytes encoded,
		   uint32_t count, const struct sillage_class **found, struct error *err);
void classes_release(struct classes *classes);
