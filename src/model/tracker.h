/* Which processes a session takes events from: those that every one of its trackers admits. */
#pragma once

#include "model/domain.h"
#include "model/schema.h"

enum tracked_attribute {
	TRACKED_VPID,
	TRACKED_VUID,
	TRACKED_VGID,
	/* Only the kernel domain has these: they are as the initial namespaces see them. */
	TRACKED_PID,
	TRACKED_UID,
	TRACKED_GID,
	TRACKED_ATTRIBUTE_COUNT
};

#define TRACKED_USER_SPACE_COUNT TRACKED_PID

#define TRACKER_MAX_VALUES 16384

struct tracked_value {
	uint32_t id;
	char *name; /* of the user or group, if it was given by name; else NULL */
};

/* A session has one only for an attribute that it restricts. */
struct process_tracker {
	enum tracked_attribute attribute;
	struct list values; /* of struct tracked_value */
};

extern const struct schema tracked_value_schema, process_tracker_schema;
/* As the options spell them, up to NULL. */
extern const char *const tracked_attribute_names[];

/* NULL if the attribute is not restricted. */
struct process_tracker *trackers_find(const struct list *trackers,
				      enum tracked_attribute attribute);
/* The same, but an attribute that is not restricted gets a tracker with no value. */
struct process_tracker *trackers_provide(struct list *trackers, enum tracked_attribute attribute,
					 struct error *err);
/* NULL if the tracker lacks the id. */
struct tracked_value *tracker_find_value(const struct process_tracker *tracker, uint32_t id);
/* `ids` has one for each attribute of user space. */
bool trackers_admit(const struct list *trackers, const uint32_t *ids);
int trackers_validate(const struct list *trackers, enum trace_domain domain, struct error *err);
