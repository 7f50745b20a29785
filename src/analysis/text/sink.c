#include "analysis/text/sink.h"

#include "base/file.h"

char *sink_flush(struct sink *sink, char *at)
{
	if (!sink->error &&
	    fd_write_all(sink->descriptor, (struct bytes){ sink->data, at - sink->data }))
		sink->error = errno;
	sink->flush_count++;
	return sink->data;
}

char *sink_write(struct sink *sink, char *at, const char *text, size_t size)
{
	size_t room;

	while (size > (room = sink->data + sizeof(sink->data) - at)) {
		at = sink_flush(sink, mempcpy(at, text, room));
		text += room;
		size -= room;
	}
	return mempcpy(at, text, size);
}
