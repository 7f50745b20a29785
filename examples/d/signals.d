/*
 * Who sends which signal to whom.
 *
 *   sudo sillage script -s signals.d -c COMMAND        or -p PID
 */
#pragma D option quiet

proc:::signal-send
/progenyof($target)/
{
	printf("%s (%d) sends %d to %s (%d)\n", execname, pid, args[2], args[1]->pr_fname,
	       args[1]->pr_pid);
}
