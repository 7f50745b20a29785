/* The index that LTTng and Sillage keep of a stream file, as index/NAME.idx beside it. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

/* The last packet that is listed; all zeros if there is none yet. */
struct index_tail {
	uint64_t offset, size;
};

/* False if the file has no index. */
bool index_read_tail(const char *stream_path, struct index_tail *tail);
