/*
 * Each program that is started, with its arguments.
 *
 *   sudo sillage script -s new-processes.d -c COMMAND        or -p PID
 */
#pragma D option quiet

BEGIN
{
	printf("%8s %8s %s\n", "PID", "PPID", "COMMAND");
}

proc:::exec-success
/progenyof($target)/
{
	printf("%8d %8d %s\n", pid, ppid, curpsinfo->pr_psargs);
}
