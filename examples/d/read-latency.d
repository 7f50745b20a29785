/*
 * How long reads take, as a histogram for each program.
 *
 *   sudo sillage script -s read-latency.d -c COMMAND        or -p PID
 */
#pragma D option quiet

syscall::read:entry,
syscall::pread64:entry
/progenyof($target)/
{
	self->start = timestamp;
}

syscall::read:return,
syscall::pread64:return
/self->start/
{
	@nanoseconds[execname] = quantize(timestamp - self->start);
	self->start = 0;
}
