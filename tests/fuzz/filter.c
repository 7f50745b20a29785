/*
 * Filters and capture descriptors. A filter that parses is compiled for a class with a field of
 * each shape, and must give the same verdict interpreted and as machine code.
 */
#include <stdlib.h>
#include <string.h>

#include "bpf/helpers.h"
#include "bpf/runner.h"
#include "event/context.h"
#include "filter/capture.h"
#include "filter/filter.h"
#include "fuzz.h"

static const struct sillage_field fields[] = {
	{ "u", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 8 },
	{ "i", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 2, SILLAGE_FIELD_BIG_ENDIAN },
	{ "f", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 4 },
	{ "d", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_FLOAT, 8 },
	{ "s", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "z", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	{ "t", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_TEXT, 1, 0, 3 },
	{ "a", SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_SIGNED, 4, 0, 2 },
	{ "n", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, 1 },
	{ "q", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_SIGNED, 4 },
	{ 0 },
};

static const struct sillage_class class = { "fuzz:event", fields };
static const char unterminated[] = { 'a', '*', 'c' };
static const int32_t pair[] = { -1, 7 };

static const struct __attribute__((packed)) {
	uint64_t u;
	int16_t i;
	float f;
	double d;
	const char *s, *z, *t;
	const int32_t *a;
	uint8_t n;
	const int32_t *q;
} image = { 3, -2, 0.5F, -1e300, "abcabc", NULL, unterminated, pair, 2, pair };

static const struct firing_context context = { 1, 2, "fuzz", 3, 4, 5 };

static void run(const struct ebpf_program *code)
{
	const uint64_t verdict = ebpf_interpret(code, &image, &context, ebpf_helpers);
	struct ebpf_runner runner;

	ebpf_runner_init(&runner, code);
	if (verdict > 1 || ebpf_run(&runner, &image, &context, ebpf_helpers) != verdict)
		abort();
	ebpf_runner_release(&runner);
}

static void try_filter(const char *text)
{
	struct error err = { 0 };
	struct filter *filter = filter_parse(text, FILTER_APP, &err);
	const struct filter *filters[] = { filter };
	struct filter_program program;

	if (!filter) {
		if (!err.code || !*err.message)
			abort();
		return;
	}
	if (filter_compile(filters, 1, &class, &program, &err) ||
	    (program.code && filter_check(filter, &class, &err)))
		abort();
	if (program.code)
		run(program.code);
	free(program.code);
	filter_free(filter);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size);
	struct error err;

	if (!text)
		return -1;
	try_filter(text);
	field_path_free(capture_parse(text, &err));
	free(text);
	return 0;
}
