/* Event rules, which LTTng spells one way in a channel and another way in a trigger. */
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "ctl/forms/forms.h"
#include "event/level.h"
#include "filter/rule.h"
#include "model/validate.h"
#include "protocol/control/wire.h"

#define RULE(name, member) MEMBER(name, event_rule, member)
#define PLACE(name, member) MEMBER(name, probe_location, member)
#define REQUIRED .is_required = true

static void *create(enum rule_kind kind)
{
	struct event_rule *rule = event_rule_create("*");

	if (rule) {
		rule->kind = kind;
		rule->level = -1;
	}
	return rule;
}

static void *create_user_rule(void)
{
	return create(RULE_USER_TRACEPOINT);
}

static void *create_kernel_rule(void)
{
	return create(RULE_KERNEL_TRACEPOINT);
}

static int finish_rule(void *object, struct error *err)
{
	struct event_rule *rule = object;
	struct list exclusions = rule->exclusions;
	int result = 0;

	if (rule->level_match == LEVEL_ANY)
		rule->level = 0;
	if (rule->level == -1)
		return error_set(err, EINVAL, "the rule has a type of log level, but no level");
	if (rule->filter && !*rule->filter) {
		free(rule->filter);
		rule->filter = NULL;
	}
	if (event_rule_validate(rule, err) || rule_check_filter(rule, err))
		return -1;
	rule->exclusions = (struct list){ 0 };
	for (size_t i = 0; !result && i < exclusions.count; i++)
		result = event_rule_exclude(rule, exclusions.items[i], err);
	list_release(&exclusions, free);
	return result;
}

static void identify_rule(const void *object, struct buffer *key)
{
	struct event_rule conditions = *(const struct event_rule *)object;

	conditions.enabled = false;
	wire_encode(&event_rule_schema, &conditions, key);
}

static bool has_level(const void *rule)
{
	return ((const struct event_rule *)rule)->level_match != LEVEL_ANY;
}

static bool is_user_rule(const void *rule)
{
	return event_rule_domain(rule) == DOMAIN_USER;
}

static bool is_probe(const void *rule)
{
	return event_rule_is_probe(rule);
}

static bool is_in_kernel(const void *location)
{
	return !((const struct probe_location *)location)->binary;
}

static bool is_symbol(const void *location)
{
	return ((const struct probe_location *)location)->symbol;
}

static bool is_address(const void *location)
{
	return !is_symbol(location);
}

static bool is_note(const void *location)
{
	return ((const struct probe_location *)location)->provider;
}

static bool is_function(const void *location)
{
	return !is_in_kernel(location) && !is_note(location);
}

static bool is_never(const void *location UNUSED)
{
	return false;
}

static void write_level_name(struct form_writer *writer, const char *name, const void *level)
{
	markup_text(writer->out, name, level_name(*(const int32_t *)level));
}

/* The first of a kind is the one that is written. To LTTng, `ALL` is every type of the domain. */
static const struct {
	const char *word;
	enum rule_kind kind;
} event_types[] = {
	{ "TRACEPOINT", RULE_USER_TRACEPOINT },
	{ "ALL", RULE_USER_TRACEPOINT },
	{ "TRACEPOINT", RULE_KERNEL_TRACEPOINT },
	{ "SYSCALL", RULE_SYSCALL },
	{ "PROBE", RULE_KERNEL_PROBE },
	{ "KPROBE", RULE_KERNEL_PROBE },
	{ "FUNCTION_ENTRY", RULE_KERNEL_PROBE },
	{ "FUNCTION", RULE_KERNEL_FUNCTION },
	{ "KRETPROBE", RULE_KERNEL_FUNCTION },
	{ "USERSPACE_PROBE", RULE_USER_PROBE },
	{ "USERSPACE_FUNCTION", RULE_USER_FUNCTION },
};

static void write_event_type(struct form_writer *writer, const char *name, const void *rule)
{
	size_t i = 0;

	while (event_types[i].kind != ((const struct event_rule *)rule)->kind)
		i++;
	markup_text(writer->out, name, event_types[i].word);
}

static int read_event_type(struct form_reader *reader, struct element *element, void *object)
{
	const char *text = text_trim(element->text);
	struct event_rule *rule = object;

	for (size_t i = 0; i < ARRAY_SIZE(event_types); i++) {
		if (strcasecmp(event_types[i].word, text) != 0 ||
		    is_user_rule(rule) != (event_types[i].kind == RULE_USER_TRACEPOINT))
			continue;
		rule->kind = event_types[i].kind;
		return 0;
	}
	return form_fail(reader, element, ENOTSUP, "the <type> `%.64s` is not supported; %s", text,
			 is_user_rule(rule) ? "user space has only `TRACEPOINT`"
					    : "the kernel has `TRACEPOINT`, `SYSCALL`, `PROBE`, "
					      "`FUNCTION` and `USERSPACE_PROBE`");
}

static void write_address(struct form_writer *writer, const char *name, const void *location)
{
	markup_unsigned(writer->out, name, ((const struct probe_location *)location)->offset);
}

/* It comes after the symbol, beside which a zero means that there is no address. */
static int read_address(struct form_reader *reader, struct element *element, void *object)
{
	static const struct form_row row = { .size = sizeof(uint64_t), FORM_UNSIGNED };
	struct probe_location *location = object;
	uint64_t address = 0;

	if (form_read_row(reader, element, &row, &address))
		return -1;
	if (address && (location->symbol || location->offset))
		return form_fail(reader, element, EBADMSG,
				 "a probe is at an address or at a symbol, not at both");
	location->offset += address;
	return 0;
}

/* The rest of a location implies its method, so these two are not read. */
static void write_lookup_word(struct form_writer *writer, const char *name, const void *location)
{
	markup_text(writer->out, name, is_note(location) ? "SDT" : "ELF");
}

static void write_lookup_element(struct form_writer *writer, const char *name, const void *location)
{
	markup_open(writer->out, name, MARKUP_RECORD);
	markup_open(writer->out,
		    is_note(location) ? "userspace_probe_location_lookup_method_tracepoint_sdt"
				      : "userspace_probe_location_lookup_method_function_elf",
		    MARKUP_RECORD);
	markup_close_to(writer->out, writer->out->depth - 2);
}

/* clang-format off */
#define ADDRESS WHOLE("address"), FORM_CUSTOM, .write = write_address, .read = read_address
#define BINARY { PLACE("binary_path", binary), FORM_PATH, REQUIRED }
#define NOTE \
	{ PLACE("provider_name", provider), FORM_TEXT, REQUIRED }, \
	{ PLACE("probe_name", symbol), FORM_TEXT, REQUIRED }

/* In a channel. */

#define LOOKUP_WORD { WHOLE("lookup_method"), FORM_CUSTOM, .write = write_lookup_word }
static const struct form note_attributes_form = { ROWS(LOOKUP_WORD, BINARY, NOTE) };

static const struct form attributes_form = { ROWS(
	{ WHOLE("probe_attributes"), FORM_GROUP,
	  FORM({ PLACE("symbol_name", symbol), FORM_TEXT, .omits_zero = true },
	       { PLACE("offset", offset), FORM_UNSIGNED, .applies = is_symbol, .views = VIEW_SAVED,
		 .omits_zero = true },
	       { PLACE("offset", offset), FORM_UNSIGNED, .applies = is_symbol, .views = VIEW_REPORTS },
	       { ADDRESS, .applies = is_address }),
	  .applies = is_in_kernel },
	{ WHOLE("function_attributes"), FORM_GROUP,
	  FORM({ PLACE("symbol_name", symbol), FORM_TEXT, REQUIRED }), .applies = is_never },
	{ WHOLE("userspace_probe_function_attributes"), FORM_GROUP,
	  FORM(LOOKUP_WORD, BINARY, { PLACE("function_name", symbol), FORM_TEXT, REQUIRED }),
	  .applies = is_function },
	{ WHOLE("userspace_probe_tracepoint_attributes"), FORM_GROUP, &note_attributes_form,
	  .applies = is_note, .views = VIEW_SAVED },
	{ WHOLE("userspace_probe_function_attributes"), FORM_GROUP, &note_attributes_form,
	  .applies = is_note, .views = VIEW_REPORTS }
) };

static const char *const level_matches[] = { "ALL", "RANGE", "SINGLE", NULL };

static const struct form_row event_rows[] = {
	{ RULE("name", pattern), FORM_TEXT },
	{ WHOLE("type"), FORM_CUSTOM, .write = write_event_type, .read = read_event_type },
	{ RULE("enabled", enabled), FORM_BOOL },
	{ RULE("filter", filter), FORM_TEXT, .views = VIEW_SAVED, .omits_zero = true },
	{ RULE("filter_expression", filter), FORM_TEXT, .views = VIEW_FULL, .omits_zero = true },
	{ RULE("loglevel", level), FORM_SIGNED, .views = VIEW_SAVED, .applies = has_level },
	{ RULE("loglevel", level), FORM_CUSTOM, .views = VIEW_REPORTS, .applies = has_level,
	  .write = write_level_name },
	{ RULE("loglevel_type", level_match), FORM_CHOICE, .words = level_matches,
	  .views = VIEW_SAVED, .applies = is_user_rule },
	{ RULE("loglevel_type", level_match), FORM_CHOICE, .words = level_matches,
	  .views = VIEW_REPORTS, .omits_zero = true },
	{ RULE("exclusions", exclusions), FORM_LIST, .item = "exclusion", .views = VIEW_SAVED,
	  .omits_zero = true },
	{ RULE("exclusions", exclusions), FORM_LIST, .item = "exclusion", .views = VIEW_REPORTS,
	  .applies = is_user_rule },
	{ RULE("emission_site", side), FORM_CHOICE, .words = syscall_side_names, .omits_zero = true },
	{ RULE("attributes", location), FORM_GROUP, &attributes_form, .applies = is_probe },
	{ 0 },
};

const struct form event_rule_form = {
	event_rows, &event_rule_schema, create_user_rule, finish_rule, identify_rule
};
const struct form kernel_event_rule_form = {
	event_rows, &event_rule_schema, create_kernel_rule, finish_rule, identify_rule
};

/* In a trigger. */

#define PATTERN { RULE("name_pattern", pattern), FORM_TEXT }
#define FILTER { RULE("filter_expression", filter), FORM_TEXT, .omits_zero = true }
#define EVENT_NAME { RULE("event_name", pattern), FORM_TEXT, REQUIRED }
#define LOOKUP_ELEMENT \
	{ WHOLE("userspace_probe_location_lookup_method"), FORM_CUSTOM, .write = write_lookup_element }

static const struct form level_form = { ROWS({ RULE("level", level), FORM_SIGNED, REQUIRED }) };

static const struct form user_tracepoint_form = { ROWS(
	PATTERN, FILTER,
	{ WHOLE("log_level_rule"), FORM_GROUP,
	  FORM({ RULE(NULL, level_match), FORM_VARIANT,
		 .words = WORDS("", "log_level_rule_at_least_as_severe_as", "log_level_rule_exactly"),
		 .forms = (const struct form *const[]){ NULL, &level_form, &level_form } }),
	  .applies = has_level },
	{ RULE("name_pattern_exclusions", exclusions), FORM_LIST, .item = "name_pattern_exclusion",
	  .omits_zero = true }
) };

static const struct form kernel_tracepoint_form = { ROWS(PATTERN, FILTER) };

static const struct form syscall_form = { ROWS(
	{ RULE("emission_site", side), FORM_CHOICE, .words = syscall_side_names }, PATTERN, FILTER
) };

static const struct form kernel_probe_form = { ROWS(
	EVENT_NAME, FILTER,
	{ RULE("kernel_probe_location", location), FORM_GROUP,
	  FORM({ WHOLE("kernel_probe_location_symbol_offset"), FORM_GROUP,
		 FORM({ PLACE("name", symbol), FORM_TEXT, REQUIRED },
		      { PLACE("offset", offset), FORM_UNSIGNED }),
		 .applies = is_symbol },
	       { WHOLE("kernel_probe_location_address"), FORM_GROUP, FORM({ ADDRESS, REQUIRED }),
		 .applies = is_address }),
	  REQUIRED }
) };

static const struct form user_probe_form = { ROWS(
	EVENT_NAME, FILTER,
	{ RULE("userspace_probe_location", location), FORM_GROUP,
	  FORM({ WHOLE("userspace_probe_location_function"), FORM_GROUP,
		 FORM({ PLACE("name", symbol), FORM_TEXT, REQUIRED }, BINARY,
		      { WHOLE("instrumentation_type"), FORM_FIXED, .fixed = "ENTRY" }, LOOKUP_ELEMENT),
		 .applies = is_function },
	       { WHOLE("userspace_probe_location_tracepoint"), FORM_GROUP,
		 FORM(NOTE, BINARY, LOOKUP_ELEMENT), .applies = is_note }),
	  REQUIRED }
) };

const struct form trigger_rule_form = {
	ROWS({ RULE(NULL, kind), FORM_VARIANT,
	       .words = WORDS("event_rule_user_tracepoint", "event_rule_kernel_tracepoint",
			      "event_rule_kernel_syscall", "event_rule_kernel_kprobe",
			      "event_rule_kernel_kretprobe", "event_rule_kernel_uprobe",
			      "event_rule_kernel_uretprobe"),
	       .forms = (const struct form *const[]){ &user_tracepoint_form, &kernel_tracepoint_form,
						      &syscall_form, &kernel_probe_form,
						      &kernel_probe_form, &user_probe_form,
						      &user_probe_form } }),
	&event_rule_schema, create_user_rule, finish_rule,
};
/* clang-format on */
