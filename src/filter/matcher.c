#include "filter/matcher.h"

#include <assert.h>
#include <stdlib.h>

#include "bpf/helpers.h"
#include "bpf/runner.h"

struct filter_matcher {
	struct filter_program program;
	struct ebpf_runner runner;
};

struct filter_matcher *filter_matcher_create(const struct filter *filter,
					     const struct sillage_class *class, struct error *err)
{
	struct filter_matcher *matcher = calloc(1, sizeof(*matcher));

	if (!matcher) {
		(void)error_no_memory(err);
		return NULL;
	}
	if (filter_compile(&filter, 1, class, &matcher->program, err)) {
		free(matcher);
		return NULL;
	}
	assert(!matcher->program.members);
	if (matcher->program.code)
		ebpf_runner_init(&matcher->runner, matcher->program.code);
	return matcher;
}

bool filter_matcher_accepts(const struct filter_matcher *matcher, const void *image)
{
	return matcher->program.code && ebpf_run(&matcher->runner, image, NULL, ebpf_helpers);
}

void filter_matcher_free(struct filter_matcher *matcher)
{
	if (!matcher)
		return;
	ebpf_runner_release(&matcher->runner);
	free(matcher->program.code);
	free(matcher);
}
