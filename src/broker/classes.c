#include "broker/classes.h"

#include <stdlib.h>

#include "event/encoding.h"

/* What decoding, the tables and the allocator add to a class, roughly. */
#define CLASS_OVERHEAD 256

static struct sillage_class invalid;

static struct sillage_class *decode(struct classes *classes, struct account *account,
				    struct bytes encoded, struct error *err)
{
	struct sillage_class *class = class_decode(encoded, err);

	if (!class && err->code != ENOMEM) {
		account_warn(account, "an event cannot be traced: %s", err->message);
		return &invalid;
	}
	if (class && list_append(&classes->all, class, err)) {
		free(class);
		return NULL;
	}
	return class;
}

static const struct sillage_class *intern(struct classes *classes, struct account *account,
					  struct bytes encoded, struct error *err)
{
	struct sillage_class *class = table_find(&classes->by_encoding, encoded);

	if (class)
		return class;
	if (encoded.size + CLASS_OVERHEAD > account->classes_room) {
		error_set(err, E2BIG,
			  "the apps of user %u have described too many different events",
			  account->uid);
		return NULL;
	}
	class = decode(classes, account, encoded, err);
	if (!class || table_add(&classes->by_encoding, encoded, class, err))
		return NULL;
	account->classes_room -= encoded.size + CLASS_OVERHEAD;
	return class;
}

int classes_intern(struct classes *classes, struct account *account, struct bytes encoded,
		   uint32_t count, const struct sillage_class **found, struct error *err)
{
	for (uint32_t i = 0; i < count; i++) {
		struct bytes one;

		if (class_split(&encoded, &one, err) ||
		    !(found[i] = intern(classes, account, one, err)))
			return -1;
		if (found[i] == &invalid)
			found[i] = NULL;
	}
	return encoded.size ? error_set(err, EINVAL, "bytes follow the last event class") : 0;
}

void classes_release(struct classes *classes)
{
	table_release(&classes->by_encoding, NULL);
	list_release(&classes->all, free);
}
