#include "cli/run/preload.h"

#include <fcntl.h>
#include <gelf.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include "base/library.h"
#include "cli/report.h"

static const char *obstacle_in_elf(Elf *elf)
{
	GElf_Phdr segment;

	if (elf_kind(elf) != ELF_K_ELF)
		return NULL;
	if (gelf_getclass(elf) != ELFCLASS64)
		return "is a 32-bit program";
	for (int i = 0; gelf_getphdr(elf, i, &segment); i++)
		if (segment.p_type == PT_INTERP)
			return NULL;
	return "is statically linked";
}

static const char *obstacle_in(const char *path)
{
	const char *obstacle;
	struct stat status;
	Elf *elf;
	int fd;

	if (stat(path, &status) || !S_ISREG(status.st_mode))
		return NULL;
	if (status.st_mode & S_ISUID && status.st_uid != getuid())
		return "is setuid";
	if (status.st_mode & S_ISGID && status.st_gid != getgid())
		return "is setgid";
	if (getuid() && getxattr(path, "security.capability", NULL, 0) > 0)
		return "has file capabilities";
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return NULL;
	elf_version(EV_CURRENT);
	elf = elf_begin(fd, ELF_C_READ, NULL);
	obstacle = obstacle_in_elf(elf);
	elf_end(elf);
	close(fd);
	return obstacle;
}

static int append_to(void *environment UNUSED, const char *variable, const char *item,
		     struct error *err)
{
	const char *old = getenv(variable);
	char *value = old && *old ? text_format("%s:%s", old, item) : strdup(item);
	int result = !value || setenv(variable, value, true) ? error_no_memory(err) : 0;

	free(value);
	return result;
}

int preload_thread_probes(const char *program, struct error *err)
{
	char *path = program_find(program);
	const char *obstacle = path ? obstacle_in(path) : NULL;
	int result = library_preload(THREAD_PROBES_LIBRARY, append_to, NULL, err);

	if (!result && obstacle)
		report_warning("`%s` %s, so its threads and locks cannot be seen\n"
			       "The loader preloads no library into such a program.",
			       program, obstacle);
	free(path);
	return result;
}
