/*
 * A CPU profile as folded stacks, for flame graphs. The program must keep frame pointers.
 *
 *   sudo sillage script -s profile.d -c COMMAND > stacks.folded
 */
#pragma D option quiet
#pragma D option ustackframes=64

profile-997
/arg1 && progenyof($target)/
{
	@samples[execname, ustack()] = count();
}

END
{
	printa("%s;%#k %@d\n", @samples);
}
