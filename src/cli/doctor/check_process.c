/* Whether a process and the daemon can find each other. */
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "cli/doctor/exam.h"
#include "protocol/instance.h"

static bool is_same_file(const char *one, const char *other)
{
	struct stat first, second;

	return !stat(one, &first) && !stat(other, &second) && first.st_dev == second.st_dev &&
	       first.st_ino == second.st_ino;
}

static bool shares_our_home(const struct patient *patient)
{
	const struct path home = patient_path(patient, patient->home);
	char folder[32];

	if (!patient->has_board)
		return !patient->has_own_files && !strcmp(patient->home, instance_root());
	snprintf(folder, sizeof(folder), INSTANCE_FOLDER_PREFIX "%u", patient->board_owner);
	return is_same_file(path_join(home.text, folder).text,
			    path_join(instance_root(), folder).text);
}

static bool check_library(struct findings *findings, const struct patient *patient)
{
	if (patient->has_sillage)
		return true;
	if (patient->has_lttng)
		finding(findings, FINDING_PROBLEM,
			"process %d (%s) uses LTTng's own library, which only LTTng's daemon traces\n"
			"Build it again with `pkg-config --cflags --libs sillage`; its sources can "
			"stay as they are.",
			patient->pid, patient->name);
	else
		finding(findings, FINDING_PROBLEM,
			"process %d (%s) has no tracepoints: it has not loaded libsillage\n"
			"If it is a script or a launcher, examine its child. Else instrument it, "
			"or trace it as it is:\n"
			"sudo sillage record --syscall='*' -p %d",
			patient->pid, patient->name, patient->pid);
	return false;
}

static bool traces_kernel(const struct exam *exam)
{
	const struct session *session;

	list_for_each(session, &exam->sessions)
		if (session_has_domain(session, DOMAIN_KERNEL))
			return true;
	return exam->wants_kernel;
}

static void tell_of_container(struct findings *findings, const struct patient *patient)
{
	const struct path folder = path_join(instance_root(), INSTANCE_FOLDER_PREFIX "0");

	finding(findings, FINDING_PROBLEM,
		"process %d (%s) is in a container that cannot see the daemon: its %s is not this "
		"side's %s\n"
		"With root's daemon running, start the container again with its folder mounted:\n"
		"docker run -v %s:/run/sillage/" INSTANCE_FOLDER_PREFIX
		"0:ro -e SILLAGE_HOME=/run/sillage ...",
		patient->pid, patient->name, patient->home, instance_root(),
		shell_word(folder.text).text);
}

static bool check_home(struct findings *findings, const struct patient *patient)
{
	if (patient->is_board_removed) {
		finding(findings, FINDING_PROBLEM,
			"the folder of process %d (%s) in %s was removed, so it hears no daemon\n"
			"Restart it. If systemd did that at a logout, set RemoveIPC=no in "
			"logind.conf, or use a SILLAGE_HOME.",
			patient->pid, patient->name, patient->home);
		return false;
	}
	if (shares_our_home(patient))
		return true;
	if (patient->has_own_files &&
	    !is_same_file(patient_path(patient, patient->home).text, patient->home))
		tell_of_container(findings, patient);
	else
		finding(findings, FINDING_PROBLEM,
			"process %d (%s) has another home: it looks for daemons in %s, not in %s\n"
			"Run your commands with SILLAGE_HOME=%s, or restart it with "
			"SILLAGE_HOME=%s.",
			patient->pid, patient->name, patient->home, instance_root(),
			shell_word(patient->home).text, shell_word(instance_root()).text);
	return false;
}

static bool check_board(struct findings *findings, const struct patient *patient)
{
	if (!patient->has_board)
		finding(findings, FINDING_PROBLEM,
			"process %d (%s) hears no daemon: it has loaded no tracepoint yet, or could "
			"not make its folder in %s\n"
			"Let user %u write there, or start root's daemon first; then restart it.",
			patient->pid, patient->name, patient->home, patient->user);
	return patient->has_board;
}

/* A program follows the daemon of the user that it was when it started, and root's. */
static bool check_user(struct exam *exam)
{
	const struct patient *patient = exam->patient;
	const uid_t user =
		patient->has_board && patient->board_owner ? patient->board_owner : patient->user;
	char ours[INSTANCE_PATH_MAX];
	uid_t daemon_user = exam->daemon_user;

	/* In a user namespace, folders have the numbers of the outside. */
	if (patient->has_board && !instance_folder(daemon_user, ours))
		instance_path_split(path_join(ours, INSTANCE_BOARD).text, &daemon_user);
	if (!daemon_user || daemon_user == (patient->has_board ? patient->board_owner : user))
		return true;
	if (user == daemon_user)
		finding(&exam->findings, FINDING_PROBLEM,
			"process %d (%s) follows only root's daemon: it started as root, or without "
			"a folder of its own\nTrace it as root, or as a member of the tracing group.",
			patient->pid, patient->name);
	else
		finding(&exam->findings, FINDING_PROBLEM,
			"process %d (%s) is user %u's, and a daemon of user %u traces only that "
			"user's programs\n"
			"Run your commands as user %u, or use root's daemon, which traces everybody.",
			patient->pid, patient->name, user, exam->daemon_user, user);
	return false;
}

static void tell_of_state(struct findings *findings, const struct patient *patient)
{
	if (patient->is_stopped)
		finding(findings, FINDING_PROBLEM,
			"process %d (%s) is stopped, so it fires nothing\n"
			"`kill -CONT %d` lets it go on.",
			patient->pid, patient->name, patient->pid);
	if (patient->has_recorder)
		finding(findings, FINDING_NOTE,
			"process %d (%s) was started by `sillage record` or `sillage script`\n"
			"That needs no daemon, and says what it missed when it ends.",
			patient->pid, patient->name);
	if (patient->has_seccomp)
		finding(findings, FINDING_NOTE,
			"process %d (%s) has a seccomp filter\n"
			"It must allow Unix sockets, and the other calls listed in docs/users.md.",
			patient->pid, patient->name);
}

bool check_process(struct exam *exam)
{
	const struct patient *patient = exam->patient;
	struct findings *findings = &exam->findings;

	tell_of_state(findings, patient);
	if (!patient->is_readable) {
		if (!check_user(exam))
			return false;
		finding(findings, FINDING_NOTE,
			"you may not read the memory map of process %d (%s)\n"
			"Run this command as root to check its library and its home.\n"
			"If it started as root, only root's daemon traces it.",
			patient->pid, patient->name);
		return true;
	}
	if (!patient->has_sillage && traces_kernel(exam)) {
		finding(findings, FINDING_NOTE,
			"process %d (%s) has no tracepoints of Sillage's, so only kernel rules apply to it",
			patient->pid, patient->name);
		return true;
	}
	if (!check_library(findings, patient) || !check_home(findings, patient) ||
	    !check_board(findings, patient) || !check_user(exam))
		return false;
	finding(findings, FINDING_FINE, "process %d (%s) looks for its daemons here", patient->pid,
		patient->name);
	return true;
}
