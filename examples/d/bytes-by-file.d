/*
 * How much is read from and written to each file.
 *
 *   sudo sillage script -s bytes-by-file.d -c COMMAND        or -p PID
 */
#pragma D option quiet

syscall::read:entry,
syscall::write:entry
/progenyof($target)/
{
	self->fd = arg0 + 1;
}

syscall::read:return,
syscall::write:return
/self->fd/
{
	if (arg0 > 0)
		@bytes[probefunc, fds[self->fd - 1].fi_pathname] = sum(arg0);
	self->fd = 0;
}

END
{
	printa("%@12d %-5s %s\n", @bytes);
}
