/*
 * A position in one packet of a file. Failures say what is wrong without naming the file, with
 * ENODATA when it ends too early and ESRCH when the metadata lacks a class.
 */
#pragma once

#include "ctf/read/code.h"
#include "ctf/read/decoder.h"
#include "ctf/read/reader.h"
#include "ctf/read/window.h"

/* Enough for the head of nearly any packet. */
#define BRIEF_READ_SIZE 1024

/* What a packet's narrow counters are extended from. */
struct counters {
	uint64_t clock, discarded, sequence;
};

struct packet {
	const struct ctf_file *file;
	uint64_t offset, size; /* in bytes */
	uint64_t content_bits;
	struct ctf_stream_class *class;
	unsigned roles; /* which of the following it states */
	uint64_t stream_id;
	uint64_t begin, end;
	uint64_t discarded, sequence;
};

struct cursor {
	struct ctf_decoder decoder;
	const struct ctf_stream_code *code;
	/* The record whose header was read last. */
	struct ctf_event_code *event;
	uint64_t record_start;
	uint64_t clock_before;

	struct packet packet;
	struct ctf_metadata *metadata;
	struct window window;
	size_t read_size;
	uint64_t *key_memory;
	size_t key_count;
	/* The packet's header and context, which outlast the window. */
	struct buffer head;
	struct ctf_store head_store;
	bool head_decoded;
};

/* Reads the header and context of a packet, and stands before its first record. */
int cursor_open(struct cursor *cursor, struct ctf_metadata *metadata, const struct ctf_file *file,
		uint64_t offset, struct counters counters, struct error *err);
/* Opens the same packet with newer metadata, and stands before the same record. */
int cursor_reopen(struct cursor *cursor, struct ctf_metadata *metadata, struct counters counters,
		  struct error *err);
/* Gives back its memory; it can be opened again. */
void cursor_release(struct cursor *cursor);
/* Fails, saying that the file ends at byte `end` of it. */
int cursor_refuse_cut(const struct packet *packet, uint64_t end, struct error *err);

/* Returns 1 after reading the header of the next record, 0 at the end of the packet, or -1. */
int cursor_read_header(struct cursor *cursor, struct error *err);
/* One of these two follows each header. */
int cursor_step_over(struct cursor *cursor, struct error *err);
int cursor_decode(struct cursor *cursor, struct ctf_store *store, bool with_header,
		  struct ctf_event *event, struct error *err);

static inline uint64_t cursor_clock(const struct cursor *cursor)
{
	return decoder_role(&cursor->decoder, CTF_ROLE_TIME);
}

/* In bytes, once the record has been stepped over or decoded. */
static inline uint64_t cursor_record_size(const struct cursor *cursor)
{
	return (cursor->decoder.position - cursor->record_start + 7) / 8;
}
