/*
 * The sizes that a program asks of malloc().
 *
 *   sudo sillage script -s allocations.d -c COMMAND        or -p PID
 */
#pragma D option quiet

pid$target:libc:malloc:entry
{
	@bytes = quantize(arg0);
}
