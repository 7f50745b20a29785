/*
 * Which programs make the most system calls.
 *
 *   sudo sillage script -s calls-by-program.d -c COMMAND        or -p PID
 */
#pragma D option quiet

syscall:::entry
/progenyof($target)/
{
	@calls[execname] = count();
}
