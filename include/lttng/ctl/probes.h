/* Where a probe of the kernel domain goes. */
#ifndef SILLAGE_CTL_PROBES_H
#define SILLAGE_CTL_PROBES_H

struct lttng_kernel_probe_location;
struct lttng_userspace_probe_location;
struct lttng_userspace_probe_location_lookup_method;

enum lttng_kernel_probe_location_type {
	LTTNG_KERNEL_PROBE_LOCATION_TYPE_SYMBOL_OFFSET = 0,
	LTTNG_KERNEL_PROBE_LOCATION_TYPE_ADDRESS = 1,
	LTTNG_KERNEL_PROBE_LOCATION_TYPE_UNKNOWN = -1
};

enum lttng_kernel_probe_location_status {
	LTTNG_KERNEL_PROBE_LOCATION_STATUS_OK = 0,
	LTTNG_KERNEL_PROBE_LOCATION_STATUS_INVALID = -1
};

struct lttng_kernel_probe_location *lttng_kernel_probe_location_symbol_create(const char *symbol,
									      uint64_t offset);
struct lttng_kernel_probe_location *lttng_kernel_probe_location_address_create(uint64_t address);
void lttng_kernel_probe_location_destroy(struct lttng_kernel_probe_location *location);
enum lttng_kernel_probe_location_type
lttng_kernel_probe_location_get_type(const struct lttng_kernel_probe_location *location);
const char *
lttng_kernel_probe_location_symbol_get_name(const struct lttng_kernel_probe_location *location);
enum lttng_kernel_probe_location_status
lttng_kernel_probe_location_symbol_get_offset(const struct lttng_kernel_probe_location *location,
					      uint64_t *offset);
enum lttng_kernel_probe_location_status
lttng_kernel_probe_location_address_get_address(const struct lttng_kernel_probe_location *location,
						uint64_t *address);

enum lttng_userspace_probe_location_lookup_method_type {
	LTTNG_USERSPACE_PROBE_LOCATION_LOOKUP_METHOD_TYPE_FUNCTION_DEFAULT = 0,
	LTTNG_USERSPACE_PROBE_LOCATION_LOOKUP_METHOD_TYPE_FUNCTION_ELF = 1,
	LTTNG_USERSPACE_PROBE_LOCATION_LOOKUP_METHOD_TYPE_TRACEPOINT_SDT = 2,
	LTTNG_USERSPACE_PROBE_LOCATION_LOOKUP_METHOD_TYPE_UNKNOWN = -1
};

struct lttng_userspace_probe_location_lookup_method *
lttng_userspace_probe_location_lookup_method_function_elf_create(void);
struct lttng_userspace_probe_location_lookup_method *
lttng_userspace_probe_location_lookup_method_tracepoint_sdt_create(void);
enum lttng_userspace_probe_location_lookup_method_type
lttng_userspace_probe_location_lookup_method_get_type(
	const struct lttng_userspace_probe_location_lookup_method *method);
void lttng_userspace_probe_location_lookup_method_destroy(
	struct lttng_userspace_probe_location_lookup_method *method);

enum lttng_userspace_probe_location_type {
	LTTNG_USERSPACE_PROBE_LOCATION_TYPE_FUNCTION = 0,
	LTTNG_USERSPACE_PROBE_LOCATION_TYPE_TRACEPOINT = 1,
	LTTNG_USERSPACE_PROBE_LOCATION_TYPE_UNKNOWN = -1
};

enum lttng_userspace_probe_location_status {
	LTTNG_USERSPACE_PROBE_LOCATION_STATUS_OK = 0,
	LTTNG_USERSPACE_PROBE_LOCATION_STATUS_INVALID = -1
};

enum lttng_userspace_probe_location_function_instrumentation_type {
	LTTNG_USERSPACE_PROBE_LOCATION_FUNCTION_INSTRUMENTATION_TYPE_ENTRY = 0,
	LTTNG_USERSPACE_PROBE_LOCATION_FUNCTION_INSTRUMENTATION_TYPE_UNKNOWN = -1
};

/* These open the file. A location that is made takes the method over. */
struct lttng_userspace_probe_location *lttng_userspace_probe_location_function_create(
	const char *path, const char *function,
	struct lttng_userspace_probe_location_lookup_method *method);
struct lttng_userspace_probe_location *lttng_userspace_probe_location_tracepoint_create(
	const char *path, const char *provider, const char *probe,
	struct lttng_userspace_probe_location_lookup_method *method);

void lttng_userspace_probe_location_destroy(struct lttng_userspace_probe_location *location);
enum lttng_userspace_probe_location_type
lttng_userspace_probe_location_get_type(const struct lttng_userspace_probe_location *location);
const struct lttng_userspace_probe_location_lookup_method *
lttng_userspace_probe_location_get_lookup_method(
	const struct lttng_userspace_probe_location *location);
enum lttng_userspace_probe_location_function_instrumentation_type
lttng_userspace_probe_location_function_get_instrumentation_type(
	const struct lttng_userspace_probe_location *location);
enum lttng_userspace_probe_location_status
lttng_userspace_probe_location_function_set_instrumentation_type(
	const struct lttng_userspace_probe_location *location,
	enum lttng_userspace_probe_location_function_instrumentation_type type);
const char *lttng_userspace_probe_location_function_get_binary_path(
	const struct lttng_userspace_probe_location *location);
const char *lttng_userspace_probe_location_function_get_function_name(
	const struct lttng_userspace_probe_location *location);
int lttng_userspace_probe_location_function_get_binary_fd(
	const struct lttng_userspace_probe_location *location);
const char *lttng_userspace_probe_location_tracepoint_get_binary_path(
	const struct lttng_userspace_probe_location *location);
const char *lttng_userspace_probe_location_tracepoint_get_probe_name(
	const struct lttng_userspace_probe_location *location);
const char *lttng_userspace_probe_location_tracepoint_get_provider_name(
	const struct lttng_userspace_probe_location *location);
int lttng_userspace_probe_location_tracepoint_get_binary_fd(
	const struct lttng_userspace_probe_location *location);

#endif
