#include "rig.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>
#include <sys/user.h>

#include "base/atomic.h"
#include "base/raw.h"
#include "kernel/engine.h"

#define VALUE(...) (&(const struct kernel_value){ __VA_ARGS__ })
#ifdef __x86_64__
#define REGISTER(name) VALUE(KERNEL_REGISTER, .number = offsetof(struct user_regs_struct, name))
#else
#define REGISTER(name) VALUE(KERNEL_REGISTER) /* the kernel's engine is refused */
#endif
#define NAME_SPECIFIER 3
#define MOST_THREADS 16

struct rig rig;

static struct kernel_value password;
static const struct kernel_event event = {
	{ "test:fire",
	  (const struct sillage_field[]){
		  { "first", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 8 },
		  { "second", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 8 },
		  { "text", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
		  { NULL } } },
	&(const struct kernel_site){
		KERNEL_SYSCALL_ENTRY, .first = SYS_getppid, .last = SYS_getppid,
		.fetches = (const struct kernel_fetch[]){ { REGISTER(rdi) },
							  { REGISTER(rsi) },
							  { REGISTER(rdx), true } },
		.condition = VALUE(KERNEL_EQUAL, .left = REGISTER(r10), .right = &password) },
	1
};

static const struct d_probe probes[] = {
	{ D_PROBE_BEGIN, "dtrace", "", "", "BEGIN" }, { D_PROBE_END, "dtrace", "", "", "END" },
	{ D_PROBE_ERROR, "dtrace", "", "", "ERROR" }, { 4, "test", "", "", "fire", &event.class },
	{ 5, "profile", "", "", "tick-1ms" },
};
static const struct d_probe *const fire = &probes[3];

static struct d_host host;
static struct d_compiler *compiler;
static cpu_set_t all_cpus;
static __thread struct d_thread this_thread;

static int match(struct d_host *asker UNUSED, const struct d_description *description,
		 struct list *found, struct error *err)
{
	for (size_t i = 0; i < ARRAY_SIZE(probes); i++)
		if (!strcmp(description->name, probes[i].name) &&
		    list_append(found, (void *)&probes[i], err))
			return -1;
	return 0;
}

int rig_own(void **state UNUSED)
{
	rig = (struct rig){ { false, D_POLICY_SWITCH, false, D_DEFAULT, D_DEFAULT, D_DEFAULT,
			      D_DEFAULT, D_DEFAULT, D_DEFAULT, D_DEFAULT },
			    256 };
	arc4random_buf(&password.number, sizeof(password.number));
	return sched_getaffinity(0, sizeof(all_cpus), &all_cpus);
}

int rig_kernel(void **state)
{
	int result = rig_own(state);

	rig.options.in_kernel = true;
	return result;
}

static void end_program(void)
{
	if (rig.mapping.state) {
		struct d_files files = d_engine_files(rig.engine);

		munmap(rig.mapping.state, files.state_size);
		munmap((void *)rig.mapping.code, files.code_size);
	}
	d_engine_destroy(rig.engine);
	if (compiler)
		d_compiler_destroy(compiler);
	buffer_release(&rig.route);
	rig.mapping = (struct d_mapping){ 0 };
	rig.engine = NULL;
	compiler = NULL;
}

int rig_release(void **state UNUSED)
{
	end_program();
	buffer_release(&rig.output);
	return sched_setaffinity(0, sizeof(all_cpus), &all_cpus);
}

static bool enable(const struct d_program *program, struct error *err)
{
	const struct d_clause *clause;
	const struct d_probe *probe;
	bool fires = false;

	list_for_each(clause, &program->clauses) {
		struct list found = { 0 };

		for (size_t i = 0; i < clause->description_count; i++)
			match(&host, &clause->descriptions[i], &found, err);
		list_for_each(probe, &found) {
			assert_true(d_engine_enable(rig.engine, clause, probe, err) > 0);
			fires |= probe == fire;
		}
		list_release(&found, NULL);
	}
	return fires;
}

/* As a traced program does. */
static void map_files(struct error *err)
{
	struct d_files files = d_engine_files(rig.engine);

	rig.mapping = (struct d_mapping){
		raw_map(files.state_size, PROT_READ | PROT_WRITE, MAP_SHARED, files.state),
		raw_map(files.code_size, PROT_READ | PROT_EXEC, MAP_PRIVATE, files.code), true,
		getpid()
	};
	assert_int_equal(d_engine_route(rig.engine, fire, &event.class, &rig.route, err), 0);
	assert_true(d_mapping_is_valid(&rig.mapping, files.state_size, files.code_size));
	assert_true(d_route_is_valid(&rig.mapping, (void *)rig.route.data, rig.route.size));
}

int rig_try_start(const char *text)
{
	const struct d_source source = { { text, strlen(text) }, .last_part = NAME_SPECIFIER };
	const struct d_program *program;
	const struct d_image *image;
	struct d_diagnosis diagnosis;
	struct error err;
	bool fires;

	end_program();
	/* qemu-user lacks the system calls with which our own engine copies in and out. */
	if ((strstr(text, "copyin") || strstr(text, "copyout")) &&
	    syscall(SYS_process_vm_readv, getpid(), NULL, 0, NULL, 0, 0) && errno == ENOSYS)
		skip();
	host = (struct d_host){ match, .string_size = rig.string_size, 20, 20, 20, 256, 65536 };
	compiler = d_compiler_create(&host, &err);
	program = d_compile(compiler, &source, &diagnosis, &err);
	image = program ? d_link(compiler, &diagnosis, &err) : NULL;
	if (!image && strstr(err.message, "is only for x86-64"))
		skip();
	if (!image) {
		fail_msg("%s: %s", text, err.message);
		return EINVAL;
	}
	rig.engine = d_engine_create(image, &program->clauses, &rig.options, &err);
	fires = enable(program, &err);
	if (fires && rig.options.in_kernel)
		assert_int_equal(d_engine_locate(rig.engine, fire, &event, 0, &err), 0);
	if (!d_engine_start(rig.engine, &err)) {
		if (fires && !rig.options.in_kernel)
			map_files(&err);
		return 0;
	}
	if (rig.options.in_kernel && (err.code == EPERM || err.code == ENOTSUP))
		skip();
	if (err.code == EPROTO)
		fail_msg("%s", err.message);
	return err.code;
}

void rig_start(const char *program)
{
	assert_int_equal(rig_try_start(program), 0);
}

NOINLINE void rig_fire(int64_t first, int64_t second, const char *text)
{
	const uint64_t image[] = { first, second, (uintptr_t)text };

	if (rig.options.in_kernel)
		syscall(SYS_getppid, first, second, text, password.number);
	else
		d_fire(&rig.mapping, (void *)rig.route.data, image, __builtin_return_address(0),
		       &this_thread);
}

void rig_stop(void)
{
	struct error err;

	assert_int_equal(d_engine_stop(rig.engine, &err), 0);
}

static void print_datum(const struct d_datum *datum, const char *data)
{
	int64_t value = 0;

	if (datum->size > sizeof(value) || datum->alignment == 1) {
		buffer_printf(&rig.output, "%.*s ", (int)datum->size, data);
	} else if (datum->size) {
		memcpy(&value, data, datum->size);
		buffer_printf(&rig.output, "%lld ",
			      datum->size == 4 ? (long long)(int32_t)value : (long long)value);
	}
}

static int print_record(const struct d_record *record, void *unused UNUSED)
{
	const struct d_clause *clause = record->enabling->clause;

	if (record->fault) {
		buffer_printf(&rig.output, "!%u@%llx ", record->fault->fault,
			      (unsigned long long)record->fault->value);
		return 0;
	}
	for (const struct d_action *action = clause->actions;
	     action < clause->actions + clause->action_count; action++)
		for (size_t i = 0; i < action->datum_count; i++)
			print_datum(&action->data[i],
				    (char *)record->data + action->data[i].offset);
	return 0;
}

const char *rig_drain(void)
{
	struct error err;

	buffer_puts(&rig.output, "");
	buffer_truncate(&rig.output, 0);
	assert_int_equal(d_engine_drain(rig.engine, print_record, NULL, &err), 0);
	return rig.output.data;
}

const char *rig_run(const char *program)
{
	rig_start(program);
	rig_stop();
	return rig_drain();
}

uint64_t rig_drops(enum d_drop kind)
{
	uint64_t count = 0;

	for (uint32_t cpu = 0; cpu < d_engine_cpu_count(rig.engine); cpu++)
		count += d_engine_drops(rig.engine, kind, cpu);
	return count;
}

struct sums {
	int64_t *values;
	size_t keys, words;
};

static int add_delta(const struct d_delta *delta, void *context)
{
	const struct sums *sums = context;
	uint64_t key = delta->key.size > 8 ? ((const uint64_t *)delta->key.data)[1] : 0;

	assert_true(key < sums->keys);
	assert_int_equal(delta->aggregation->aggregator.words, sums->words);
	for (size_t i = 0; i < sums->words; i++)
		((uint64_t *)sums->values)[key * sums->words + i] += delta->values[i];
	return 0;
}

void rig_sum(int64_t *sums, size_t keys, size_t words)
{
	struct error err;

	assert_int_equal(
		d_engine_snapshot(rig.engine, add_delta, &(struct sums){ sums, keys, words }, &err),
		0);
}

void stay_on_one_cpu(void)
{
	cpu_set_t one;

	CPU_ZERO(&one);
	CPU_SET(sched_getcpu(), &one);
	assert_int_equal(sched_setaffinity(0, sizeof(one), &one), 0);
}

static struct {
	void (*run)(size_t);
	size_t ended;
} crowd;

static void *run_one(void *number)
{
	crowd.run((uintptr_t)number);
	fetch_add(&crowd.ended, 1);
	return NULL;
}

void run_threads(size_t count, void (*run)(size_t), void (*meanwhile)(void))
{
	pthread_t threads[MOST_THREADS];

	crowd.run = run;
	crowd.ended = 0;
	for (size_t i = 0; i < count; i++)
		assert_int_equal(pthread_create(&threads[i], NULL, run_one, (void *)i), 0);
	while (meanwhile && load_acquire(&crowd.ended) < count)
		meanwhile();
	for (size_t i = 0; i < count; i++)
		pthread_join(threads[i], NULL);
}
