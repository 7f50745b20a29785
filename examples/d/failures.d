/*
 * The story of each order of examples/shop.c that missed the cache, and nothing of the others.
 *
 *   sillage script -s failures.d -c ./shop
 */
#pragma D option quiet
#pragma D option nspec=64

shop:::order_begin
{
	self->story = speculation();
	self->failed = 0;
	speculate(self->story);
	printf("order %d, for the %s:", id, customer);
}

shop:::cache_miss
/self->story/
{
	self->failed = 1;
	speculate(self->story);
	printf(" missed item %d,", item);
}

shop:::order_end
/self->story/
{
	speculate(self->story);
	printf(" paid %.2f\n", price);
}

shop:::order_end
/self->story/
{
	if (self->failed)
		commit(self->story);
	else
		discard(self->story);
	self->story = 0;
}
