/*
 * What the tracing macros and libsillage agree on. Programs use <sillage/trace.h> or
 * <lttng/tracepoint.h>, never this file; but they are compiled against these layouts, so a
 * change to them needs a new SILLAGE_ABI and the library must go on accepting the old one.
 *
 *   site ──bound to──> event ──describes──> class
 *   "is it on?"        probe function       name, level, fields
 */
#ifndef SILLAGE_ABI_H
#define SILLAGE_ABI_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SILLAGE_ABI 1

enum sillage_shape {
	SILLAGE_SHAPE_SCALAR,
	SILLAGE_SHAPE_STRING,  /* text up to a NUL */
	SILLAGE_SHAPE_ARRAY,   /* `length` elements */
	SILLAGE_SHAPE_SEQUENCE /* as many elements as the unsigned scalar before it says */
};

/* The type of a scalar, or of each element. */
enum sillage_type {
	SILLAGE_TYPE_UNSIGNED,
	SILLAGE_TYPE_SIGNED,
	SILLAGE_TYPE_FLOAT,
	SILLAGE_TYPE_TEXT, /* bytes of UTF-8; the source is not read past a NUL */
	SILLAGE_TYPE_BLOB
};

enum sillage_field_flag {
	SILLAGE_FIELD_HEX = 1,
	SILLAGE_FIELD_BIG_ENDIAN = 2, /* in network order, whatever the processor */
	SILLAGE_FIELD_NO_WRITE = 4    /* filters see it, the trace does not */
};

struct sillage_enum_entry {
	const char *label;
	uint64_t first, last; /* two's complement if the field is signed */
	uint8_t is_automatic; /* one more than the entry before, or 0; first and last are unused */
};

struct sillage_field {
	const char *name;
	uint8_t shape;
	uint8_t type;
	uint8_t size; /* of the scalar or of an element: 1, 2, 4 or 8 bytes */
	uint8_t flags;
	uint32_t length;
	const char *media_type;			  /* of a BLOB, or NULL */
	const struct sillage_enum_entry *entries; /* of an enumeration, to a NULL label; or NULL */
};

struct sillage_class {
	const char *name;		    /* "provider:event" */
	const struct sillage_field *fields; /* up to a NULL name */
	int32_t level;			    /* 0 (emergency) to 14 (debug) */
	const char *model_uri;		    /* or NULL */
};

struct sillage_binding; /* the library's own state for a class; it is never freed */
struct sillage_event;

/*
 * The test that a tracepoint makes. `board` points to a word that changes whenever any tracing
 * configuration does; the two stamps hold its value when the site was last found off, or on.
 * Until the site is bound, `board` points to `idle_at`, so it is off.
 */
struct sillage_site {
	const uint64_t *board;
	uint64_t idle_at;
	uint64_t active_at;
	int (*refresh)(struct sillage_site *site);
	void (*probe)(void);
	const struct sillage_binding *binding;
	const struct sillage_event *event;
	const char *name; /* these two find the event of a site that is defined apart from it */
	const char *signature;
};

struct sillage_event {
	struct sillage_class description;
	const struct sillage_binding *binding; /* set by the library */
	struct sillage_site *site; /* a site that belongs to this event alone, or NULL */
	void (*probe)(void);	   /* for sites defined apart: takes their arguments */
	const char *signature;
};

struct sillage_provider {
	uint32_t abi;
	struct sillage_event *const *events, *const *events_end; /* NULL entries are skipped */
	void *library[4];					 /* zero at first */
};

#define SILLAGE_API __attribute__((visibility("default")))

/* For constructors and destructors. Calls nest: the last to unregister withdraws the provider. */
SILLAGE_API void sillage_register(struct sillage_provider *provider);
SILLAGE_API void sillage_unregister(struct sillage_provider *provider);

/*
 * Fires an event. `image` holds the fields in order with no padding: a scalar as its value,
 * any other shape as a pointer to its data, which may be NULL. The library may read up to 15
 * bytes past the image, so keep it on the stack. `caller` is the address of the tracepoint, or
 * NULL when it is that of this call.
 */
SILLAGE_API void sillage_fire(const struct sillage_binding *binding, const void *image,
			      const void *caller);

static inline __attribute__((always_inline, no_instrument_function, unused)) int
sillage_site_enabled(struct sillage_site *site)
{
	uint64_t now =
		__atomic_load_n(__atomic_load_n(&site->board, __ATOMIC_ACQUIRE), __ATOMIC_RELAXED);

	if (__builtin_expect(now == __atomic_load_n(&site->idle_at, __ATOMIC_RELAXED), 1))
		return 0;
	return __builtin_expect(now == __atomic_load_n(&site->active_at, __ATOMIC_ACQUIRE), 1) ||
	       site->refresh(site);
}

#ifdef __cplusplus
}
#endif

#endif
