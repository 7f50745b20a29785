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

#include <stdarg.h>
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
struct sillage_object;

/*
 * The test that a tracepoint makes. `board` points to a word that changes whenever any tracing
 * configuration does; the two stamps hold its value when the site was last found off, or on.
 * Until the site is bound, `board` points to a stamp, so it is off. On x86-64 that word has 48
 * bits, and the rest of `idle_at` is the semaphore of the site's USDT notes.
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
	const char *signature; /* NULL suits any event: the site is tested, and never fired */
	const struct sillage_object *home;
	const void *provider;	   /* never read: it makes the linker keep the provider */
	struct sillage_site *next; /* the library's */
};

struct sillage_event {
	struct sillage_class description;
	const struct sillage_binding *binding; /* set by the library */
	struct sillage_site *site; /* a site that belongs to this event alone, or NULL */
	void (*probe)(void);	   /* for sites defined apart: takes their arguments */
	const char *signature;
	const struct sillage_object *home; /* these two are the library's */
	struct sillage_event *next;
};

struct sillage_provider {
	uint32_t abi;
	struct sillage_event *const *events, *const *events_end; /* NULL entries are skipped */
	void *library[4];					 /* zero at first */
	const struct sillage_object *home;
};

/*
 * A program or shared object, and its sites that are defined apart from their events. It may be
 * loaded before the library is, so it has an ELF note of type SILLAGE_ABI that leads here: the
 * note's content is a 32-bit offset from itself.
 */
struct sillage_object {
	struct sillage_site *const *sites, *const *sites_end; /* NULL entries are skipped */
	void (*remove_sites)(struct sillage_object *object);  /* set by the library */
	uint32_t is_live; /* from its constructor to its destructor */
};

#define SILLAGE_NOTE_NAME "Sillage"
#define SILLAGE_SONAME "libsillage.so.0"

#if __has_attribute(noplt)
#define SILLAGE_API __attribute__((visibility("default"), noplt))
#else
#define SILLAGE_API __attribute__((visibility("default")))
#endif

/* For constructors and destructors. Calls nest: the last to unregister withdraws the provider. */
SILLAGE_API void sillage_register(struct sillage_provider *provider);
SILLAGE_API void sillage_unregister(struct sillage_provider *provider);
/* Binds the sites of a live object, now and as providers come and go. */
SILLAGE_API void sillage_add_sites(struct sillage_object *object);

/*
 * Fires an event. `image` holds the fields in order with no padding: a scalar as its value,
 * any other shape as a pointer to its data, which may be NULL. The library may read up to 15
 * bytes past the image, so keep it on the stack. `caller` is the address of the tracepoint, or
 * NULL when it is that of this call.
 */
SILLAGE_API void sillage_fire(const struct sillage_binding *binding, const void *image,
			      const void *caller);

/* For <lttng/tracef.h>, which has one site, and <lttng/tracelog.h>, which has one a level. */
SILLAGE_API void sillage_tracef_bind(struct sillage_site *site);
SILLAGE_API void sillage_tracelog_bind(struct sillage_site *sites);
SILLAGE_API __attribute__((format(printf, 1, 2))) void sillage_tracef(const char *format, ...);
SILLAGE_API __attribute__((format(printf, 1, 0))) void sillage_vtracef(const char *format,
								       va_list arguments);
SILLAGE_API __attribute__((format(printf, 5, 6))) void sillage_tracelog(unsigned level,
									const char *file, int line,
									const char *function,
									const char *format, ...);
SILLAGE_API __attribute__((format(printf, 5, 0))) void
sillage_vtracelog(unsigned level, const char *file, int line, const char *function,
		  const char *format, va_list arguments);

/* Whether a site that is not idle at `now`, its board's value, is on. */
static inline __attribute__((always_inline, no_instrument_function, unused)) int
sillage_site_active(struct sillage_site *site, uint64_t now)
{
	return __builtin_expect(now == __atomic_load_n(&site->active_at, __ATOMIC_ACQUIRE), 1) ||
	       site->refresh(site);
}

static inline __attribute__((always_inline, no_instrument_function, unused)) int
sillage_site_enabled(struct sillage_site *site)
{
	uint64_t now =
		__atomic_load_n(__atomic_load_n(&site->board, __ATOMIC_ACQUIRE), __ATOMIC_RELAXED);

	if (__builtin_expect(now == __atomic_load_n(&site->idle_at, __ATOMIC_RELAXED), 1))
		return 0;
	return sillage_site_active(site, now);
}

#ifdef __cplusplus
}
#endif

#endif
