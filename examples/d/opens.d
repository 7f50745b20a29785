/*
 * Each file that is opened, or that cannot be.
 *
 *   sudo sillage script -s opens.d -c COMMAND        or -p PID
 */
#pragma D option quiet

BEGIN
{
	printf("%8s %-16s %4s %5s %s\n", "PID", "PROGRAM", "FD", "ERRNO", "PATH");
}

/* The path is read at the return: by then the kernel has brought in its page. */
syscall::open:entry,
syscall::openat*:entry
/progenyof($target)/
{
	self->path = probefunc == "open" ? arg0 : arg1;
}

syscall::open:return,
syscall::openat*:return
/self->path/
{
	printf("%8d %-16s %4d %5d %s\n", pid, execname, arg0, errno, copyinstr(self->path));
	self->path = 0;
}
