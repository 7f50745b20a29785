#include "output/loss_tally.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/file.h"
#include "output/packet_file.h"

int loss_tally_write(struct loss_tally *tally, struct trace_store *store,
		     const struct channel *channel, uint32_t class_id, struct error *err)
{
	struct packet_header packets[2];
	struct trace_folder *folder = store->tally_folders[channel->domain];

	if (!folder)
		folder = store->tally_folders[channel->domain] =
			trace_folder_create_tally(store, channel->domain, err);
	if (!folder || trace_folder_sync(folder, err))
		return -1;
	for (size_t i = 0; i < ARRAY_SIZE(packets); i++) {
		const uint64_t time = i ? tally->time : instant_before(tally->time);

		packets[i] = (struct packet_header){
			.magic = PACKET_MAGIC,
			/* The chunks of a session are read as one trace, but counted apart. */
			.stream_instance_id = store->chunk << 32 | class_id,
			.timestamp_begin = time,
			.timestamp_end = time,
			.content_size = 8 * sizeof(packets[i]),
			.packet_size = 8 * sizeof(packets[i]),
			.packet_seq_num = i,
			.events_discarded = i ? tally->count : 0,
		};
		memcpy(packets[i].uuid, folder->uuid, CTF_UUID_SIZE);
	}
	if (tally->fd < 0)
		tally->fd = open(path_join(folder->path, channel->name).text,
				 O_WRONLY | O_CREAT | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC,
				 TRACE_FILE_MODE);
	if (tally->fd < 0 || packet_file_write(tally->fd, 0, packets, sizeof(packets)))
		return error_errno(err, "cannot write %s/%s", folder->path, channel->name);
	return 0;
}

void loss_tally_reset(struct loss_tally *tally)
{
	if (tally->fd >= 0)
		close(tally->fd);
	*tally = (struct loss_tally){ .fd = -1 };
}
