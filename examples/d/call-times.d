/*
 * Which system calls take the time.
 *
 *   sudo sillage script -s call-times.d -c COMMAND        or -p PID
 */
#pragma D option quiet

syscall:::entry
/progenyof($target)/
{
	self->start = timestamp;
}

syscall:::return
/self->start/
{
	@time[probefunc] = sum(timestamp - self->start);
	@calls[probefunc] = count();
	self->start = 0;
}

END
{
	normalize(@time, 1000);
	printf("%-24s %12s %10s\n", "CALL", "TIME (us)", "COUNT");
	printa("%-24s %@12d %@10d\n", @time, @calls);
}
