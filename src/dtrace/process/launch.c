#include "dtrace/process/launch.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include "base/atomic.h"
#include "base/raw.h"

#define SPARE_VARIABLES 8
#define NOT_RUNNABLE 127

/* Shared with the child, where it has the same address. */
struct launch_page {
	bool may_run;
	int failure;
	size_t used;
	char texts[256 << 10];
	char *environment[];
};

static bool find_program(const char *file, struct path *found)
{
	char *path = program_find(file);
	struct stat status;

	snprintf(found->text, sizeof(found->text), "%s", path ? path : "");
	free(path);
	if (stat(found->text, &status))
		return false;
	errno = EACCES;
	return S_ISREG(status.st_mode) && !access(found->text, X_OK);
}

/* As a shell would, and with no lock that another thread may have had at the fork. */
static void complain(const char *program, const char *cause)
{
	const char *const parts[] = { "failed to execute ", program, ": ", cause, "\n" };

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++)
		(void)!write(STDERR_FILENO, parts[i], strlen(parts[i]));
}

/* A stop comes after the system call that asks for it, so probes see nothing of the wait. */
static _Noreturn void wait_and_run(const struct launch *launch, char *const *arguments,
				   pid_t parent)
{
	struct sigaction action;

	for (int number = 1; number < NSIG; number++)
		if (!sigaction(number, NULL, &action) && action.sa_handler != SIG_IGN)
			signal(number, SIG_DFL);
	prctl(PR_SET_NAME, basename(launch->program.text));
	prctl(PR_SET_PDEATHSIG, SIGCONT);
	for (pid_t self = getpid(); !load_acquire(&launch->page->may_run); kill(self, SIGSTOP))
		if (getppid() != parent)
			_exit(NOT_RUNNABLE);
	execve(launch->program.text, arguments, launch->page->environment);
	launch->page->failure = errno;
	complain(launch->program.text, strerrordesc_np(errno));
	_exit(NOT_RUNNABLE);
}

int launch_hold(struct launch *launch, const char *file, char *const *arguments, struct error *err)
{
	pid_t parent = getpid();
	size_t count = 0;
	siginfo_t stop;

	if (!find_program(file, &launch->program))
		return error_errno(err, "failed to execute %s", file);
	for (size_t i = 1; arguments[0] && arguments[i]; i++)
		buffer_printf(&launch->words, " %s", arguments[i]);
	while (environ && environ[count])
		count++;
	launch->page_size = sizeof(*launch->page) + (count + SPARE_VARIABLES + 1) * sizeof(char *);
	launch->page =
		raw_map(launch->page_size, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1);
	if (!launch->page)
		return error_no_memory(err);
	for (size_t i = 0; i < count; i++)
		launch->page->environment[i] = environ[i];
	launch->pid = fork();
	if (!launch->pid)
		wait_and_run(launch, arguments, parent);
	if (launch->pid < 0)
		return error_errno(err, "failed to execute %s", file);
	TEMP_FAILURE_RETRY(waitid(P_PID, (id_t)launch->pid, &stop, WSTOPPED | WEXITED | WNOWAIT));
	return 0;
}

char *const *launch_environment(const struct launch *launch)
{
	return launch->page->environment;
}

/* Where the variable is, or else the end. */
static char **find_variable(const struct launch *launch, const char *name)
{
	char **entry = launch->page->environment;

	while (*entry &&
	       (strncmp(*entry, name, strlen(name)) != 0 || (*entry)[strlen(name)] != '='))
		entry++;
	return entry;
}

static int set(struct launch *launch, const char *name, const char *before, const char *value,
	       struct error *err)
{
	struct launch_page *page = launch->page;
	char **entry = find_variable(launch, name), *text = page->texts + page->used;
	size_t room = sizeof(page->texts) - page->used;
	size_t size =
		(size_t)snprintf(text, room, "%s=%s%s%s", name, before, *before ? ":" : "", value) +
		1;

	if (size > room || (char *)(entry + 2) > (char *)page + launch->page_size)
		return error_set(err, E2BIG, "cannot set %s for the command: it is too long", name);
	page->used += size;
	*entry = text;
	return 0;
}

int launch_set_variable(struct launch *launch, const char *name, const char *value,
			struct error *err)
{
	return set(launch, name, "", value, err);
}

int launch_extend_variable(struct launch *launch, const char *name, const char *item,
			   struct error *err)
{
	const char *old = *find_variable(launch, name);

	return set(launch, name, old ? old + strlen(name) + 1 : "", item, err);
}

void launch_go(struct launch *launch)
{
	store_release(&launch->page->may_run, true);
	kill(launch->pid, SIGCONT);
}

int launch_failure(const struct launch *launch)
{
	return launch->page->failure;
}

void launch_release(struct launch *launch)
{
	if (launch->page)
		munmap(launch->page, launch->page_size);
	launch->page = NULL;
	buffer_release(&launch->words);
}
