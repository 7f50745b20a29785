/*
 * The properties of CTF 2's JSON objects. A function returns 0 or -1, and leaves `*out`, which
 * holds the default, alone when a property that is not `required` is absent.
 */
#pragma once

#include <json.h>

#include "ctf/read/build.h"

enum presence {
	OPTIONAL,
	REQUIRED
};

int property_get(struct ctf_builder *builder, json_object *object, const char *name, json_type type,
		 enum presence presence, json_object **out);
/* The text lasts as long as the object. */
int property_text(struct ctf_builder *builder, json_object *object, const char *name,
		  enum presence presence, const char **out);
int property_unsigned(struct ctf_builder *builder, json_object *object, const char *name,
		      enum presence presence, uint64_t *out);
/* Gives the place of the text among `choices`, which end in NULL. */
int property_choice(struct ctf_builder *builder, json_object *object, const char *name,
		    enum presence presence, const char *const *choices, int *out);
/* The place of `text`, which is a value of the property `name`, among `choices`; or -1. */
int property_find_choice(struct ctf_builder *builder, const char *name, const char *text,
			 const char *const *choices);
int property_ranges(struct ctf_builder *builder, json_object *object, const char *name,
		    enum presence presence, struct ctf_ranges *out);
