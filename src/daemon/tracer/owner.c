#include "daemon/tracer/owner.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "model/validate.h"

/* A process chooses its own name, which must neither leave its folder nor hide it. */
static void copy_name(struct traced_process *process, const struct plan_identity *identity)
{
	struct error ignored;
	bool is_text;

	memcpy(process->name, identity->name, sizeof(process->name) - 1);
	is_text = !text_validate("a name", process->name, sizeof(process->name), &ignored);
	for (char *at = process->name; *at; at++)
		if (*at == '/' || (!is_text && (*at < ' ' || *at > '~')))
			*at = '_';
	if (!process->name[0] || process->name[0] == '.')
		process->name[0] = '_';
}

struct trace_folder *owner_name_process(struct recent_names *recent, struct trace_store *store,
					const struct plan_question *question, struct error *err)
{
	struct traced_process process = { .vpid = question->identity->vpid };
	const uint32_t pid = question->app->pid ? (uint32_t)question->app->pid : process.vpid;
	char name[80];
	struct tm local;
	size_t length;

	process.date = time(NULL);
	if (process.date != recent->date)
		table_release(&recent->names, NULL);
	recent->date = process.date;
	copy_name(&process, question->identity);
	length = (size_t)snprintf(name, sizeof(name), "%s-%u-", process.name, pid);
	length += strftime(name + length, sizeof(name) - length, "%Y%m%d-%H%M%S",
			   localtime_r(&process.date, &local));
	/* A program that runs itself again keeps its name and its pid. */
	for (unsigned number = 1; table_find(&recent->names, text_bytes(name)); number++)
		snprintf(name + length, sizeof(name) - length, ".%u", number);
	if (table_add(&recent->names, text_bytes(name), recent, err))
		return NULL;
	return trace_folder_create_process(store, name, &process, err);
}

struct channel_buffer *owner_find_buffer(const struct owner *owner, const struct channel *channel)
{
	struct channel_buffer *buffer;

	list_for_each(buffer, &owner->buffers)
		if (buffer->setting.channel == channel)
			return buffer;
	return NULL;
}

static void end(struct owner *owner, void (*end_buffer)(struct channel_buffer *buffer))
{
	struct channel_buffer *buffer;

	list_for_each(buffer, &owner->buffers)
		end_buffer(buffer);
	list_release(&owner->buffers, NULL);
	trace_folder_free(owner->folder);
	free(owner);
}

static void depart(void *owner)
{
	end(owner, channel_buffer_retire);
}

void owner_dismiss(struct owner *owner)
{
	struct channel_buffer *buffer;

	list_for_each(buffer, &owner->buffers)
		channel_buffer_dismiss(buffer);
	owner->departure = (struct job){ depart, owner };
	consumer_post(owner->consumer, &owner->departure);
}

void owner_destroy(struct owner *owner)
{
	end(owner, channel_buffer_destroy);
}
