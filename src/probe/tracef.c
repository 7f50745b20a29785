/*
 * The events of <lttng/tracef.h> and <lttng/tracelog.h>, under LTTng's names. A program has them
 * only if it includes those headers; they are never withdrawn, since this library is never
 * unloaded.
 */
#include "base/macros.h"
#include "event/class.h"
#include "probe/catalog.h"
#include "probe/site.h"
#include "probe/state.h"

#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

/* Small enough for a signal stack; a longer message gets a mapping. */
#define SHORT_MESSAGE 512

/* The image of a tracelog event. A tracef event is its last two fields. */
struct __attribute__((packed)) image {
	int32_t line;
	const char *file;
	const char *function;
	uint32_t length;
	const char *message;
};

static const struct sillage_field fields[] = {
	{ "line", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, sizeof(int32_t) },
	{ "file", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "func", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "_msg_length", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, sizeof(uint32_t) },
	{ "msg", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_TEXT, 1 },
	{ NULL },
};

#define TRACELOG_EVENT(level, name)                                                             \
	&(struct sillage_event)                                                                 \
	{                                                                                       \
		{                                                                               \
			"lttng_ust_tracelog:LTTNG_UST_TRACEPOINT_LOGLEVEL_" name, fields, level \
		}                                                                               \
	}

static struct sillage_event *const tracelog_events[] CLASS_LIST("sillage_tracelog_events") = {
	TRACELOG_EVENT(0, "EMERG"),
	TRACELOG_EVENT(1, "ALERT"),
	TRACELOG_EVENT(2, "CRIT"),
	TRACELOG_EVENT(3, "ERR"),
	TRACELOG_EVENT(4, "WARNING"),
	TRACELOG_EVENT(5, "NOTICE"),
	TRACELOG_EVENT(6, "INFO"),
	TRACELOG_EVENT(7, "DEBUG_SYSTEM"),
	TRACELOG_EVENT(8, "DEBUG_PROGRAM"),
	TRACELOG_EVENT(9, "DEBUG_PROCESS"),
	TRACELOG_EVENT(10, "DEBUG_MODULE"),
	TRACELOG_EVENT(11, "DEBUG_UNIT"),
	TRACELOG_EVENT(12, "DEBUG_FUNCTION"),
	TRACELOG_EVENT(13, "DEBUG_LINE"),
	TRACELOG_EVENT(14, "DEBUG"),
};

static struct sillage_event *const tracef_events[] CLASS_LIST("sillage_tracef_events") = {
	&(struct sillage_event){ { "lttng_ust_tracef:event", &fields[3], 14 } },
};

#define PROVIDER_OF(events)                                        \
	{                                                          \
		SILLAGE_ABI, events, (events) + ARRAY_SIZE(events) \
	}

static struct sillage_provider tracef_provider = PROVIDER_OF(tracef_events);
static struct sillage_provider tracelog_provider = PROVIDER_OF(tracelog_events);

/* `sites` has one for each event. Every file that includes the header asks again. */
static void bind_sites(struct sillage_provider *provider, struct sillage_site *sites)
{
	if (!sites->event)
		state_note_start(sites);
	sillage_register(provider);
	catalog_lock();
	for (ptrdiff_t i = 0; i < provider->events_end - provider->events; i++)
		if (provider->events[i]->binding && !sites[i].event)
			site_bind(&sites[i], provider->events[i]);
	catalog_unlock();
}

void sillage_tracef_bind(struct sillage_site *site)
{
	bind_sites(&tracef_provider, site);
}

void sillage_tracelog_bind(struct sillage_site *sites)
{
	bind_sites(&tracelog_provider, sites);
}

struct firing {
	const struct sillage_event *event;
	const void *caller;
	struct image image;
};

static void fire(const struct firing *firing, const char *message, size_t length)
{
	size_t skipped = firing->event == tracef_events[0] ? offsetof(struct image, length) : 0;
	struct image image = firing->image;

	image.message = message;
	image.length = length;
	sillage_fire(firing->event->binding, (char *)&image + skipped, firing->caller);
}

/* Returns false if there is no memory for the message. */
static PRINTF_LIKE(3, 0) bool fire_long(const struct firing *firing, size_t length,
					const char *format, va_list arguments)
{
	char *message =
		mmap(NULL, length + 1, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

	if (message == MAP_FAILED)
		return false;
	/* Another thread may have changed a string since it was measured. */
	int written = vsnprintf(message, length + 1, format, arguments);

	fire(firing, message, MIN((size_t)written, length));
	munmap(message, length + 1);
	return true;
}

static PRINTF_LIKE(2, 0) void fire_formatted(const struct firing *firing, const char *format,
					     va_list arguments)
{
	static const char cut[] = " [truncated]";
	char message[SHORT_MESSAGE];
	int saved_errno = errno;
	va_list again;

	va_copy(again, arguments);
	int length = vsnprintf(message, sizeof(message), format, arguments);

	if (length < 0)
		length = snprintf(message, sizeof(message), "[cannot format] %.400s", format);
	errno = saved_errno; /* for %m */
	if ((size_t)length < sizeof(message)) {
		fire(firing, message, length);
	} else if (!fire_long(firing, length, format, again)) {
		memcpy(message + sizeof(message) - sizeof(cut), cut, sizeof(cut));
		fire(firing, message, sizeof(message) - 1);
	}
	va_end(again);
	errno = saved_errno;
}

void sillage_vtracef(const char *format, va_list arguments)
{
	struct firing firing = { tracef_events[0], __builtin_return_address(0) };

	fire_formatted(&firing, format, arguments);
}

void sillage_tracef(const char *format, ...)
{
	struct firing firing = { tracef_events[0], __builtin_return_address(0) };
	va_list arguments;

	va_start(arguments, format);
	fire_formatted(&firing, format, arguments);
	va_end(arguments);
}

void sillage_vtracelog(unsigned level, const char *file, int line, const char *function,
		       const char *format, va_list arguments)
{
	struct firing firing = { tracelog_events[level],
				 __builtin_return_address(0),
				 { line, file, function } };

	fire_formatted(&firing, format, arguments);
}

void sillage_tracelog(unsigned level, const char *file, int line, const char *function,
		      const char *format, ...)
{
	struct firing firing = { tracelog_events[level],
				 __builtin_return_address(0),
				 { line, file, function } };
	va_list arguments;

	va_start(arguments, format);
	fire_formatted(&firing, format, arguments);
	va_end(arguments);
}
