/* The headers of packet.h and ring/record.h, described once for both formats of metadata. */
#pragma once

#include "event/class.h"

struct header_field {
	struct sillage_field field;
	const char *role; /* in CTF 2; CTF 1.8 goes by the name */
	bool is_time;
};

#define HEADER_FORM_COUNT 3

/* Each list of fields ends in a NULL name. */
extern const struct header_field packet_header_fields[], packet_context_fields[];
/* For a stream that all CPUs share. */
extern const struct header_field shared_packet_context_fields[];
/* The first byte of an event header, an enumeration, and what follows it for each entry. */
extern const struct header_field event_header_selector;
extern const struct header_field *const event_header_forms[HEADER_FORM_COUNT];
