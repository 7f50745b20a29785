/* What an app sends of an event for a trigger's captures, and how that is read back. */
#pragma once

#include "filter/path.h"
#include "model/notification.h"

/* For one class. Each field or context member that some capture needs is sent once, whole. */
struct capture_layout {
	const struct sillage_class *class;
	size_t capture_count, part_count;
	struct capture *captures;
	struct field_location *parts; /* in the order in which they are sent */
	struct buffer code;	      /* a struct plan_captures */
};

/* `paths` holds struct field_path. Release the layout even after a failure. */
int capture_layout_init(struct capture_layout *layout, const struct list *paths,
			const struct sillage_class *class, uint32_t loss_slot, struct error *err);
void capture_layout_release(struct capture_layout *layout);

/*
 * Appends a struct captured_value for each capture. `sent` may hold any bytes, but must not
 * change: what cannot be made out in it is unavailable.
 */
int captures_read(const struct capture_layout *layout, struct bytes sent, struct list *values,
		  struct error *err);
