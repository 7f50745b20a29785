/*
 * LTTng sorts the channels of a session into domains. Ours are in one list, and each has its own
 * ownership of buffers, where LTTng has one for the domain.
 */
#include <string.h>

#include "base/text.h"
#include "ctl/forms/forms.h"
#include "model/validate.h"

static const char *const domain_types[] = { "UST",    "KERNEL", "JUL", "LOG4J",
					    "LOG4J2", "PYTHON", NULL };
static const char *const ownerships[] = { "PER_UID", "PER_PID", NULL };

struct domain {
	enum trace_domain type;
	enum buffer_ownership ownership;
	struct list channels, map_channels, trackers;
};

static const struct form_row ownership_row = { MEMBER("buffer_type", channel, ownership),
					       FORM_CHOICE, .words = ownerships };

static bool is_user_domain(const void *domain)
{
	return ((const struct domain *)domain)->type == DOMAIN_USER;
}

static void write_ownership(struct form_writer *writer, const char *name, const void *object)
{
	const struct domain *domain = object;

	markup_text(writer->out, name,
		    is_user_domain(domain) ? ownerships[domain->ownership] : "GLOBAL");
}

static int read_ownership(struct form_reader *reader, struct element *element, void *domain)
{
	static const struct form_row rows[] = {
		[DOMAIN_USER] = { MEMBER(NULL, domain, ownership), FORM_CHOICE,
				  .words = ownerships },
		[DOMAIN_KERNEL] = { .kind = FORM_FIXED, .fixed = "GLOBAL" },
	};

	return form_read_row(reader, element, &rows[((struct domain *)domain)->type], domain);
}

static int read_old_trackers(struct form_reader *reader, struct element *element, void *object)
{
	struct domain *domain = object;

	return trackers_read_old(reader, element, domain->type, &domain->trackers);
}

static void write_channels(struct form_writer *writer, const char *name, const void *object)
{
	const struct domain *domain = object;
	const struct channel *channel;

	markup_open(writer->out, name, MARKUP_LIST);
	list_for_each(channel, &domain->channels) {
		if (channel->domain != domain->type)
			continue;
		markup_open(writer->out, "channel", MARKUP_RECORD);
		form_write_rows(writer, &channel_form, channel);
		if (is_user_domain(domain) && channel->ownership != domain->ownership)
			markup_text(writer->out, ownership_row.name,
				    ownerships[channel->ownership]);
		markup_close(writer->out);
	}
	markup_close(writer->out);
}

static void *create_channel(void)
{
	return channel_create(DEFAULT_CHANNEL_NAME);
}

static void *create_kernel_channel(void)
{
	return kernel_channel_create(DEFAULT_CHANNEL_NAME);
}

static int finish_channel(void *channel, struct error *err)
{
	return channel_validate(channel, err);
}

static int read_channels(struct form_reader *reader, struct element *element, void *object)
{
	const struct form form = { ROWS({ .kind = FORM_GROUP, &channel_form }, ownership_row),
				   &channel_schema,
				   is_user_domain(object) ? create_channel : create_kernel_channel,
				   finish_channel, form_identify_by_name };
	const struct form_row row = { MEMBER(NULL, domain, channels), FORM_LIST, &form,
				      .item = "channel" };
	struct domain *domain = object;
	struct element *child = element->children;
	struct channel *channel;

	if (form_read_row(reader, element, &row, domain))
		return -1;
	list_for_each(channel, &domain->channels) {
		if (!element_find(child, ownership_row.name))
			channel->ownership = domain->ownership;
		child = child->next;
	}
	return 0;
}

static void write_maps(struct form_writer *writer, const char *name, const void *object)
{
	const struct domain *domain = object;
	const size_t depth = writer->out->depth;
	const struct map_channel *channel;

	list_for_each(channel, &domain->map_channels) {
		if (channel->domain != domain->type)
			continue;
		if (writer->out->depth == depth)
			markup_open(writer->out, name, MARKUP_LIST);
		form_write(writer, "map_channel", &map_channel_form, channel);
	}
	markup_close_to(writer->out, depth);
}

static int read_maps(struct form_reader *reader, struct element *element, void *domain)
{
	const struct form_row row = { MEMBER(NULL, domain, map_channels), FORM_LIST,
				      is_user_domain(domain) ? &map_channel_form
							     : &kernel_map_channel_form,
				      .item = "map_channel" };

	return form_read_row(reader, element, &row, domain);
}

/* clang-format off */
#define DOMAIN(name, member) MEMBER(name, domain, member)
static const struct form domain_form = { ROWS(
	{ DOMAIN("type", type), FORM_CHOICE, .words = domain_types },
	{ WHOLE("buffer_type"), FORM_CUSTOM, .write = write_ownership, .read = read_ownership },
	{ DOMAIN("process_attr_trackers", trackers), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_FULL,
	  .write = trackers_write, .read = trackers_read },
	{ WHOLE("trackers"), FORM_CUSTOM, .read = read_old_trackers },
	{ WHOLE("channels"), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_FULL, .write = write_channels,
	  .read = read_channels },
	{ WHOLE("map_channels"), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_FULL, .write = write_maps,
	  .read = read_maps }
) };
/* clang-format on */

/* It borrows the channels of both domains. */
static void write_domain(struct form_writer *writer, const struct session *session,
			 enum trace_domain type)
{
	const struct domain domain = { type, session_buffer_ownership(session), session->channels,
				       session->map_channels,
				       type == DOMAIN_USER ? session->trackers
							   : session->kernel_trackers };

	if (session_has_domain(session, type))
		form_write(writer, "domain", &domain_form, &domain);
}

void domains_write(struct form_writer *writer, const char *name, const void *session)
{
	markup_open(writer->out, name, MARKUP_LIST);
	write_domain(writer, session, DOMAIN_KERNEL);
	write_domain(writer, session, DOMAIN_USER);
	markup_close(writer->out);
}

static int read_domain(struct form_reader *reader, struct element *element, enum trace_domain type,
		       struct session *session)
{
	struct domain domain = { type };
	int result = form_read(reader, element, &domain_form, &domain);
	const void *item;

	*(domain.type == DOMAIN_USER ? &session->trackers : &session->kernel_trackers) =
		domain.trackers;
	list_for_each(item, &domain.channels)
		if (!result &&
		    !schema_append(&channel_schema, &session->channels, item, reader->err))
			result = -1;
	list_for_each(item, &domain.map_channels)
		if (!result &&
		    !schema_append(&map_channel_schema, &session->map_channels, item, reader->err))
			result = -1;
	schema_release_list(&channel_schema, &domain.channels);
	schema_release_list(&map_channel_schema, &domain.map_channels);
	return result;
}

static struct element *first_in(const struct element *parent, const char *name)
{
	const struct element *list = element_find(parent, name);

	return list ? list->children : NULL;
}

static bool is_enabled(const struct element *element)
{
	const struct element *enabled = element_find(element, "enabled");
	const char *text = enabled ? text_trim(enabled->text) : "true";

	return strcasecmp(text, "false") != 0 && strcmp(text, "0") != 0;
}

/* LTTng saves the domain of every agent, used or not. One that records nothing can be left out. */
static int skip_domain(struct form_reader *reader, const struct element *domain,
		       enum trace_domain type)
{
	const struct element *channels = first_in(domain, "channels");
	const struct element *in_use = first_in(domain, "map_channels");

	for (const struct element *channel = channels; channel; channel = channel->next)
		for (const struct element *event = first_in(channel, "events"); event && !in_use;
		     event = event->next)
			if (is_enabled(channel) && is_enabled(event))
				in_use = event;
	if (in_use)
		return form_fail(reader, in_use, ENOTSUP,
				 "the domain `%s` is not supported: %s\n"
				 "Remove the <domain> at line %u to load the rest.",
				 domain_types[type], NO_AGENTS, domain->line);
	if (!channels)
		return 0;
	return form_warn(reader, domain, "the domain `%s`, which records nothing, is left out: %s",
			 domain_types[type], NO_AGENTS);
}

int domains_read(struct form_reader *reader, struct element *element, void *session)
{
	const struct element *seen[DOMAIN_KERNEL + 1] = { NULL };

	element_for_each(child, element)
	{
		struct element *type = element_find(child, "type");
		struct domain domain = { 0 };

		if (strcmp(child->name, "domain") != 0 || !type)
			return form_fail(reader, child, EBADMSG,
					 "expecting a <domain> that has a <type>");
		if (form_read_row(reader, type, &domain_form.rows[0], &domain))
			return -1;
		if (domain.type > DOMAIN_KERNEL) {
			if (skip_domain(reader, child, domain.type))
				return -1;
			continue;
		}
		if (seen[domain.type])
			return form_fail(reader, child, EBADMSG,
					 "this <domain> is already at line %u",
					 seen[domain.type]->line);
		if (read_domain(reader, child, domain.type, session))
			return -1;
		seen[domain.type] = child;
	}
	return 0;
}
