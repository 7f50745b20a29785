/* Our own engine: the files and routes that processes run clauses from, the consumer included. */
#include <stdlib.h>

#include "base/raw.h"
#include "bpf/jit.h"
#include "broker/shared_file.h"
#include "druntime/code.h"
#include "druntime/fire.h"
#include "dtrace/engine/state.h"

#define CODE_ALIGNMENT 16

struct own_engine {
	struct shared_file state, code;
	struct d_mapping mapping;
	struct table clauses; /* struct d_clause_code, by the clause's address */
	struct table routes;  /* struct d_route of the probes that we fire, by id */
};

static __thread struct d_thread this_thread;

static int map_state(struct d_engine *engine, size_t size, struct error *err)
{
	if (!engine->own && !(engine->own = calloc(1, sizeof(*engine->own))))
		return error_no_memory(err);
	if (shared_file_create(&engine->own->state, "sillage-d-state", size, err))
		return -1;
	engine->state = engine->own->state.address;
	/* Where all shared memory is in huge pages, the few lines that are used would take many. */
	madvise(engine->state, size, MADV_NOHUGEPAGE);
	return 0;
}

static uint32_t align_code(struct buffer *out)
{
	static const char padding[CODE_ALIGNMENT];

	buffer_append(out, padding, -out->size % CODE_ALIGNMENT);
	return out->size;
}

static int add_clause(struct own_engine *own, const struct d_clause *clause, struct buffer *out,
		      struct error *err)
{
	struct d_clause_code *code;

	if (table_find(&own->clauses, table_key(clause)))
		return 0;
	code = calloc(1, sizeof(*code));
	if (!code || table_add(&own->clauses, table_key(clause), code, err)) {
		free(code);
		return error_no_memory(err);
	}
	code->program = align_code(out);
	buffer_append(out, clause->code, ebpf_program_size(clause->code));
	if (!EBPF_HAS_JIT)
		return 0;
	code->native = align_code(out);
	return ebpf_jit(clause->code, out, err);
}

static int write_code(struct d_engine *engine, struct buffer *out, struct error *err)
{
	const struct d_clause *clause;

	buffer_append(out, &(struct d_code){ D_VERSION, 0, engine->layout }, sizeof(struct d_code));
	list_for_each(clause, engine->clauses)
		if (add_clause(engine->own, clause, out, err))
			return -1;
	if (buffer_check(out, err))
		return -1;
	((struct d_code *)out->data)->size = out->size;
	return shared_file_create_fixed(&engine->own->code, "sillage-d-code", buffer_bytes(out),
					err);
}

static int map_code(struct d_engine *engine, struct error *err)
{
	struct own_engine *own = engine->own;
	size_t size = own->code.identity.size;
	const void *code = raw_map(size, PROT_READ | PROT_EXEC, MAP_PRIVATE, own->code.fd);

	own->mapping =
		(struct d_mapping){ engine->state, code, code != NULL, own->state.identity.id | 1 };
	if (!code && !(own->mapping.code = raw_map(size, PROT_READ, MAP_PRIVATE, own->code.fd))) {
		error_errno(err, "cannot map the clauses");
		close(own->code.fd);
		return -1;
	}
	return 0;
}

static struct d_feed feed_of(const struct d_input *input, const struct sillage_field *field,
			     const struct sillage_class *class)
{
	struct d_feed feed = { .to = input->offset, .length = field->length };

	for (const struct sillage_field *before = class->fields; before < field; before++)
		feed.from += field_image_size(before);
	if (field->shape == SILLAGE_SHAPE_SCALAR) {
		feed.size = field->size;
		feed.is_signed = field->type == SILLAGE_TYPE_SIGNED;
		feed.is_swapped = field->flags & SILLAGE_FIELD_BIG_ENDIAN &&
				  __BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__;
		if (feed.is_swapped || (feed.size != 8 && (feed.size != 4 || !feed.is_signed)))
			feed.kind = D_FEED_INTEGER;
		else
			feed.kind = feed.size == 8 ? D_FEED_WORD : D_FEED_INT;
	} else if (input->is_text && field->shape == SILLAGE_SHAPE_SEQUENCE &&
		   field > class->fields) {
		feed.kind = D_FEED_SEQUENCE;
		feed.size = field[-1].size;
	} else if (input->is_text) {
		feed.kind = field->shape == SILLAGE_SHAPE_STRING ? D_FEED_STRING : D_FEED_ARRAY;
	}
	return feed;
}

static bool is_plain(const struct d_engine *engine, const struct enabled_probe *probe,
		     const struct d_route *route, const struct list *inputs,
		     const struct sillage_class *class)
{
	const struct d_enabling *first = probe->enablings.items[0];
	const struct d_input *input;

	if (!EBPF_HAS_JIT || route->clause_count != 1 || route->activity != D_ACTIVE ||
	    route->clears_locals || engine->layout.only_cpu || first->clause->is_destructive)
		return false;
	list_for_each(input, inputs) {
		const struct sillage_field *field = input_field(input, class);

		if (field && feed_of(input, field, class).kind > D_FEED_INT)
			return false;
	}
	return true;
}

static int write_route(struct d_engine *engine, struct enabled_probe *probe,
		       const struct sillage_class *class, struct buffer *out, struct error *err)
{
	struct enabled_probe *error = engine_find_probe(engine, D_PROBE_ERROR);
	struct list inputs = { 0 };
	const struct d_enabling *enabling;
	const struct d_input *input;
	struct d_route route;

	if (probe_publish(engine, probe, err) || probe_inputs(probe, &inputs, err)) {
		list_release(&inputs, NULL);
		return -1;
	}
	route = (struct d_route){ probe->entry, probe_activity(probe),
				  .clause_count = probe->enablings.count,
				  .has_error_route = error && error != probe };
	list_for_each(input, &inputs)
		route.feed_count += input_field(input, class) != NULL;
	route.clears_locals = route.feed_count * sizeof(uint64_t) < engine->layout.locals_size;
	list_for_each(input, &inputs)
		route.clears_locals |= input->is_text;
	if (is_plain(engine, probe, &route, &inputs, class))
		route.plain_cpus = engine->layout.cpu_count;
	buffer_append(out, &route, sizeof(route));
	list_for_each(input, &inputs) {
		const struct sillage_field *field = input_field(input, class);

		if (field)
			buffer_append(out, (struct d_feed[]){ feed_of(input, field, class) },
				      sizeof(struct d_feed));
	}
	list_release(&inputs, NULL);
	list_for_each(enabling, &probe->enablings) {
		const struct d_clause_code *code =
			table_find(&engine->own->clauses, table_key(enabling->clause));

		if (!code)
			return error_set(err, EINVAL, "the clause at line %u was not linked",
					 enabling->clause->line);
		buffer_append(out, code, sizeof(*code));
	}
	return route.has_error_route ? write_route(engine, error, &error_class, out, err)
				     : buffer_check(out, err);
}

static int add_own_route(struct d_engine *engine, struct enabled_probe *probe, struct error *err)
{
	const struct sillage_class tick = { "tick", timer_fields };
	struct buffer route = { 0 };

	if (!write_route(engine, probe, probe->interval ? &tick : NULL, &route, err) &&
	    !table_add(&engine->own->routes, table_key(probe->probe->id), route.data, err))
		return 0;
	buffer_release(&route);
	return -1;
}

static int prepare(struct d_engine *engine, struct error *err)
{
	struct buffer code = { 0 };
	struct enabled_probe *probe;
	int result = write_code(engine, &code, err);

	buffer_release(&code);
	if (result || map_code(engine, err))
		return -1;
	list_for_each(probe, &engine->probes)
		if ((probe->probe->id < D_PROBE_ERROR || probe->interval) &&
		    add_own_route(engine, probe, err))
			return -1;
	return 0;
}

static int fire(struct d_engine *engine, struct enabled_probe *probe, struct error *err UNUSED)
{
	const struct d_route *route = table_find(&engine->own->routes, table_key(probe->probe->id));

	if (this_thread.pid && this_thread.pid != (uint32_t)getpid())
		this_thread = (struct d_thread){ 0 };
	errno = 0;
	d_fire(&engine->own->mapping, route, (uint64_t[]){ 0, TICK_PC },
	       __builtin_return_address(0), &this_thread);
	return 0;
}

static void release(struct d_engine *engine)
{
	struct own_engine *own = engine->own;

	if (!own)
		return;
	if (own->mapping.code) {
		munmap((void *)own->mapping.code, own->code.identity.size);
		close(own->code.fd);
	}
	shared_file_release(&own->state);
	table_release(&own->clauses, free);
	table_release(&own->routes, free);
	free(own);
}

/* The file is sparse: what is never touched costs nothing. */
const struct backend own_backend = {
	.most_size = 1ULL << 40,
	.aggregation_size = 64 << 20,
	.variable_size = 64 << 20,
	.map = map_state,
	.prepare = prepare,
	.fire = fire,
	.release = release,
};

struct d_files d_engine_files(const struct d_engine *engine)
{
	if (!load_acquire(&engine->is_started) || !engine->own)
		return (struct d_files){ 0 };
	return (struct d_files){ engine->own->state.fd, engine->own->code.fd,
				 engine->own->state.identity.size,
				 engine->own->code.identity.size };
}

int d_engine_route(struct d_engine *engine, const struct d_probe *probe,
		   const struct sillage_class *class, struct buffer *out, struct error *err)
{
	struct enabled_probe *enabled;
	int result;

	if (!d_engine_files(engine).state_size)
		return error_set(err, EINVAL, "no program is running on our own engine");
	pthread_mutex_lock(&engine->lock);
	enabled = engine_find_probe(engine, probe->id);
	result = enabled ? write_route(engine, enabled, class, out, err)
			 : error_set(err, ENOENT, "the probe `%s` is not enabled", probe->name);
	pthread_mutex_unlock(&engine->lock);
	return result;
}

void d_engine_forget(struct d_engine *engine, uint64_t token)
{
	if (!token || !d_engine_files(engine).state_size)
		return;
	for (uint64_t slot = 0; slot < engine_slots_used(engine); slot++) {
		struct d_claim *claim = engine_claim(engine, slot);

		if (load_acquire(&claim->owner) != token)
			continue;
		store_relaxed(&claim->half, 0);
		store_release(&claim->owner, 0);
	}
}
