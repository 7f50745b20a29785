#include "dtrace/providers/plans.h"

#include <stdlib.h>

#include "base/atomic.h"
#include "base/raw.h"
#include "dtrace/providers/tracepoints.h"

static struct shared_file file_of(int fd, size_t size)
{
	struct shared_file file = { { .size = size }, fd };

	arc4random_buf(&file.identity.id, sizeof(file.identity.id));
	return file;
}

/* Programs of several users may have it, so only our own mapping can write. */
static int create_pulse(struct shared_file *pulse, struct error *err)
{
	*pulse = file_of(memfd_create("sillage-pulse", MFD_CLOEXEC | MFD_ALLOW_SEALING),
			 sizeof(uint32_t));
	if (pulse->fd >= 0 && !ftruncate(pulse->fd, sizeof(uint32_t)))
		pulse->address =
			raw_map(sizeof(uint32_t), PROT_READ | PROT_WRITE, MAP_SHARED, pulse->fd);
	if (pulse->address &&
	    !fcntl(pulse->fd, F_ADD_SEALS,
		   F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_FUTURE_WRITE | F_SEAL_SEAL))
		return 0;
	error_errno(err, "cannot share memory with programs");
	if (!pulse->address && pulse->fd >= 0)
		close(pulse->fd);
	return -1;
}

int plans_open(struct plans *plans, struct error *err)
{
	if (!plans->options.in_kernel) {
		struct d_files files = d_engine_files(plans->providers->engine);

		plans->state = file_of(files.state, files.state_size);
		plans->code = file_of(files.code, files.code_size);
	}
	return create_pulse(&plans->pulse, err);
}

void plans_close(struct plans *plans)
{
	if (!plans->pulse.address)
		return;
	store_release((uint32_t *)plans->pulse.address, 0);
	munmap(plans->pulse.address, sizeof(uint32_t));
	close(plans->pulse.fd);
	plans->pulse.address = NULL;
}

static int add_target(struct plans *plans, const struct probe *probe, uint32_t index,
		      struct draft *draft, struct error *err)
{
	struct plan_target target = { index, PLAN_RELAY, probe->reads_user_stack,
				      relay_number(plans->providers, probe) };

	/* In the order of enum script_file; they are added only once. */
	draft_add_file(draft, &plans->pulse);
	if (!plans->options.in_kernel) {
		draft_add_file(draft, &plans->state);
		draft_add_file(draft, &plans->code);
		target.action = PLAN_RUN;
		target.captures = draft_align_code(&draft->code);
		if (d_engine_route(plans->providers->engine, &probe->public, probe->public.class,
				   &draft->code, err))
			return -1;
		target.id = (uint32_t)draft->code.size - target.captures;
	}
	draft_add_target(draft, &target);
	return 0;
}

static int find_probes(struct plans *plans, const struct plan_question *question,
		       struct probe **probes, struct error *err)
{
	struct providers *providers = plans->providers;

	for (uint32_t i = 0; i < question->class_count; i++)
		if (question->classes[i] &&
		    !(probes[i] = tracepoint_register(providers, question->classes[i], err)))
			return -1;
	if (plans->options.in_kernel && question->app->pid &&
	    relays_add_process(providers, question->app->pid, err))
		return -1;
	return providers_enable_late(providers, err);
}

static bool admits(struct plans *plans, const struct app *app)
{
	if (plans->options.in_kernel || app->key.uid == plans->user)
		return true;
	if (providers_is_first(plans->providers, "refused", (uint64_t)app->pid))
		providers_warn(
			plans->providers,
			"pid %d is not traced: it has become user %ju, and only the kernel's engine follows several users",
			app->pid, (uintmax_t)app->key.uid);
	return false;
}

int plans_draft(struct plans *plans, const struct plan_question *question, struct draft *draft,
		struct error *err)
{
	struct probe **probes;
	int result;

	if (!plans->pulse.address || !question->class_count || !admits(plans, question->app))
		return 0;
	probes = calloc(question->class_count, sizeof(struct probe *));
	result = probes ? find_probes(plans, question, probes, err) : error_no_memory(err);
	for (uint32_t i = 0; !result && i < question->class_count; i++)
		if (probes[i] && probes[i]->is_enabled)
			result = add_target(plans, probes[i], i, draft, err);
	free(probes);
	/* It is waiting for us, so it is still there. */
	if (draft->targets.size && plans->options.names_user_addresses && question->app->pid)
		processes_note(plans->providers->processes, question->app->pid);
	return result;
}
