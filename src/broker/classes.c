#include "broker/classes.h"

#include <stdio.h>
#include <stdlib.h>

#include "event/encoding.h"

static struct sillage_class invalid;

static struct sillage_class *decode(struct classes *classes, struct bytes encoded,
				    struct error *err)
{
	struct sillage_class *class = class_decode(encoded, err);

	if (!class && err->code != ENOMEM) {
		fprintf(stderr, "Warning: an event cannot be traced: %s\n", err->message);
		return &invalid;
	}
	if (class && list_append(&classes->all, class, err)) {
		free(class);
		return NULL;
	}
	return class;
}

static const struct sillage_class *intern(struct classes *classes, struct bytes encoded,
					  struct error *err)
{
	struct sillage_class *class = table_find(&classes->by_encoding, encoded);

	if (class)
		return class;
	if (classes->size + encoded.size > CLASSES_MAX_SIZE) {
		error_set(err, E2BIG, "apps have described too many different events");
		return NULL;
	}
	class = decode(classes, encoded, err);
	if (!class || table_add(&classes->by_encoding, encoded, class, err))
		return NULL;
	classes->size += encoded.size;
	return class;
}

int classes_intern(struct classes *classes, struct bytes encoded, uint32_t count,
		   const struct sillage_class **found, struct error *err)
{
	for (uint32_t i = 0; i < count; i++) {
		struct bytes one;

		if (class_split(&encoded, &one, err) || !(found[i] = intern(classes, one, err)))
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
