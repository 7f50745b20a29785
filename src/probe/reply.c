#include "probe/reply.h"

#include "probe/process.h"

struct reply *reply_create(const struct plan_header *header)
{
	size_t size = sizeof(struct reply) + header->file_count * sizeof(struct mapping *) +
		      header->channel_count * sizeof(struct ring_writer) + plan_body_size(header);
	struct reply *reply = raw_allocate(size);

	if (!reply)
		return NULL;
	reply->size = size;
	reply->users = 1;
	reply->header = *header;
	reply->mappings = (struct mapping **)(reply + 1);
	reply->writers = (struct ring_writer *)(reply->mappings + header->file_count);
	reply->channels = (struct plan_channel *)(reply->writers + header->channel_count);
	reply->maps = (struct plan_map *)(reply->channels + header->channel_count);
	reply->targets = (struct plan_target *)(reply->maps + header->map_count);
	return reply;
}

/* The address of one of the reply's files, if it holds `size` bytes. */
static void *file_address(const struct reply *reply, uint32_t file, size_t size)
{
	if (file >= reply->header.file_count || reply->mappings[file]->file.size < size)
		return NULL;
	return reply->mappings[file]->address;
}

static bool make_writer(const struct reply *reply, const struct plan_channel *channel,
			struct ring_writer *writer)
{
	static const struct clock_factors no_factors;
	void *rings =
		file_address(reply, channel->rings_file, geometry_file_size(&channel->geometry));
	struct ring_hub *hub = file_address(reply, channel->hub_file, sizeof(*hub));
	bool waits = process.allows_blocking || channel->flags & PLAN_CHANNEL_ALWAYS_WAITS;
	const struct clock_factors *clock;

	if (!rings || !hub)
		return false;
	clock = file_address(reply, channel->hub_file, HUB_FILE_SIZE) ? hub_guarded_clock(hub)
								      : &hub->clock;
	*writer = (struct ring_writer){
		.set = ring_set_at(rings, &channel->geometry),
		.clock = channel->flags & PLAN_CHANNEL_SCALES_TICKS ? clock : &no_factors,
		.hub = hub,
		.patience_ns = waits ? channel->patience_ns : 0,
		.app = reply->header.app,
		.wakes_consumer = channel->flags & PLAN_CHANNEL_WAKES_CONSUMER,
	};
	return true;
}

static bool can_notify(const struct reply *reply, const struct plan_target *target)
{
	const char *code = file_address(reply, reply->header.code_file,
					target->captures + sizeof(struct plan_captures));
	const struct plan_captures *captures;

	if (!code || !target->captures)
		return false;
	captures = (const void *)(code + target->captures);
	return file_address(reply, reply->channels[target->destination].losses_file,
			    (captures->loss_slot + 1ULL) * sizeof(uint64_t));
}

enum mapping_kind reply_file_kind(const struct reply *reply, uint32_t file)
{
	if (file == reply->header.code_file ||
	    (reply->header.version == PLAN_SCRIPT_VERSION && file == SCRIPT_CODE))
		return MAPPING_CODE;
	for (uint32_t i = 0; i < reply->header.channel_count; i++)
		if (file == reply->channels[i].hub_file)
			return MAPPING_HUB;
	return MAPPING_DATA;
}

struct d_mapping reply_script_mapping(const struct reply *reply)
{
	const struct mapping *code = reply->mappings[SCRIPT_CODE];

	return (struct d_mapping){ reply->mappings[SCRIPT_STATE]->address, code->address,
				   code->is_executable, process_token() };
}

static bool can_run(const struct reply *reply, const struct plan_target *target)
{
	const char *routes =
		file_address(reply, reply->header.code_file, (size_t)target->captures + target->id);
	struct d_mapping mapping;

	if (!routes || !target->captures || reply->header.file_count <= SCRIPT_CODE)
		return false;
	mapping = reply_script_mapping(reply);
	return d_mapping_is_valid(&mapping, reply->mappings[SCRIPT_STATE]->file.size,
				  reply->mappings[SCRIPT_CODE]->file.size) &&
	       d_route_is_valid(&mapping, (const void *)(routes + target->captures), target->id);
}

static bool can_be_followed(const struct reply *reply, const struct plan_target *target)
{
	const struct plan_map *map = reply->maps;

	if (target->context_count > CONTEXT_MAX_FIELDS)
		return false;
	for (uint32_t i = 0; i < target->context_count; i++)
		if (target->contexts[i] >= CONTEXT_KIND_COUNT)
			return false;
	if ((target->filter || target->captures) &&
	    !file_address(reply, reply->header.code_file, MAX(target->filter, target->captures)))
		return false;
	if (target->action == PLAN_RUN || target->action == PLAN_RELAY)
		return reply->header.version == PLAN_SCRIPT_VERSION &&
		       file_address(reply, SCRIPT_PULSE, sizeof(uint32_t)) &&
		       (target->action == PLAN_RELAY || can_run(reply, target));
	if (target->action != PLAN_COUNT)
		return target->destination < reply->header.channel_count &&
		       ((target->action == PLAN_RECORD && !target->captures) ||
			(target->action == PLAN_NOTIFY && can_notify(reply, target)));
	if (target->destination >= reply->header.map_count)
		return false;
	map += target->destination;
	return target->id < map->geometry.capacity &&
	       file_address(reply, map->file, counters_file_size(&map->geometry));
}

bool reply_complete(struct reply *reply)
{
	for (uint32_t i = 0; i < reply->header.channel_count; i++)
		if (!make_writer(reply, &reply->channels[i], &reply->writers[i]))
			return false;
	for (uint32_t i = 0; i < reply->header.target_count; i++)
		if (!can_be_followed(reply, &reply->targets[i]))
			return false;
	return true;
}

bool reply_is_private(const struct reply *reply)
{
	for (uint32_t i = 0; i < reply->header.channel_count; i++)
		if (reply->channels[i].flags & PLAN_CHANNEL_IS_PRIVATE)
			return true;
	return false;
}

struct mapping *reply_find_mapping(const struct reply *reply, const struct plan_file *file)
{
	for (uint32_t i = 0; reply && i < reply->header.file_count; i++)
		if (reply->mappings[i]->file.id == file->id)
			return reply->mappings[i];
	return NULL;
}

struct reply *reply_share(struct reply *reply)
{
	if (reply)
		fetch_add(&reply->users, 1);
	return reply;
}

void reply_drop(struct reply *reply)
{
	if (!reply || fetch_add(&reply->users, -1) != 1)
		return;
	for (uint32_t i = 0; i < reply->header.file_count; i++)
		mapping_drop(reply->mappings[i]);
	munmap(reply, reply->size);
}
