#include "analysis/text/debug_info.h"

#include <inttypes.h>

struct ctf_place debug_info_address(const struct ctf_event_class *class)
{
	struct ctf_place place = ctf_place_in_contexts(class, "ip");

	return place.type && place.type->kind == CTF_UNSIGNED && place.scope != CTF_PACKET_CONTEXT
		       ? place
		       : (struct ctf_place){ 0 };
}

static struct process_source *source_of(const struct debug_info *info,
					const struct ctf_event *event)
{
	return (struct process_source *)info->sources.data + event->class->index;
}

struct ctf_place debug_info_prepare(struct debug_info *info, const struct ctf_event *event)
{
	const struct process_source none = { 0 };
	struct error ignored;

	if (!info->symbols || !debug_info_address(event->class).type)
		return (struct ctf_place){ 0 };
	while (!info->sources.failed && info->sources.size <= event->class->index * sizeof(none))
		buffer_append(&info->sources, &none, sizeof(none));
	if (info->sources.failed ||
	    symbols_find_source(info->symbols, event, source_of(info, event), &ignored) ||
	    !source_of(info, event)->is_known)
		return (struct ctf_place){ 0 };
	return debug_info_address(event->class);
}

static char *put_member(struct debug_info *info, const struct style *style, char *at,
			const char *before, const char *name)
{
	const struct palette *colors = &style->colors;
	const char *const pieces[] = { before, colors->name,  name, colors->plain,
				       " = ",  colors->value, "\"" };

	at = sink_room(style->sink, at);
	for (size_t i = 0; i < ARRAY_SIZE(pieces); i++)
		at = stpcpy(at, pieces[i]);
	if (info->text.size)
		at = put_escaped(style, at, info->text.data, info->text.size);
	buffer_truncate(&info->text, 0);
	return stpcpy(stpcpy(sink_room(style->sink, at), "\""), colors->plain);
}

char *put_debug_info(struct debug_info *info, const struct style *style, char *at,
		     const struct ctf_event *event, uint64_t address)
{
	const struct location *location =
		symbols_locate(info->symbols, process_of(source_of(info, event), event),
			       event->time, address, ADDRESS_RETURN);
	const struct frame *frame = location ? &location->frames[location->frame_count - 1] : NULL;

	if (location)
		location_append_binary(&info->text, location);
	at = put_member(info, style, at, "{ ", "bin");
	if (location && location->symbol)
		buffer_printf(&info->text, "%s+0x%" PRIx64, location->symbol,
			      location->symbol_offset);
	at = put_member(info, style, at, ", ", "func");
	if (frame && frame->file)
		buffer_printf(&info->text, "%s:%d", basename(frame->file), frame->line);
	return stpcpy(put_member(info, style, at, ", ", "src"), " }");
}

void debug_info_release(struct debug_info *info)
{
	buffer_release(&info->sources);
	buffer_release(&info->text);
}
