/*
 * How long any program waits for each of its mutexes. The worst comes last.
 *
 *   sillage script -s lock-waits.d -c COMMAND
 */
#pragma D option quiet

pthread:::mutex_entry
{
	self->asked = timestamp;
}

pthread:::mutex_acquired
/self->asked/
{
	@total[mutex] = sum(timestamp - self->asked);
	@longest[mutex] = max(timestamp - self->asked);
	@times[mutex] = count();
	self->asked = 0;
}

END
{
	printf("%-18s %14s %14s %10s\n", "MUTEX", "WAITED (ns)", "LONGEST (ns)", "TAKEN");
	printa("%-#18x %@14d %@14d %@10d\n", @total, @longest, @times);
}
