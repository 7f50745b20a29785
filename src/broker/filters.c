#include "broker/filters.h"

#include <stdlib.h>
#include <string.h>

#include "bpf/jit.h"
#include "broker/draft.h"
#include "filter/filter.h"

#define MOST_CACHED (128U << 20)
/* What the tables and the allocator add to an entry, roughly. */
#define ENTRY_OVERHEAD 256

void filter_set_add(struct filter_set *set, const char *text)
{
	if (text)
		buffer_append(&set->texts, text, strlen(text) + 1);
	else
		set->takes_all = true;
}

static struct filter *parse(struct filters *filters, const char *text, struct error *err)
{
	const struct bytes key = { text, strlen(text) };
	struct filter *filter = table_find(&filters->parsed, key);

	if (filter)
		return filter;
	filter = filter_parse(text, FILTER_APP, err);
	if (filter && table_add(&filters->parsed, key, filter, err)) {
		filter_free(filter);
		return NULL;
	}
	return filter;
}

static void write_code(const struct filter_program *program, struct buffer *code)
{
	struct plan_filter head = { .members = program->members, .precheck = program->precheck };
	struct error err;

	buffer_append(code, &head, sizeof(head));
	buffer_append(code, program->code, ebpf_program_size(program->code));
	head.native = draft_align_code(code);
	if (EBPF_HAS_JIT && !ebpf_jit(program->code, code, &err) && !code->failed)
		memcpy(code->data, &head, sizeof(head));
}

/* Leaves `code` empty if no event can pass. */
static int compile(struct filters *filters, struct bytes texts, const struct sillage_class *class,
		   struct buffer *code, struct error *err)
{
	struct filter_program program = { 0 };
	struct list parsed = { 0 };
	int result = 0;

	while (!result && texts.size) {
		struct filter *filter = parse(filters, texts.data, err);

		result = filter ? list_append(&parsed, filter, err) : -1;
		bytes_take(&texts, strlen(texts.data) + 1);
	}
	if (!result)
		result = filter_compile((const struct filter *const *)parsed.items, parsed.count,
					class, &program, err);
	if (program.code)
		write_code(&program, code);
	free(program.code);
	list_release(&parsed, NULL);
	return result ? result : buffer_check(code, err);
}

static void free_code(void *code)
{
	buffer_release(code);
	free(code);
}

static const struct buffer *code_of(struct filters *filters, struct buffer *key,
				    const struct sillage_class *class, struct error *err)
{
	size_t texts_size = key->size;
	uintptr_t address = (uintptr_t) class;
	struct buffer *code;

	buffer_append(key, &address, sizeof(address));
	if (buffer_check(key, err))
		return NULL;
	code = table_find(&filters->compiled, buffer_bytes(key));
	if (code)
		return code;
	code = calloc(1, sizeof(*code));
	if (!code) {
		error_no_memory(err);
		return NULL;
	}
	if (compile(filters, (struct bytes){ key->data, texts_size }, class, code, err) ||
	    table_add(&filters->compiled, buffer_bytes(key), code, err)) {
		free_code(code);
		return NULL;
	}
	filters->size += key->size + code->capacity + ENTRY_OVERHEAD;
	return code;
}

int filters_judge(struct filters *filters, struct filter_set *set,
		  const struct sillage_class *class, struct filter_verdict *verdict,
		  struct error *err)
{
	int result = 0;

	*verdict = (struct filter_verdict){ set->takes_all };
	if (!set->takes_all && (set->texts.size || set->texts.failed)) {
		const struct buffer *code = code_of(filters, &set->texts, class, err);

		if (code)
			*verdict = (struct filter_verdict){ code->size, buffer_bytes(code) };
		else
			result = -1;
	}
	buffer_release(&set->texts);
	*set = (struct filter_set){ 0 };
	return result;
}

int filters_judge_rules(struct filters *filters, const struct list *rules,
			const struct sillage_class *class, struct filter_verdict *verdict,
			struct error *err)
{
	struct filter_set set = { 0 };

	for (size_t i = 0; i < rules->count && !set.takes_all; i++) {
		const struct event_rule *rule = rules->items[i];

		if (rule->enabled && event_rule_matches(rule, class))
			filter_set_add(&set, rule->filter);
	}
	return filters_judge(filters, &set, class, verdict, err);
}

void filters_trim(struct filters *filters)
{
	if (filters->size > MOST_CACHED)
		filters_release(filters);
}

static void free_parsed(void *filter)
{
	filter_free(filter);
}

void filters_release(struct filters *filters)
{
	table_release(&filters->parsed, free_parsed);
	table_release(&filters->compiled, free_code);
	*filters = (struct filters){ .era = filters->era + 1 };
}
