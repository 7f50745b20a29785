/*
 * Time off the CPU: in which system calls threads sleep, and for how long.
 *
 *   sudo sillage script -s off-cpu.d -c COMMAND        or -p PID
 */
#pragma D option quiet

/* Each thread is known by its task, since another thread wakes it. */
uint64_t since[uintptr_t];
string call[uintptr_t];

syscall:::entry
/progenyof($target)/
{
	self->call = probefunc;
}

syscall:::return
{
	self->call = NULL;
}

sched:::sleep
/progenyof($target)/
{
	since[curlwpsinfo->pr_addr] = timestamp;
	call[curlwpsinfo->pr_addr] = self->call;
}

sched:::enqueue
/since[this->task = args[0]->pr_addr]/
{
	@asleep[args[1]->pr_fname, call[this->task]] = sum(timestamp - since[this->task]);
	@sleeps[args[1]->pr_fname, call[this->task]] = count();
	since[this->task] = 0;
	call[this->task] = NULL;
}

END
{
	normalize(@asleep, 1000);
	printf("%-16s %-24s %12s %8s\n", "PROGRAM", "CALL", "ASLEEP (us)", "TIMES");
	printa("%-16s %-24s %@12d %@8d\n", @asleep, @sleeps);
}
