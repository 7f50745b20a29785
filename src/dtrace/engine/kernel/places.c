/* Which uses are at one place, which places run the same code, and which share a program. */
#include <stdlib.h>

#include "dtrace/engine/kernel/kernel.h"

/* Older kernels have no long jumps. System calls' bodies are few, and must be in one program. */
#define MOST_INSTRUCTIONS 24000

struct sorting {
	struct d_engine *engine;
	struct list places, batches;
	struct table place_by_key, batch_by_key, body_by_code;
	struct builder trial; /* numbers routines alike in all the bodies that it is given */
};

/* A batch as it is being filled. */
struct open_batch {
	struct batch batch;
	size_t instructions;
};

/* Where places with the same code go. */
struct body {
	struct open_batch *batch;
	uint64_t number;
};

static void *add_zeros(struct list *owner, size_t size, struct error *err)
{
	void *item = list_reserve(owner, err) ? NULL : calloc(1, size);

	if (item)
		list_append(owner, item, err);
	else
		error_no_memory(err);
	return item;
}

static int add_to_place(struct sorting *sorting, struct site_use *use, uint32_t row,
			struct error *err)
{
	const struct kernel_site *site = use->site;
	const uint64_t own[] = { site->kind, use->probe->probe->id };
	const uint64_t numbers[] = { site->kind, site->id, site->offset, site->semaphore,
				     use->process };
	struct buffer key = { 0 };
	struct place *place = NULL;

	if (site_is_syscall(site))
		buffer_printf(&key, "%d %u", site->kind, row);
	else if (site->kind == KERNEL_MANUAL || site == &sample_site)
		buffer_append(&key, own, sizeof(own));
	else
		buffer_append(&key, numbers, sizeof(numbers));
	if (site->name && !site_is_syscall(site))
		buffer_puts(&key, site->name);
	if (!buffer_check(&key, err) &&
	    !(place = table_find(&sorting->place_by_key, buffer_bytes(&key))) &&
	    (place = add_zeros(&sorting->places, sizeof(*place), err)) &&
	    table_add(&sorting->place_by_key, buffer_bytes(&key), place, err))
		place = NULL;
	buffer_release(&key);
	if (!place)
		return -1;
	place->row = row;
	return list_append(&place->uses, use, err);
}

static int add_use(struct sorting *sorting, struct site_use *use, struct error *err)
{
	const struct kernel_site *site = use->site;

	if (probe_publish(sorting->engine, use->probe, err))
		return -1;
	if (!site_is_syscall(site))
		return add_to_place(sorting, use, 0, err);
	for (uint32_t number = site->first; number <= MIN(site->last, SYSCALL_ROWS - 1); number++)
		if (add_to_place(sorting, use, site->is_compat * SYSCALL_ROWS + number, err))
			return -1;
	return 0;
}

/*
 * What a tracepoint's program may read depends on the tracepoint, so it has one body. A raw one has
 * no cookie either, on older kernels.
 */
static struct open_batch *batch_for(struct sorting *sorting, const struct place *place,
				    size_t instructions, struct error *err)
{
	const struct kernel_site *site = first_use(place)->site;
	const uint32_t key = site == &sample_site ? UINT32_MAX : site->kind;
	struct open_batch *open = table_find(&sorting->batch_by_key, table_key(key));

	if (open && site->kind != KERNEL_RAW_TRACEPOINT && site->kind != KERNEL_TRACEPOINT &&
	    (site_is_syscall(site) || site->kind == KERNEL_MANUAL ||
	     open->instructions + instructions <= MOST_INSTRUCTIONS))
		return open;
	if (open)
		table_remove(&sorting->batch_by_key, table_key(key));
	open = add_zeros(&sorting->batches, sizeof(*open), err);
	if (!open || table_add(&sorting->batch_by_key, table_key(key), open, err))
		return NULL;
	open->batch.engine = sorting->engine;
	return open;
}

static struct body *add_body(struct sorting *sorting, struct place *place, struct bytes code,
			     struct error *err)
{
	size_t instructions = code.size / sizeof(struct bpf_insn);
	struct open_batch *open = batch_for(sorting, place, instructions, err);
	struct body *body;

	if (!open || list_append(&open->batch.bodies, place, err))
		return NULL;
	open->instructions += instructions;
	body = malloc(sizeof(*body));
	if (!body || table_add(&sorting->body_by_code, code, body, err)) {
		free(body);
		error_no_memory(err);
		return NULL;
	}
	*body = (struct body){ open, open->batch.bodies.count };
	return body;
}

static int add_to_batch(struct sorting *sorting, struct place *place, struct error *err)
{
	const struct kernel_site *site = first_use(place)->site;
	struct ebpf_emitter *out = &sorting->trial.emitter;
	struct ebpf_program *program;
	struct body *body;
	struct bytes code;

	/* This sets apart the bodies that cannot share a program. */
	ebpf_set(out, R0, site == &sample_site ? UINT32_MAX : site->kind);
	ebpf_set(out, R0, site->kind == KERNEL_RAW_TRACEPOINT ? (uintptr_t)place : 0);
	emit_body(&sorting->trial, sorting->engine, place);
	program = ebpf_finish(out, err);
	if (sorting->trial.error.code)
		*err = sorting->trial.error;
	if (!program || sorting->trial.error.code) {
		free(program);
		return -1;
	}
	code = (struct bytes){ program->code, program->count * sizeof(struct bpf_insn) };
	body = table_find(&sorting->body_by_code, code);
	if (!body)
		body = add_body(sorting, place, code, err);
	free(program);
	if (!body)
		return -1;
	place->selector = body->number << 32 | first_use(place)->probe->entry;
	return list_append(&body->batch->batch.places, place, err);
}

static int sort_and_attach(struct sorting *sorting, struct error *err)
{
	struct in_kernel *kernel = sorting->engine->kernel;
	size_t first = kernel->uses_attached;
	struct open_batch *open;
	struct place *place;

	kernel->uses_attached = kernel->uses.count;
	for (size_t i = first; i < kernel->uses.count; i++)
		if (add_use(sorting, kernel->uses.items[i], err))
			return -1;
	list_for_each(place, &sorting->places)
		if (add_to_batch(sorting, place, err))
			return -1;
	list_for_each(open, &sorting->batches)
		if (batch_attach(&open->batch, err))
			return -1;
	return 0;
}

static void free_place(void *item)
{
	struct place *place = item;

	list_release(&place->uses, NULL);
	free(place);
}

static void free_batch(void *item)
{
	struct open_batch *open = item;

	list_release(&open->batch.places, NULL);
	list_release(&open->batch.bodies, NULL);
	free(open);
}

int places_attach(struct d_engine *engine, struct error *err)
{
	struct sorting sorting = { engine, .trial.engine = engine->kernel->base };
	int result = sort_and_attach(&sorting, err);

	buffer_release(&sorting.trial.routines);
	table_release(&sorting.body_by_code, free);
	table_release(&sorting.batch_by_key, NULL);
	table_release(&sorting.place_by_key, NULL);
	list_release(&sorting.batches, free_batch);
	list_release(&sorting.places, free_place);
	return result;
}
