/*
 * Names for the addresses in a trace, after its processes are gone. The state dump says which
 * file each process had at each address and time, and the files on this machine say the rest.
 */
#pragma once

#include "ctf/read/reader.h"
#include "symbols/symbol_file.h"

struct symbols;

/* `on_problem` hears once of each file that is needed and cannot be used. */
struct symbols *symbols_create(void (*on_problem)(void *context, const struct error *problem),
			       void *context, struct error *err);
void symbols_free(struct symbols *symbols);

/* Whether any of these struct ctf_event_class tells where an object is. */
bool symbols_are_in(const struct list *classes);
/*
 * Goes through the state dumps of the traces, with a reader of its own; the source's callbacks are
 * not used. When following, call it again to read what is new.
 */
int symbols_read(struct symbols *symbols, const struct ctf_source *source, struct error *err);

/* Whether no object of any process has been read of. */
bool symbols_are_empty(const struct symbols *symbols);

/* How the events of one class name their process. */
struct process_source {
	struct ctf_place pid;
	uint64_t base; /* the host, and the process if the trace has only one */
	bool is_known;
};

int symbols_find_source(struct symbols *symbols, const struct ctf_event *event,
			struct process_source *source, struct error *err);

/* A number for the host and the process id; the low 32 bits are the id. */
static inline uint64_t process_of(const struct process_source *source,
				  const struct ctf_event *event)
{
	return source->base |
	       (source->pid.type ? (uint32_t)ctf_event_field(event, source->pid)->u : 0);
}

/* NULL if no object is known to have been there. */
const struct location *symbols_locate(struct symbols *symbols, uint64_t process, int64_t time,
				      uint64_t address, enum address_kind kind);

/* Appends "program+0x1a2b" or, for one at a fixed address, "program@0x401a2b". */
void location_append_binary(struct buffer *out, const struct location *location);
/* Appends "name" or "name+0x28", and returns true, if the address is in a variable. */
bool symbols_append_variable(struct symbols *symbols, struct buffer *out, uint64_t process,
			     int64_t time, uint64_t address);
