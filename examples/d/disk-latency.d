/*
 * How long the disks take over the requests that are made.
 *
 *   sudo sillage script -s disk-latency.d -c COMMAND        or -p PID
 */
#pragma D option quiet

io:::start
/progenyof($target)/
{
	start[arg0] = timestamp;
}

io:::done
/start[arg0]/
{
	@microseconds[args[1]->dev_statname, args[0]->b_flags & B_READ ? "read" : "write"] =
		quantize((timestamp - start[arg0]) / 1000);
	start[arg0] = 0;
}
