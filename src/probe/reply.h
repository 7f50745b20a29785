/* What one daemon told this process to do, checked and with its files mapped. */
#pragma once

#include "druntime/fire.h"
#include "probe/mapping.h"
#include "ring/writer.h"

struct reply {
	size_t size;
	uint32_t users;
	/* What it was asked for. */
	uint64_t generation, token;
	uint32_t class_count;

	struct plan_header header;
	struct mapping **mappings;
	struct ring_writer *writers; /* one for each channel */
	struct plan_channel *channels;
	struct plan_map *maps;
	struct plan_target *targets;
};

/* Room for what the header announces; the body is to be read into `channels`. */
struct reply *reply_create(const struct plan_header *header);
/* Once the body and mappings are in: checks them and makes the writers. */
bool reply_complete(struct reply *reply);
enum mapping_kind reply_file_kind(const struct reply *reply, uint32_t file);
/* Of a complete reply with a PLAN_RUN. */
struct d_mapping reply_script_mapping(const struct reply *reply);
/* Whether it has a buffer that ends with the process that asked. */
bool reply_is_private(const struct reply *reply);
struct mapping *reply_find_mapping(const struct reply *reply, const struct plan_file *file);

/* These take NULL too. */
struct reply *reply_share(struct reply *reply);
void reply_drop(struct reply *reply);
