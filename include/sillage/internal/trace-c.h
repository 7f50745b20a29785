/* <sillage/trace.h> in C: an event is a few static variables in its function. Not for programs. */
#pragma GCC system_header

#include <sillage/internal/events.h>
#include <sillage/internal/fields.h>

/* An inline function has an event in each file that emits it, which is what clang warns of. */
/* clang-format off */
#ifdef __clang__
#define SILLAGE_STATIC \
	_Pragma("clang diagnostic push") \
	_Pragma("clang diagnostic ignored \"-Wstatic-local-in-inline\"") \
	static _Pragma("clang diagnostic pop")
#else
#define SILLAGE_STATIC static
#endif
/* clang-format on */

/* One expression fires, so that the temporaries that fields point into outlive the call. */
#define SILLAGE_TRACE(level, provider, event, ...)                                               \
	do {                                                                                     \
		SILLAGE_CHECK_EVENT(level, provider ":" event);                                  \
		SILLAGE_EACH(SILLAGE_INFER, __VA_ARGS__)                                         \
		__extension__ struct __attribute__((packed)) sillage_image {                     \
			SILLAGE_EACH(SILLAGE_MEMBER, __VA_ARGS__)                                \
		};                                                                               \
		static const struct sillage_field sillage_fields[] = { SILLAGE_EACH(             \
			SILLAGE_DESCRIBE, __VA_ARGS__) SILLAGE_LAST_FIELD };                     \
		SILLAGE_STATIC struct sillage_event sillage_own_event = {                        \
			.description = { provider ":" event, sillage_fields, level, NULL },      \
		};                                                                               \
		SILLAGE_STATIC struct sillage_event *sillage_entry SILLAGE_LISTED(               \
			sillage_events) = &sillage_own_event;                                    \
                                                                                                 \
		if (SILLAGE_ENABLED(provider ":" event)) {                                       \
			const void *sillage_values;                                              \
                                                                                                 \
			sillage_values = SILLAGE_TEMPORARY(                                      \
				sillage_image, SILLAGE_EACH(SILLAGE_VALUE, __VA_ARGS__)),        \
			__extension__({                                                          \
				SILLAGE_IMAGE_NOTE(                                              \
					provider, event,                                         \
					sillage_values SILLAGE_EACH(SILLAGE_SIZE, __VA_ARGS__)); \
				sillage_fire_event(&sillage_own_event, sillage_values);          \
			});                                                                      \
		}                                                                                \
	} while (0)

#if !SILLAGE_HAS_NOTES
#define SILLAGE_ENABLED(name)                                                           \
	__extension__({                                                                 \
		SILLAGE_STATIC struct sillage_site sillage_named_site =                 \
			SILLAGE_IDLE_SITE(sillage_named_site, name, NULL, NULL);        \
		SILLAGE_STATIC struct sillage_site *sillage_named_entry SILLAGE_LISTED( \
			sillage_sites) = &sillage_named_site;                           \
                                                                                        \
		sillage_site_enabled(&sillage_named_site);                              \
	})
#endif

#define SILLAGE_IS_INTEGRAL(type) \
	(SILLAGE_CLASS_OF(type) <= SILLAGE_CLASS_POINTER && sizeof(type) <= 8)
#define SILLAGE_IS_STRING(type, flags) \
	(!(flags) && _Generic((type)0, char * : 1, const char * : 1, default : 0))

/*
 * Names the type that is given, and the one that is stored: a double for any real but a float, and
 * an int in place of what is refused, to keep the errors few. The comma turns an array into a
 * pointer, and lets a bit-field through.
 */
#define SILLAGE_NAME_TYPES(name, value)                                            \
	typedef __typeof__((void)0, value) sillage_given_##name;                   \
	typedef __typeof__(__builtin_choose_expr(                                  \
		SILLAGE_IS_REAL(sillage_given_##name),                             \
		_Generic(*(sillage_given_##name *)0, float : 0.0F, default : 0.0), \
		__builtin_choose_expr(SILLAGE_IS_INTEGRAL(sillage_given_##name),   \
				      *(sillage_given_##name *)0, 0))) sillage_stored_##name;

#define SILLAGE_INFER_SCALAR(name, flags, value)                           \
	SILLAGE_NAME_TYPES(name, value)                                    \
	_Static_assert(SILLAGE_IS_INTEGRAL(sillage_given_##name) ||        \
			       SILLAGE_IS_REAL(sillage_given_##name),      \
		       "field " #name " must be " SILLAGE_SUPPORTED);      \
	_Static_assert(!(flags) || !SILLAGE_IS_REAL(sillage_given_##name), \
		       "sillage_hex() takes an integer or a pointer");
#define SILLAGE_INFER_SEQUENCE(name, kind, media_type, data, count)                            \
	SILLAGE_NAME_TYPES(name, SILLAGE_ELEMENT_##kind(data))                                 \
	_Static_assert(                                                                        \
		__builtin_types_compatible_p(sillage_given_##name, sillage_stored_##name) &&   \
			sizeof(SILLAGE_ELEMENT_##kind(data)) == sizeof(sillage_stored_##name), \
		"sillage_array() takes integers, floats or pointers");

#define SILLAGE_ELEMENT_array(data) *data
#define SILLAGE_ELEMENT_text(data) (char)0
#define SILLAGE_ELEMENT_blob(data) (char)0
#define SILLAGE_ELEMENT_TYPE_array(type) SILLAGE_TYPE_OF(type)
#define SILLAGE_ELEMENT_TYPE_text(type) SILLAGE_TYPE_TEXT
#define SILLAGE_ELEMENT_TYPE_blob(type) SILLAGE_TYPE_BLOB

#define SILLAGE_MEMBER_SCALAR(name, flags, value) sillage_stored_##name field_##name;
#define SILLAGE_MEMBER_SEQUENCE(name, kind, media_type, data, count) \
	uint32_t field__##name##_length;                             \
	const void *field_##name;

#define SILLAGE_SIZE_SCALAR(name, flags, value) \
	, SILLAGE_NOTE_SIZE(SILLAGE_TYPE_OF(sillage_stored_##name), sizeof(sillage_stored_##name))
#define SILLAGE_SIZE_SEQUENCE(...) , 4, 8

#define SILLAGE_VALUE_SCALAR(name, flags, value) value,
#define SILLAGE_VALUE_SEQUENCE(name, kind, media_type, data, count) \
	sillage_count((uint64_t)count), data,

/* clang-format off */
#define SILLAGE_DESCRIBE_SCALAR(name, flags, value) \
	SILLAGE_PLAIN_FIELD(#name, sillage_stored_##name, SILLAGE_IS_STRING(sillage_stored_##name, flags), flags)
#define SILLAGE_PLAIN_FIELD(name, type, is_string, flags) \
	{ name, is_string ? SILLAGE_SHAPE_STRING : SILLAGE_SHAPE_SCALAR, \
	  is_string ? SILLAGE_TYPE_TEXT : SILLAGE_TYPE_OF(type), is_string ? 1 : sizeof(type), \
	  !is_string && SILLAGE_IS_POINTER(type) ? SILLAGE_FIELD_HEX : flags, 0, NULL, NULL },
#define SILLAGE_DESCRIBE_SEQUENCE(name, kind, media_type, data, count) \
	SILLAGE_PLAIN_FIELD("_" #name "_length", uint32_t, 0, 0) \
	{ #name, SILLAGE_SHAPE_SEQUENCE, SILLAGE_ELEMENT_TYPE_##kind(sillage_stored_##name), \
	  sizeof(sillage_stored_##name), \
	  SILLAGE_IS_POINTER(sillage_stored_##name) ? SILLAGE_FIELD_HEX : 0, 0, media_type, NULL },
/* clang-format on */
