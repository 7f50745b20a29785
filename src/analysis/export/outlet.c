#include "analysis/export/outlet.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "analysis/render.h"
#include "base/file.h"

#define WRITE_SIZE (64 << 10)

int refuse_existing(const char *path, struct error *err)
{
	return error_set(err, EEXIST,
			 "%s already exists\nChoose another output, or replace it with `--force`.",
			 path);
}

static int open_existing(struct outlet *outlet, bool force, bool regular_only, struct error *err)
{
	struct stat status;

	if (stat(outlet->name, &status))
		return error_errno(err, "cannot write %s", outlet->name);
	if (!S_ISREG(status.st_mode) && regular_only)
		return error_set(err, EINVAL, "%s is not a regular file", outlet->name);
	if (S_ISREG(status.st_mode) && status.st_size && !force)
		return refuse_existing(outlet->name, err);
	outlet->fd = open(outlet->name, O_WRONLY | O_TRUNC | O_NOCTTY | O_CLOEXEC);
	if (outlet->fd < 0)
		return error_errno(err, "cannot write %s", outlet->name);
	outlet->if_unfinished = S_ISREG(status.st_mode) ? OUTLET_EMPTY : OUTLET_KEEP;
	return 0;
}

int outlet_open(struct outlet *outlet, const char *path, bool force, bool regular_only,
		struct error *err)
{
	outlet->name = path ? path : "standard output";
	outlet->fd = path ? open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666)
			  : fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	if (outlet->fd >= 0)
		outlet->if_unfinished = path ? OUTLET_REMOVE : OUTLET_KEEP;
	else if (errno != EEXIST)
		return error_errno(err, "cannot write %s", outlet->name);
	else if (open_existing(outlet, force, regular_only, err))
		return -1;
	outlet->open = true;
	outlet->terminal = isatty(outlet->fd);
	return 0;
}

static int flush(struct outlet *outlet, struct error *err)
{
	if (outlet->terminal && !outlet->text.failed) {
		struct buffer raw = outlet->text;

		outlet->text = (struct buffer){ 0 };
		render_printable(&outlet->text, buffer_bytes(&raw), "\n");
		buffer_release(&raw);
	}
	if (buffer_check(&outlet->text, err))
		return -1;
	if (fd_write_all(outlet->fd, buffer_bytes(&outlet->text)))
		return error_errno(err, "cannot write %s", outlet->name);
	buffer_truncate(&outlet->text, 0);
	return 0;
}

int outlet_drain(struct outlet *outlet, struct error *err)
{
	bool due = outlet->text.size >= WRITE_SIZE || outlet->terminal || outlet->text.failed;

	return due ? flush(outlet, err) : 0;
}

int outlet_finish(struct outlet *outlet, struct error *err)
{
	if (!outlet->open)
		return 0;
	if (flush(outlet, err))
		return -1;
	outlet->open = false;
	/* Network file systems report a full disk only now. */
	if (close(outlet->fd))
		return error_errno(err, "cannot write %s", outlet->name);
	outlet->if_unfinished = OUTLET_KEEP;
	return 0;
}

void outlet_release(struct outlet *outlet)
{
	if (outlet->open)
		close(outlet->fd);
	/* The name of a file that we did not create may be a link, such as /dev/stdout. */
	if (outlet->if_unfinished == OUTLET_EMPTY)
		(void)!truncate(outlet->name, 0);
	if (outlet->if_unfinished == OUTLET_REMOVE)
		unlink(outlet->name);
	buffer_release(&outlet->text);
}
