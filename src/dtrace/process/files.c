#include "dtrace/process/files.h"

#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/proc.h"
#include "base/text.h"
#include "kernel/sources/binary.h"

/* Compiled clauses and filters, which libsillage maps. */
#define OUR_CODE "/memfd:sillage-"
#define LARGEST_LISTING (16 << 20)
/* These two are the kernel's. */
#define SCRIPT_LINE_SIZE 256
#define MOST_INTERPRETERS 4

static int add(const char *path, const char *known_as, bool is_program, struct list *files,
	       struct error *err)
{
	const char *name = basename(known_as);
	struct loaded_file *file;
	struct stat status;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return 0;
	list_for_each(file, files)
		if (file->inode == status.st_ino && !strcmp(file->name, name))
			return 0;
	file = malloc(sizeof(*file) + strlen(path) + strlen(name) + 2);
	if (!file || list_append(files, file, err)) {
		free(file);
		return error_no_memory(err);
	}
	file->inode = status.st_ino;
	file->is_program = is_program;
	file->name = memcpy(stpcpy(file->path, path) + 1, name, strlen(name) + 1);
	return 0;
}

/* Under the name that /proc will show. */
static int add_resolved(const char *path, bool is_program, struct list *files, struct error *err)
{
	char real[PATH_MAX];

	return realpath(path, real) ? add(real, real, is_program, files, err) : 0;
}

int files_add(const char *path, struct list *files, struct error *err)
{
	return add_resolved(path, false, files, err);
}

int files_add_copy(const struct loaded_file *file, struct list *files, struct error *err)
{
	return add(file->path, file->name, file->is_program, files, err);
}

int files_add_mapped(pid_t pid, const struct mapped *mapped, struct list *files, struct error *err)
{
	struct stat program;

	if (!mapped->is_code || !mapped->inode || starts_with(mapped->path, OUR_CODE))
		return 0;
	return add(mapped_file(pid, mapped).text, mapped->path,
		   !stat(proc_path(pid, "exe").text, &program) && program.st_ino == mapped->inode,
		   files, err);
}

struct search {
	struct list *files;
	struct error *err;
};

static int add_visited(pid_t pid, const struct mapped *mapped, void *context)
{
	struct search *search = context;

	return files_add_mapped(pid, mapped, search->files, search->err);
}

int files_of_process(pid_t pid, struct list *files, struct error *err)
{
	struct search search = { files, err };

	return pid < 0 ? maps_visit_all(add_visited, &search)
		       : maps_visit(pid, add_visited, &search);
}

/* Replaces the path of a `#!` script with that of its interpreter. */
static bool follow_script(char path[PATH_MAX])
{
	int fd = open(path, O_RDONLY | O_CLOEXEC);
	char line[SCRIPT_LINE_SIZE + 1] = "", *start;

	if (fd < 0)
		return false;
	(void)!read(fd, line, SCRIPT_LINE_SIZE);
	close(fd);
	if (strncmp(line, "#!", 2) != 0)
		return false;
	start = line + 2 + strspn(line + 2, " \t");
	start[strcspn(start, " \t\n")] = '\0';
	return realpath(start, path);
}

static bool find_loader(const char *program, char loader[PATH_MAX])
{
	struct binary binary;
	struct error ignored;
	GElf_Phdr segment;

	memset(loader, 0, PATH_MAX);
	if (!binary_open(&binary, program, &ignored))
		for (int i = 0; gelf_getphdr(binary.elf, i, &segment); i++)
			if (segment.p_type == PT_INTERP)
				(void)!pread(binary.fd, loader, MIN(segment.p_filesz, PATH_MAX - 1),
					     (off_t)segment.p_offset);
	binary_close(&binary);
	return *loader;
}

/* As ldd(1) does. A loader that fails lists nothing, and will say why when the command runs. */
static int ask_loader(char *loader, char *program, char *const *environment, struct buffer *listing,
		      struct error *err)
{
	char *arguments[] = { loader, (char *)"--list", program, NULL };
	posix_spawn_file_actions_t actions;
	int ends[2], result;
	pid_t pid = 0;

	if (pipe2(ends, O_CLOEXEC))
		return error_errno(err, "cannot list the libraries of %s", program);
	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
	posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
	if (posix_spawn(&pid, loader, &actions, NULL, arguments, environment))
		pid = 0;
	posix_spawn_file_actions_destroy(&actions);
	close(ends[1]);
	result = fd_read_all(ends[0], loader, LARGEST_LISTING, listing, err);
	close(ends[0]);
	if (pid)
		TEMP_FAILURE_RETRY(waitpid(pid, NULL, 0));
	return result;
}

/* "\tNAME => PATH (0xADDRESS)", or the same with no name. */
static int add_listed(char *line, struct list *files, struct error *err)
{
	char *arrow = strstr(line, " => "), *end = strrchr(line, '(');

	if (!end || end == line || !strchr(line, '/'))
		return 0;
	end[-1] = '\0';
	return files_add(arrow ? arrow + strlen(" => ") : line + 1, files, err);
}

int files_of_program(const char *program, char *const *environment, struct list *files,
		     struct error *err)
{
	char path[PATH_MAX], loader[PATH_MAX];
	struct buffer listing = { 0 };
	int result;

	if (!realpath(program, path))
		return 0;
	for (int i = 0; i < MOST_INTERPRETERS && follow_script(path); i++)
		continue;
	result = add_resolved(path, true, files, err);
	if (!result && find_loader(path, loader))
		result = ask_loader(loader, path, environment, &listing, err);
	for (char *rest = listing.data; !result && rest;)
		result = add_listed(strsep(&rest, "\n"), files, err);
	buffer_release(&listing);
	return result;
}
