/*
 * How long each customer's orders take in examples/shop.c, as histograms.
 *
 *   sillage script -s latency.d -c ./shop
 */
#pragma D option quiet

shop:::order_begin
{
	self->start = timestamp;
	self->customer = customer;
}

shop:::order_end
/self->start/
{
	@microseconds[self->customer] = quantize((timestamp - self->start) / 1000);
	self->start = 0;
	self->customer = NULL;
}
