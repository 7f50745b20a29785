#include "ctl/api/probe_location.h"

#include <fcntl.h>
#include <unistd.h>

#include "ctl/api/values.h"

#define IN_KERNEL(location, name) \
	((location) && (location)->type == LTTNG_KERNEL_PROBE_LOCATION_TYPE_##name)
#define IN_FILE(location, name) \
	((location) && (location)->type == LTTNG_USERSPACE_PROBE_LOCATION_TYPE_##name)
#define METHOD(name) LTTNG_USERSPACE_PROBE_LOCATION_LOOKUP_METHOD_TYPE_##name
#define INSTRUMENTATION(name) LTTNG_USERSPACE_PROBE_LOCATION_FUNCTION_INSTRUMENTATION_TYPE_##name

struct lttng_kernel_probe_location {
	enum lttng_kernel_probe_location_type type;
	uint64_t address; /* or the offset from the symbol */
	char symbol[LTTNG_SYMBOL_NAME_LEN];
};

struct lttng_userspace_probe_location_lookup_method {
	enum lttng_userspace_probe_location_lookup_method_type type;
};

struct lttng_userspace_probe_location {
	enum lttng_userspace_probe_location_type type;
	struct lttng_userspace_probe_location_lookup_method *method;
	int fd;
	char *path, *name, *provider;
	char *absolute_path; /* for the daemon, which has another folder and another /proc/self */
};

struct lttng_kernel_probe_location *lttng_kernel_probe_location_symbol_create(const char *symbol,
									      uint64_t offset)
{
	struct lttng_kernel_probe_location location = {
		LTTNG_KERNEL_PROBE_LOCATION_TYPE_SYMBOL_OFFSET, offset
	};

	return symbol && fit_text(location.symbol, symbol) ? api_copy_kernel_location(&location)
							   : NULL;
}

struct lttng_kernel_probe_location *lttng_kernel_probe_location_address_create(uint64_t address)
{
	return api_new(lttng_kernel_probe_location, LTTNG_KERNEL_PROBE_LOCATION_TYPE_ADDRESS,
		       address);
}

struct lttng_kernel_probe_location *
api_copy_kernel_location(const struct lttng_kernel_probe_location *location)
{
	return api_duplicate(location, sizeof(*location));
}

void lttng_kernel_probe_location_destroy(struct lttng_kernel_probe_location *location)
{
	free(location);
}

enum lttng_kernel_probe_location_type
lttng_kernel_probe_location_get_type(const struct lttng_kernel_probe_location *location)
{
	return location ? location->type : LTTNG_KERNEL_PROBE_LOCATION_TYPE_UNKNOWN;
}

const char *
lttng_kernel_probe_location_symbol_get_name(const struct lttng_kernel_probe_location *location)
{
	return IN_KERNEL(location, SYMBOL_OFFSET) ? location->symbol : NULL;
}

static enum lttng_kernel_probe_location_status status(bool is_valid)
{
	return is_valid ? LTTNG_KERNEL_PROBE_LOCATION_STATUS_OK
			: LTTNG_KERNEL_PROBE_LOCATION_STATUS_INVALID;
}

enum lttng_kernel_probe_location_status
lttng_kernel_probe_location_symbol_get_offset(const struct lttng_kernel_probe_location *location,
					      uint64_t *offset)
{
	return status(give(IN_KERNEL(location, SYMBOL_OFFSET), offset, location->address));
}

enum lttng_kernel_probe_location_status
lttng_kernel_probe_location_address_get_address(const struct lttng_kernel_probe_location *location,
						uint64_t *address)
{
	return status(give(IN_KERNEL(location, ADDRESS), address, location->address));
}

struct lttng_userspace_probe_location_lookup_method *
lttng_userspace_probe_location_lookup_method_function_elf_create(void)
{
	return api_new(lttng_userspace_probe_location_lookup_method, METHOD(FUNCTION_ELF));
}

struct lttng_userspace_probe_location_lookup_method *
lttng_userspace_probe_location_lookup_method_tracepoint_sdt_create(void)
{
	return api_new(lttng_userspace_probe_location_lookup_method, METHOD(TRACEPOINT_SDT));
}

enum lttng_userspace_probe_location_lookup_method_type
lttng_userspace_probe_location_lookup_method_get_type(
	const struct lttng_userspace_probe_location_lookup_method *method)
{
	return method ? method->type : METHOD(UNKNOWN);
}

void lttng_userspace_probe_location_lookup_method_destroy(
	struct lttng_userspace_probe_location_lookup_method *method)
{
	free(method);
}

void lttng_userspace_probe_location_destroy(struct lttng_userspace_probe_location *location)
{
	if (!location)
		return;
	if (location->fd >= 0)
		close(location->fd);
	free(location->method);
	free(location->path);
	free(location->absolute_path);
	free(location->name);
	free(location->provider);
	free(location);
}

/* Only a location that is made takes the method over. */
static struct lttng_userspace_probe_location *
create(const char *path, const char *name, const char *provider,
       struct lttng_userspace_probe_location_lookup_method *method)
{
	struct lttng_userspace_probe_location *location;

	if (!path || !name || !method || !provider != (method->type == METHOD(FUNCTION_ELF)))
		return NULL;
	location = api_new(lttng_userspace_probe_location,
			   provider ? LTTNG_USERSPACE_PROBE_LOCATION_TYPE_TRACEPOINT
				    : LTTNG_USERSPACE_PROBE_LOCATION_TYPE_FUNCTION);
	if (!location)
		return NULL;
	location->fd = open(path, O_RDONLY | O_CLOEXEC);
	location->absolute_path = realpath(path, NULL);
	if (location->fd >= 0 && location->absolute_path && api_keep_text(&location->path, path) &&
	    api_keep_text(&location->name, name) && api_keep_text(&location->provider, provider)) {
		location->method = method;
		return location;
	}
	lttng_userspace_probe_location_destroy(location);
	return NULL;
}

struct lttng_userspace_probe_location *lttng_userspace_probe_location_function_create(
	const char *path, const char *function,
	struct lttng_userspace_probe_location_lookup_method *method)
{
	return create(path, function, NULL, method);
}

/* LTTng's header names these two the other way round; its library and its users have this order. */
struct lttng_userspace_probe_location *lttng_userspace_probe_location_tracepoint_create(
	const char *path, const char *provider, const char *probe,
	struct lttng_userspace_probe_location_lookup_method *method)
{
	return provider ? create(path, probe, provider, method) : NULL;
}

struct lttng_userspace_probe_location *
api_copy_user_location(const struct lttng_userspace_probe_location *location)
{
	struct lttng_userspace_probe_location *copy =
		api_new(lttng_userspace_probe_location, location->type);

	if (!copy)
		return NULL;
	copy->method = api_duplicate(location->method, sizeof(*location->method));
	copy->fd = location->fd < 0 ? -1 : fcntl(location->fd, F_DUPFD_CLOEXEC, 0);
	if (copy->method && api_keep_text(&copy->path, location->path) &&
	    api_keep_text(&copy->absolute_path, location->absolute_path) &&
	    api_keep_text(&copy->name, location->name) &&
	    api_keep_text(&copy->provider, location->provider))
		return copy;
	lttng_userspace_probe_location_destroy(copy);
	return NULL;
}

bool api_import_kernel_location(const struct lttng_kernel_probe_location *location,
				struct probe_location *out)
{
	out->offset = location->address;
	return IN_KERNEL(location, ADDRESS) || api_keep_text(&out->symbol, location->symbol);
}

bool api_import_user_location(const struct lttng_userspace_probe_location *location,
			      struct probe_location *out)
{
	return api_keep_text(&out->binary, location->absolute_path) &&
	       api_keep_text(&out->provider, location->provider) &&
	       api_keep_text(&out->symbol, location->name);
}

struct lttng_kernel_probe_location *
api_export_kernel_location(const struct probe_location *location)
{
	struct lttng_kernel_probe_location out = {
		location->symbol ? LTTNG_KERNEL_PROBE_LOCATION_TYPE_SYMBOL_OFFSET
				 : LTTNG_KERNEL_PROBE_LOCATION_TYPE_ADDRESS,
		location->offset
	};

	strncat(out.symbol, location->symbol ?: "", sizeof(out.symbol) - 1);
	return api_copy_kernel_location(&out);
}

/* The result borrows the texts and the method. */
static struct lttng_userspace_probe_location
view_of(struct probe_location location, struct lttng_userspace_probe_location_lookup_method *method)
{
	method->type = location.provider ? METHOD(TRACEPOINT_SDT) : METHOD(FUNCTION_ELF);
	return (struct lttng_userspace_probe_location){
		location.provider ? LTTNG_USERSPACE_PROBE_LOCATION_TYPE_TRACEPOINT
				  : LTTNG_USERSPACE_PROBE_LOCATION_TYPE_FUNCTION,
		method,
		-1,
		location.binary,
		location.symbol,
		location.provider,
		location.binary
	};
}

struct lttng_userspace_probe_location *
api_export_user_location(const struct probe_location *location)
{
	struct lttng_userspace_probe_location_lookup_method method;
	const struct lttng_userspace_probe_location view = view_of(*location, &method);

	return api_copy_user_location(&view);
}

size_t api_user_location_room(const struct probe_location *location)
{
	return block_room(sizeof(struct lttng_userspace_probe_location)) +
	       block_room(sizeof(struct lttng_userspace_probe_location_lookup_method)) +
	       block_text_room(location->binary) + block_text_room(location->provider) +
	       block_text_room(location->symbol);
}

struct lttng_userspace_probe_location *api_list_user_location(const struct probe_location *location,
							      struct block *block)
{
	struct lttng_userspace_probe_location *out = block_take(block, sizeof(*out));
	struct probe_location copy = { 0 };

	copy.binary = (char *)block_copy_text(block, location->binary);
	copy.provider = (char *)block_copy_text(block, location->provider);
	copy.symbol = (char *)block_copy_text(block, location->symbol);
	*out = view_of(copy, block_take(block, sizeof(*out->method)));
	return out;
}

enum lttng_userspace_probe_location_type
lttng_userspace_probe_location_get_type(const struct lttng_userspace_probe_location *location)
{
	return location ? location->type : LTTNG_USERSPACE_PROBE_LOCATION_TYPE_UNKNOWN;
}

const struct lttng_userspace_probe_location_lookup_method *
lttng_userspace_probe_location_get_lookup_method(
	const struct lttng_userspace_probe_location *location)
{
	return location ? location->method : NULL;
}

enum lttng_userspace_probe_location_function_instrumentation_type
lttng_userspace_probe_location_function_get_instrumentation_type(
	const struct lttng_userspace_probe_location *location)
{
	return IN_FILE(location, FUNCTION) ? INSTRUMENTATION(ENTRY) : INSTRUMENTATION(UNKNOWN);
}

enum lttng_userspace_probe_location_status
lttng_userspace_probe_location_function_set_instrumentation_type(
	const struct lttng_userspace_probe_location *location,
	enum lttng_userspace_probe_location_function_instrumentation_type type)
{
	return IN_FILE(location, FUNCTION) && type == INSTRUMENTATION(ENTRY)
		       ? LTTNG_USERSPACE_PROBE_LOCATION_STATUS_OK
		       : LTTNG_USERSPACE_PROBE_LOCATION_STATUS_INVALID;
}

#define GETTER(result, function, kind, member, otherwise)                        \
	result lttng_userspace_probe_location_##function(                        \
		const struct lttng_userspace_probe_location *location)           \
	{                                                                        \
		return IN_FILE(location, kind) ? location->member : (otherwise); \
	}

GETTER(const char *, function_get_binary_path, FUNCTION, path, NULL)
GETTER(const char *, function_get_function_name, FUNCTION, name, NULL)
GETTER(int, function_get_binary_fd, FUNCTION, fd, -1)
GETTER(const char *, tracepoint_get_binary_path, TRACEPOINT, path, NULL)
GETTER(const char *, tracepoint_get_probe_name, TRACEPOINT, name, NULL)
GETTER(const char *, tracepoint_get_provider_name, TRACEPOINT, provider, NULL)
GETTER(int, tracepoint_get_binary_fd, TRACEPOINT, fd, -1)
