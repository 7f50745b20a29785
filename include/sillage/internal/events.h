/* Registers all of an object's sillage_trace() events as one provider. Not for programs. */
#ifndef SILLAGE_INTERNAL_EVENTS_H
#define SILLAGE_INTERNAL_EVENTS_H

#pragma GCC system_header

#include <sillage/internal/notes.h>
#include <sillage/internal/sites.h>

/* A count that does not fit, or a negative one, makes an event that is counted as too large. */
SILLAGE_INLINE uint32_t sillage_count(uint64_t count)
{
	return count > UINT32_MAX ? UINT32_MAX : (uint32_t)count;
}

/* A USDT tool can turn on the site of an event that the library has not taken. */
SILLAGE_INLINE void sillage_fire_event(const struct sillage_event *event, const void *image)
{
	if (__builtin_expect(event->binding != NULL, 1))
		sillage_fire(event->binding, image, NULL);
	SILLAGE_NO_TAIL_CALL();
}

#define SILLAGE_NOTE_SIZE(type, size) ((type) == SILLAGE_TYPE_SIGNED ? -(int)(size) : (int)(size))

#define SILLAGE_CHECK_EVENT(level, name)                                                        \
	SILLAGE_ASSERT((unsigned)(level) <= SILLAGE_LAST_LEVEL, "a log level is from 0 to 14"); \
	SILLAGE_ASSERT(sizeof(name) <= 256, "an event's name has at most 255 characters")

SILLAGE_LIST(struct sillage_event, sillage_events);

SILLAGE_EXTERN_C struct sillage_provider sillage_this_provider SILLAGE_HIDDEN;
struct sillage_provider sillage_this_provider SILLAGE_ONE_PER_OBJECT = {
	SILLAGE_ABI, __start_sillage_events, __stop_sillage_events, { NULL }, &sillage_this_object,
};

SILLAGE_CONSTRUCTOR sillage_events_open(void)
{
	sillage_register(&sillage_this_provider);
}

SILLAGE_DESTRUCTOR sillage_events_close(void)
{
	sillage_unregister(&sillage_this_provider);
}

#endif
