/* The symbols and debugging information of one program or shared object, through libdw. */
#pragma once

#include "base/buffer.h"

struct symbol_file;

struct frame {
	const char *function; /* demangled; NULL if unknown */
	const char *file;     /* NULL if unknown */
	int line;
};

/* What is known of an address. It lasts as long as the binary. */
struct location {
	const char *binary; /* its file's name, without the folder */
	bool is_pic;
	uint64_t offset;    /* from its base if it is position-independent, else the address */
	const char *symbol; /* demangled; NULL if there is none */
	uint64_t symbol_offset;
	/* Of code: the functions inlined there, innermost first, then the symbol's. At least 1. */
	size_t frame_count;
	struct frame frames[];
};

enum address_kind {
	ADDRESS_RETURN, /* follows the call that is meant */
	ADDRESS_DATA
};

/* Opens nothing yet. The build id may be empty. NULL without memory. */
struct symbol_file *symbol_file_create(const char *path, struct bytes build_id, bool is_pic);
void symbol_file_free(void *binary);
/*
 * `offset` is as in the result, which is NULL only without memory. The first call fills
 * `problem` if the file is gone or is not the one that ran; addresses then have no names.
 */
const struct location *symbol_file_locate(struct symbol_file *binary, uint64_t offset,
					  enum address_kind kind, struct error *problem);
/*
 * The `offset` of what is `distance` bytes, modulo 2^64, past a mapping of the file's code from
 * `code_offset`. 0 if nothing of the file is loaded there, or the file is gone.
 */
uint64_t symbol_file_place(struct symbol_file *binary, uint64_t code_offset, uint64_t distance,
			   struct error *problem);
