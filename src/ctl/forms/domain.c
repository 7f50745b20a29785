/*
 * LTTng sorts the channels of a session into domains. Ours are all in that of user space, and each
 * has its own ownership of buffers, where LTTng has one for the domain.
 */
#include <string.h>

#include "base/trim.h"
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

static void write_channels(struct form_writer *writer, const char *name, const void *object)
{
	const struct domain *domain = object;
	const struct channel *channel;

	markup_open(writer->out, name, MARKUP_LIST);
	list_for_each(channel, &domain->channels) {
		markup_open(writer->out, "channel", MARKUP_RECORD);
		form_write_rows(writer, &channel_form, channel);
		if (channel->ownership != domain->ownership)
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

static int finish_channel(void *channel, struct error *err)
{
	return channel_validate(channel, err);
}

static int read_channels(struct form_reader *reader, struct element *element, void *object)
{
	const struct form form = { ROWS({ .kind = FORM_GROUP, &channel_form }, ownership_row),
				   &channel_schema, create_channel, finish_channel,
				   form_identify_by_name };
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

/* clang-format off */
#define DOMAIN(name, member) MEMBER(name, domain, member)
static const struct form domain_form = { ROWS(
	{ DOMAIN("type", type), FORM_CHOICE, .words = domain_types },
	{ DOMAIN("buffer_type", ownership), FORM_CHOICE, .words = ownerships },
	{ DOMAIN("process_attr_trackers", trackers), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_FULL,
	  .write = trackers_write, .read = trackers_read },
	{ DOMAIN("trackers", trackers), FORM_CUSTOM, .read = trackers_read_old },
	{ WHOLE("channels"), FORM_CUSTOM, .views = VIEW_SAVED | VIEW_FULL, .write = write_channels,
	  .read = read_channels },
	{ DOMAIN("map_channels", map_channels), FORM_LIST, &map_channel_form, .item = "map_channel",
	  .views = VIEW_SAVED | VIEW_FULL, .omits_zero = true }
) };
/* clang-format on */

void domains_write(struct form_writer *writer, const char *name, const void *object)
{
	const struct session *session = object;
	const struct channel *first = session->channels.count ? session->channels.items[0] : NULL;
	const struct domain domain = { DOMAIN_USER, first ? first->ownership : BUFFERS_PER_USER,
				       session->channels, session->map_channels,
				       session->trackers };

	markup_open(writer->out, name, MARKUP_LIST);
	if (first || domain.map_channels.count || domain.trackers.count)
		form_write(writer, "domain", &domain_form, &domain);
	markup_close(writer->out);
}

static int read_user_domain(struct form_reader *reader, struct element *element,
			    struct session *session)
{
	struct domain domain = { 0 };
	int result = form_read(reader, element, &domain_form, &domain);

	session->channels = domain.channels;
	session->map_channels = domain.map_channels;
	session->trackers = domain.trackers;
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
	const char *cause = type == DOMAIN_KERNEL ? NO_KERNEL : NO_AGENTS;

	for (const struct element *channel = channels; channel; channel = channel->next)
		for (const struct element *event = first_in(channel, "events"); event && !in_use;
		     event = event->next)
			if (is_enabled(channel) && is_enabled(event))
				in_use = event;
	if (in_use)
		return form_fail(reader, in_use, ENOTSUP,
				 "the domain `%s` is not supported: %s\n"
				 "Remove the <domain> at line %u to load the rest.",
				 domain_types[type], cause, domain->line);
	if (!channels)
		return 0;
	return form_warn(reader, domain, "the domain `%s`, which records nothing, is left out: %s",
			 domain_types[type], cause);
}

int domains_read(struct form_reader *reader, struct element *element, void *session)
{
	const struct element *user = NULL;

	element_for_each(child, element)
	{
		struct element *type = element_find(child, "type");
		struct domain domain = { 0 };

		if (strcmp(child->name, "domain") != 0 || !type)
			return form_fail(reader, child, EBADMSG,
					 "expecting a <domain> that has a <type>");
		if (form_read_row(reader, type, &domain_form.rows[0], &domain))
			return -1;
		if (domain.type == DOMAIN_USER && user)
			return form_fail(reader, child, EBADMSG,
					 "this <domain> is already at line %u", user->line);
		if (domain.type == DOMAIN_USER ? read_user_domain(reader, child, session)
					       : skip_domain(reader, child, domain.type))
			return -1;
		if (domain.type == DOMAIN_USER)
			user = child;
	}
	return 0;
}
