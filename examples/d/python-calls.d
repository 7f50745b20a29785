/*
 * The Python functions that are called most, from the USDT notes of Debian's python3.
 *
 *   sudo sillage script -s python-calls.d -c 'python3 app.py'        or -p PID
 */
#pragma D option quiet

python$target:::function-return
{
	@calls[basename(copyinstr(arg0)), copyinstr(arg1)] = count();
}

END
{
	trunc(@calls, 20);
	printa("%@10d %s:%s\n", @calls);
}
