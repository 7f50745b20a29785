/* The events that the kernel and running programs can fire, and their fields. */
#include "base/buffer.h"
#include "base/table.h"
#include "base/text.h"
#include "ctl/api/values.h"
#include "ctl/client.h"

typedef void exporter(const struct event_info *event, const struct lttng_event *exported,
		      struct buffer *out);

static void export_event(const struct event_info *event UNUSED, const struct lttng_event *exported,
			 struct buffer *out)
{
	buffer_append(out, exported, sizeof(*exported));
}

static enum lttng_event_field_type field_type(const struct field_info *field)
{
	if (field->shape == SILLAGE_SHAPE_STRING || field->type == SILLAGE_TYPE_TEXT)
		return LTTNG_EVENT_FIELD_STRING;
	if (field->shape != SILLAGE_SHAPE_SCALAR)
		return LTTNG_EVENT_FIELD_OTHER;
	if (field->type == SILLAGE_TYPE_FLOAT)
		return LTTNG_EVENT_FIELD_FLOAT;
	return field->is_enumeration ? LTTNG_EVENT_FIELD_ENUM : LTTNG_EVENT_FIELD_INTEGER;
}

static void export_fields(const struct event_info *event, const struct lttng_event *exported,
			  struct buffer *out)
{
	struct lttng_event_field item = { .event = *exported, .nowrite = true };
	const struct field_info *field;

	/* An item with no name stands for an event with no field. */
	if (!event->fields.count)
		buffer_append(out, &item, sizeof(item));
	list_for_each(field, &event->fields) {
		fit_text(item.field_name, field->name);
		item.type = field_type(field);
		item.nowrite = !!(field->flags & SILLAGE_FIELD_NO_WRITE);
		buffer_append(out, &item, sizeof(item));
	}
}

static void export_application(const struct application *application, const struct table *providers,
			       exporter *export, struct buffer *out)
{
	struct lttng_event exported = { .enabled = -1, .pid = application->pid };
	const struct event_info *event;
	const char *id;

	list_for_each(id, &application->provider_ids) {
		const struct provider_info *provider = table_find(providers, text_bytes(id));

		if (!provider)
			continue;
		list_for_each(event, &provider->events) {
			fit_text(exported.name, event->name);
			exported.loglevel = event->level;
			export(event, &exported, out);
		}
	}
}

static int export_inventory(const struct inventory *inventory, exporter *export, struct buffer *out,
			    struct error *err)
{
	const struct application *application;
	struct provider_info *provider;
	struct table providers = { 0 };
	int result = 0;

	list_for_each(provider, &inventory->providers)
		result = result ?: table_add(&providers, text_bytes(provider->id), provider, err);
	list_for_each(application, &inventory->applications)
		export_application(application, &providers, export, out);
	table_release(&providers, NULL);
	return result ?: buffer_check(out, err);
}

static int export_user_events(exporter *export, struct buffer *out, struct error *err)
{
	struct inventory inventory = { 0 };
	int result = ctl_get_inventory(export == export_fields, &inventory, err)
			     ?: export_inventory(&inventory, export, out, err);

	schema_release(&inventory_schema, &inventory);
	return result;
}

static int export_kernel_events(enum rule_kind kind, exporter *export, struct buffer *out,
				struct error *err)
{
	const struct event_info *event;
	struct list events = { 0 };

	if (ctl_list_kernel_events(kind, export == export_fields, &events, err))
		return -1;
	list_for_each(event, &events) {
		struct lttng_event exported = {
			kind == RULE_SYSCALL ? LTTNG_EVENT_SYSCALL : LTTNG_EVENT_TRACEPOINT,
			.enabled = -1,
			.flags = (event->is_32_bit ? LTTNG_EVENT_FLAG_SYSCALL_32 : 0) |
				 (event->is_64_bit ? LTTNG_EVENT_FLAG_SYSCALL_64 : 0),
		};

		fit_text(exported.name, event->name);
		export(event, &exported, out);
	}
	schema_release_list(&event_info_schema, &events);
	return buffer_check(out, err);
}

/* Returns the count of the items, or a negated code. */
static int list_kind(enum rule_kind kind, exporter *export, size_t item_size, struct buffer *out)
{
	const enum trace_domain domain = kind == RULE_USER_TRACEPOINT ? DOMAIN_USER : DOMAIN_KERNEL;
	struct error err;
	enum lttng_error_code code =
		api_outcome(domain == DOMAIN_USER ? export_user_events(export, out, &err)
						  : export_kernel_events(kind, export, out, &err),
			    &err, .domain = domain);

	if (code != LTTNG_OK)
		buffer_release(out);
	return api_int(code) ?: (int)(out->size / item_size);
}

static int list(const struct lttng_handle *handle, exporter *export, size_t item_size,
		struct buffer *out)
{
	enum lttng_error_code code = api_check_handle(handle);

	if (code != LTTNG_OK)
		return api_int(code);
	return list_kind(domain_of(handle) == DOMAIN_USER ? RULE_USER_TRACEPOINT
							  : RULE_KERNEL_TRACEPOINT,
			 export, item_size, out);
}

int lttng_list_syscalls(struct lttng_event **events)
{
	struct buffer out = { 0 };
	int result;

	if (!events)
		return api_int(api_bad_argument());
	result = list_kind(RULE_SYSCALL, export_event, sizeof(**events), &out);
	*events = (void *)out.data;
	return result;
}

/* Every source needs what system calls do. */
enum lttng_error_code lttng_get_kernel_tracer_status(enum lttng_kernel_tracer_status *status)
{
	struct lttng_event *events;
	int count;

	if (!status)
		return api_bad_argument();
	count = lttng_list_syscalls(&events);
	free(events);
	if (count >= 0)
		*status = LTTNG_KERNEL_TRACER_STATUS_INITIALIZED;
	else if (count == -LTTNG_ERR_NEED_ROOT_SESSIOND)
		*status = LTTNG_KERNEL_TRACER_STATUS_ERR_NEED_ROOT;
	else if (count == -LTTNG_ERR_NOT_SUPPORTED)
		*status = LTTNG_KERNEL_TRACER_STATUS_ERR_UNKNOWN;
	else
		return -count;
	return LTTNG_OK;
}

int lttng_list_tracepoints(struct lttng_handle *handle, struct lttng_event **events)
{
	struct buffer out = { 0 };
	int result;

	if (!events)
		return api_int(api_bad_argument());
	result = list(handle, export_event, sizeof(**events), &out);
	*events = (void *)out.data;
	return result;
}

int lttng_list_tracepoint_fields(struct lttng_handle *handle, struct lttng_event_field **fields)
{
	struct buffer out = { 0 };
	int result;

	if (!fields)
		return api_int(api_bad_argument());
	result = list(handle, export_fields, sizeof(**fields), &out);
	*fields = (void *)out.data;
	return result;
}
