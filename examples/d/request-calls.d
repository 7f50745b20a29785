/*
 * The system calls that examples/shop.c makes during the orders of each customer.
 *
 *   sudo sillage script -s request-calls.d -c ./shop
 */
#pragma D option quiet

shop:::order_begin
{
	self->customer = customer;
}

syscall:::entry
/pid == $target && self->customer != ""/
{
	@calls[self->customer, probefunc] = count();
}

shop:::order_end
{
	self->customer = NULL;
}
