/* A pretend web shop: four workers serve orders, and say what they do. */
#include <pthread.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define WORKERS 4
#define ORDERS_EACH 500

static const char *const customers[] = { "bakery", "florist", "garage", "library" };

static int look_up_price(unsigned item, unsigned *seed)
{
	if (rand_r(seed) % 10 == 0) {
		sillage_trace(shop, cache_miss, item);
		usleep(200 + rand_r(seed) % 800);
	}
	return 199 + 50 * (int)item;
}

static void serve(int id, unsigned *seed)
{
	const char *customer = customers[rand_r(seed) % 4];
	int cents;

	sillage_trace(shop, order_begin, id, customer);
	cents = look_up_price(rand_r(seed) % 100, seed);
	sillage_trace(shop, order_end, id, (price, cents / 100.0));
}

static void *work(void *argument)
{
	int first = *(int *)argument;
	unsigned seed = (unsigned)first + 1;

	for (int id = first; id < first + ORDERS_EACH; id++)
		serve(id, &seed);
	return NULL;
}

int main(void)
{
	pthread_t workers[WORKERS];
	int firsts[WORKERS];

	for (int i = 0; i < WORKERS; i++) {
		firsts[i] = i * ORDERS_EACH;
		if (pthread_create(&workers[i], NULL, work, &firsts[i]))
			abort();
	}
	for (int i = 0; i < WORKERS; i++)
		pthread_join(workers[i], NULL);
	printf("Served %d orders.\n", WORKERS * ORDERS_EACH);
	return 0;
}
