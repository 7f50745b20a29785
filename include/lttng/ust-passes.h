/*
 * What the macros of a provider's header stand for in each pass of <lttng/tracepoint-event.h>.
 * Not for programs.
 *
 *   site ──> probe ──> writer ──> sillage_fire()
 *            one an    one a class: evaluates the fields into a packed image
 *            event
 *
 * A class may be in another file than its instances, so these reach it by two functions alone.
 */
#ifndef SILLAGE_LTTNG_UST_PASSES_H
#define SILLAGE_LTTNG_UST_PASSES_H

#pragma GCC system_header

#include <lttng/ust-fields.h>

#define SILLAGE_UST_OWN(kind) SILLAGE_JOIN(sillage_ust_##kind##_, LTTNG_UST_TRACEPOINT_PROVIDER)

/* Takes the field's type in the image, its value, and the members of its struct sillage_field. */
#define SILLAGE_UST_FIELD(...) SILLAGE_UST_IN_PASS(_FIELD)(__VA_ARGS__)
#define SILLAGE_UST_CHECK(...) SILLAGE_UST_IN_PASS(_CHECK)(__VA_ARGS__)

/* Taking the image's address is no reason to pay for a canary at each event. */
#if __has_attribute(no_stack_protector)
#define SILLAGE_UST_FAST SILLAGE_UNTRACED __attribute__((no_stack_protector))
#else
#define SILLAGE_UST_FAST SILLAGE_UNTRACED
#endif

#define SILLAGE_UST_WRITER_PARAMETERS(...)                                                      \
	SILLAGE_UST_PAIRS(SILLAGE_UST_PARAMETER, int sillage_none SILLAGE_UNUSED, __VA_ARGS__), \
		const struct sillage_event *sillage_fired,                                      \
		const void *sillage_caller SILLAGE_UNUSED
#define SILLAGE_UST_WRITER_ARGUMENTS(...) SILLAGE_UST_PAIRS(SILLAGE_UST_ARGUMENT, 0, __VA_ARGS__)

/*
 * For tools that read the file, and so cannot wait for the constructor: pairs of a class's name
 * and its fields, and of that name and one of its events.
 */
#define SILLAGE_UST_PAIR(variable, list, provider, name, address)                                 \
	static const void *variable[2] SILLAGE_LISTED(list) = { SILLAGE_UST_NAME(provider, name), \
								address }

/* Enumerations, and the layout of each image. */
#define SILLAGE_UST_TYPES_ENUM(provider, name, ...)            \
	static const struct sillage_enum_entry SILLAGE_UST_ID( \
		enum, provider, name)[] SILLAGE_UNUSED = { __VA_ARGS__{ NULL, 0, 0, 0 } };
#define SILLAGE_UST_TYPES_CLASS(provider, name, linkage, arguments, ...)                     \
	__extension__ struct __attribute__((packed)) SILLAGE_UST_ID(image, provider, name) { \
		__VA_ARGS__                                                                  \
	};
#define SILLAGE_UST_TYPES_FIELD(type, ...) __typeof__(type) SILLAGE_JOIN(field_, __COUNTER__);
#define SILLAGE_UST_TYPES_CHECK(...)
#define SILLAGE_UST_TYPES_INSTANCE(...)
#define SILLAGE_UST_TYPES_SET(...)

#define SILLAGE_UST_DESCRIPTIONS_CLASS(provider, name, linkage, arguments, ...)                  \
	linkage const struct sillage_field *SILLAGE_UST_ID(fields, provider, name)(void)         \
		SILLAGE_UNTRACED;                                                                \
	linkage const struct sillage_field *SILLAGE_UST_ID(fields, provider, name)(void)         \
	{                                                                                        \
		static const struct sillage_field sillage_fields[] = {                           \
			__VA_ARGS__ SILLAGE_LAST_FIELD                                           \
		};                                                                               \
		SILLAGE_UST_PAIR(sillage_pair, sillage_classes, provider, name, sillage_fields); \
                                                                                                 \
		return sillage_fields;                                                           \
	}
#define SILLAGE_UST_DESCRIPTIONS_FIELD(type, value, ...) { __VA_ARGS__ },
#define SILLAGE_UST_DESCRIPTIONS_CHECK(...)
#define SILLAGE_UST_DESCRIPTIONS_ENUM(...)
#define SILLAGE_UST_DESCRIPTIONS_INSTANCE(...)
#define SILLAGE_UST_DESCRIPTIONS_SET(...)

/* One expression, so that the temporaries that fields point into outlive the call. */
#define SILLAGE_UST_WRITERS_CLASS(provider, name, linkage, arguments, ...)                     \
	linkage SILLAGE_UST_FAST void SILLAGE_UST_ID(write, provider, name)(                   \
		SILLAGE_UST_WRITER_PARAMETERS arguments);                                      \
	linkage void SILLAGE_UST_ID(write, provider,                                           \
				    name)(SILLAGE_UST_WRITER_PARAMETERS arguments)             \
	{                                                                                      \
		sillage_fire(                                                                  \
			sillage_fired->binding,                                                \
			SILLAGE_TEMPORARY(SILLAGE_UST_ID(image, provider, name), __VA_ARGS__), \
			SILLAGE_UST_CALLER);                                                   \
	}
#define SILLAGE_UST_WRITERS_FIELD(type, value, ...) value,
#define SILLAGE_UST_WRITERS_CHECK(...)
#define SILLAGE_UST_WRITERS_ENUM(...)
#define SILLAGE_UST_WRITERS_INSTANCE(...)
#define SILLAGE_UST_WRITERS_SET(...)

#define SILLAGE_UST_EVENTS_INSTANCE(class_provider, class_name, provider, name, arguments)        \
	SILLAGE_ASSERT(sizeof(SILLAGE_UST_NAME(provider, name)) <= 256,                           \
		       "an event's name has at most 255 characters");                             \
	extern const struct sillage_field *SILLAGE_UST_ID(fields, class_provider,                 \
							  class_name)(void);                      \
	extern void SILLAGE_UST_ID(write, class_provider,                                         \
				   class_name)(SILLAGE_UST_WRITER_PARAMETERS arguments);          \
	static SILLAGE_UST_FAST void SILLAGE_UST_ID(probe, provider,                              \
						    name)(SILLAGE_UST_PARAMETERS arguments);      \
	static struct sillage_event SILLAGE_UST_ID(event, provider, name) = {                     \
		{ SILLAGE_UST_NAME(provider, name), NULL, SILLAGE_DEFAULT_LEVEL, NULL },          \
		NULL,                                                                             \
		NULL,                                                                             \
		(void (*)(void))SILLAGE_UST_ID(probe, provider, name),                            \
		#arguments,                                                                       \
		NULL,                                                                             \
		NULL                                                                              \
	};                                                                                        \
	SILLAGE_UST_PAIR(SILLAGE_UST_ID(pair, provider, name), sillage_instances, class_provider, \
			 class_name, &SILLAGE_UST_ID(event, provider, name));                     \
	static void SILLAGE_UST_ID(probe, provider, name)(SILLAGE_UST_PARAMETERS arguments)       \
	{                                                                                         \
		SILLAGE_UST_ID(write, class_provider, class_name)                                 \
		(SILLAGE_UST_WRITER_ARGUMENTS arguments, &SILLAGE_UST_ID(event, provider, name),  \
		 __builtin_return_address(0));                                                    \
	}
#define SILLAGE_UST_EVENTS_ENUM(...)
#define SILLAGE_UST_EVENTS_CLASS(...)
#define SILLAGE_UST_EVENTS_SET(...)

#define SILLAGE_UST_LIST_INSTANCE(class_provider, class_name, provider, name, arguments) \
	&SILLAGE_UST_ID(event, provider, name),
#define SILLAGE_UST_LIST_ENUM(...)
#define SILLAGE_UST_LIST_CLASS(...)
#define SILLAGE_UST_LIST_SET(...)

/* Statements of the constructor, for what an event's own macro cannot know; and the checks. */
#define SILLAGE_UST_SETUP_INSTANCE(class_provider, class_name, provider, name, arguments) \
	SILLAGE_UST_SETUP_SET(provider, name, fields,                                     \
			      SILLAGE_UST_ID(fields, class_provider, class_name)())
#define SILLAGE_UST_SETUP_SET(provider, name, member, value) \
	SILLAGE_UST_ID(event, provider, name).description.member = (value);
#define SILLAGE_UST_SETUP_ENUM(...)
#define SILLAGE_UST_SETUP_CLASS(provider, name, linkage, arguments, ...) \
	{                                                                \
		__VA_ARGS__                                              \
	}
#define SILLAGE_UST_SETUP_CHECK(condition, message) SILLAGE_ASSERT(condition, message);
#define SILLAGE_UST_SETUP_FIELD(...)

#endif
