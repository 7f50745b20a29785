/*
 * Which system calls fail, and with which errno.
 *
 *   sudo sillage script -s call-errors.d -c COMMAND        or -p PID
 */
#pragma D option quiet

syscall:::return
/errno && progenyof($target)/
{
	@failures[execname, probefunc, errno] = count();
}

END
{
	printf("%-16s %-24s %6s %8s\n", "PROGRAM", "CALL", "ERRNO", "COUNT");
	printa("%-16s %-24s %6d %@8d\n", @failures);
}
