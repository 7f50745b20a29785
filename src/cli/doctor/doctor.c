#include <stdio.h>
#include <stdlib.h>

#include "base/units.h"
#include "cli/doctor/exam.h"
#include "cli/groups.h"

enum {
	KERNEL = 'k',
	TIMEOUT = OPTION_LONG_ONLY
};

#define DEFAULT_PATIENCE_US 20000000

static const struct command_option options[] = {
	{ KERNEL, "kernel", NULL, "Count what kernel tracing lacks among the problems" },
	{ TIMEOUT, "timeout", "TIME", "Give the daemon TIME to answer, not 20s" },
	{ 0 },
};

static int examine(struct exam *exam, struct error *err)
{
	const size_t *problems = &exam->findings.problems;
	bool is_in_reach;

	if (check_daemon(exam, err))
		return -1;
	is_in_reach = !exam->patient || check_process(exam);
	if (exam->daemon_answers && is_in_reach && check_sessions(exam, err))
		return -1;
	check_kernel(exam);
	if (exam->findings.is_incomplete)
		return error_no_memory(err);
	if (*problems)
		printf("\nFound %s problem%s.\n", format_count(*problems).text, plural(*problems));
	else
		printf("\nFound no problem.%s\n",
		       exam->patient ? "" : " `sillage doctor PID` also examines a program.");
	return *problems ? STATUS_WARNING : STATUS_OK;
}

static void release(struct exam *exam)
{
	schema_release_list(&session_schema, &exam->sessions);
	schema_release_list(&trigger_schema, &exam->triggers);
	list_release(&exam->classes, free);
	schema_release(&inventory_schema, &exam->inventory);
	schema_release_list(&event_info_schema, &exam->events);
	for (size_t i = 0; i < ARRAY_SIZE(exam->kernel_events); i++)
		schema_release_list(&event_info_schema, &exam->kernel_events[i]);
}

static int read_patient(const char *text, struct patient *patient, struct error *err)
{
	uint64_t pid;

	if (parse_count(text, &pid, err) || !pid || pid > INT32_MAX)
		return error_set(err, EINVAL, "`%.64s` is not a process id", text);
	return patient_read((pid_t)pid, patient, err);
}

static int run(struct arguments *arguments, struct error *err)
{
	const char *timeout = arguments_value(arguments, TIMEOUT), *pid = arguments->operands[0];
	struct patient patient = { 0 };
	struct exam exam = {
		.patient = pid ? &patient : NULL,
		.wants_kernel = arguments_find(arguments, KERNEL) != NULL,
		.patience_us = DEFAULT_PATIENCE_US,
	};
	int result;

	if (arguments_limit(arguments, 1, err))
		return -1;
	if (timeout && parse_duration(timeout, &exam.patience_us, err))
		return error_prefix(err, "wrong value for `--timeout`");
	result = pid && read_patient(pid, &patient, err) ? -1 : examine(&exam, err);
	release(&exam);
	patient_release(&patient);
	return result;
}

static const struct command doctor_command = {
	.name = "doctor",
	.summary = "Find out why a trace is empty, or has holes",
	.usage = "[OPTIONS] [PID]",
	.description =
		"Examines the daemon, your sessions, their rules and buffers, and what the kernel\n"
		"allows, and gives a remedy for each problem. With PID, it also checks that this\n"
		"process can reach the daemon and that a session takes its events. It changes\n"
		"nothing, starts no daemon, and reads the process only through /proc. The exit\n"
		"status is 4 if it finds a problem.",
	.example = "sillage doctor \"$(pidof -s myapp)\"",
	.options = options,
	.run = run,
};

static const struct command *const commands[] = { &doctor_command, NULL };

const struct command_group doctor_commands = { "When something is missing", commands };
