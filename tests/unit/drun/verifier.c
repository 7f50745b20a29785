/* Every routine, at the deepest that it can be called, in every kind of program. */
#include <stdlib.h>
#include <unistd.h>

#include "../unit.h"
#include "bpf/emit.h"
#include "dtrace/engine/engine.h"
#include "kernel/engine.h"

/* The predicate is never true, but the verifier cannot know. */
static struct ebpf_program *calling_everything(bool copies_out)
{
	struct ebpf_emitter out = { 0 };
	struct ebpf_label end = ebpf_label_create(&out);
	struct ebpf_program *program;
	struct error err;

	ebpf_alu(&out, BPF_MOV, BPF_REG_6, BPF_REG_1);
	ebpf_alu(&out, BPF_MOV, BPF_REG_7, BPF_REG_2);
	ebpf_load(&out, 8, BPF_REG_0, BPF_REG_7, sizeof(struct d_frame));
	ebpf_jump_imm(&out, BPF_JEQ, BPF_REG_0, 0, end);
	for (int routine = 0; routine < D_ROUTINE_COUNT; routine++) {
		if (!copies_out && (routine == D_COPYOUT || routine == D_COPYOUTSTR))
			continue;
		ebpf_alu(&out, BPF_MOV, BPF_REG_1, BPF_REG_6);
		for (int argument = BPF_REG_2; argument <= BPF_REG_5; argument++)
			ebpf_load(&out, 8, argument, BPF_REG_7, (int16_t)(8 * argument));
		ebpf_call(&out, routine);
	}
	ebpf_label_place(&out, end);
	ebpf_exit(&out);
	program = ebpf_finish(&out, &err);
	assert_non_null(program);
	return program;
}

static void load_with(const char *name, const struct kernel_site *site, bool copies_out)
{
	static const struct list no_aggregations;
	const struct d_image image = { { 256, 8, 8, 1024, 8, 64, 64, 64, 64, 64, true, true },
				       .aggregations = &no_aggregations };
	const struct d_options options = { true,      D_POLICY_SWITCH, false,	  D_DEFAULT,
					   D_DEFAULT, D_DEFAULT,       D_DEFAULT, D_DEFAULT,
					   D_DEFAULT, D_DEFAULT };
	const struct d_probe error = { D_PROBE_ERROR, "dtrace", "", "", "ERROR" };
	const struct d_probe probe = { 4, site ? "test" : "profile", "", "", name };
	const struct kernel_event event = { { name, (struct sillage_field[]){ { NULL } } },
					    site,
					    1 };
	struct ebpf_program *code = calling_everything(copies_out);
	struct d_clause clause = { .code = code };
	const struct list clauses = { (void *[]){ &clause }, 1 };
	struct error err;
	struct d_engine *engine = d_engine_create(&image, &clauses, &options, &err);
	int result;

	assert_int_equal(d_engine_enable(engine, &clause, &probe, &err), 1);
	assert_int_equal(d_engine_enable(engine, &clause, &error, &err), 2);
	if (site)
		assert_int_equal(d_engine_locate(engine, &probe, &event, getpid(), &err), 0);
	result = d_engine_start(engine, &err);
	d_engine_destroy(engine);
	free(code);
	if (result && (err.code == EPERM || err.code == ENOTSUP))
		skip();
	if (result)
		fail_msg("%s", err.message);
}

TEST(tick_passes)
{
	load_with("tick-1h", NULL, false);
}

/* Some kernels refuse that to anybody. */
TEST(copying_out_passes)
{
	load_with("tick-1h", NULL, true);
}

TEST(profile_passes)
{
	load_with("profile-1h", NULL, false);
}

TEST(system_call_passes)
{
	load_with("return",
		  &(struct kernel_site){ KERNEL_SYSCALL_EXIT, .first = 1000, .last = 1000 }, false);
}

TEST(probe_in_a_file_passes)
{
	/* The file's header is mapped, and never run. */
	load_with("entry", &(struct kernel_site){ KERNEL_UPROBE, "/proc/self/exe", .offset = 9 },
		  false);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(tick_passes),
		cmocka_unit_test(copying_out_passes),
		cmocka_unit_test(profile_passes),
		cmocka_unit_test(system_call_passes),
		cmocka_unit_test(probe_in_a_file_passes),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
