/* Every kind of field of <sillage/trace.h>. Valid as C and as C++. */
#include <sillage/trace.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>

enum direction {
	BACK = -1,
	FORTH = 1
};

struct __attribute__((packed)) order {
	signed int change : 3;
	unsigned int flags : 12;
	long cents;
	char customer[16];
};

static int evaluations;

static int evaluate(void)
{
	return ++evaluations;
}

static void fire_scalars(void)
{
	const struct order order = { -2, 4095, 1250, "Ada" };
	const volatile uint8_t id = 200;
	enum direction way = BACK;
	const char *missing = NULL;
	bool paid = true;

	sillage_trace(shop, open);
	sillage_trace(shop, order, id, (price, order.cents / 100.0), (customer, order.customer));
	sillage_trace(shop, integers, (a, (int8_t)-8), (b, (uint16_t)65535), (c, INT64_MIN),
		      (d, UINT64_MAX), paid, way, (change, order.change), (flags, order.flags),
		      (cents, order.cents));
	sillage_trace(shop, reals, (single, 0.5F), (extended, 2.25L));
	sillage_trace(shop, strings, (literal, "é"), missing);
	sillage_trace(shop, addresses, (pointer, (struct order *)0x1000), sillage_hex(mask, 255U),
		      sillage_hex(text, missing));
}

static void fire_sequences(void)
{
	const int16_t sizes[] = { -1, 2, 3 };
	const double weights[] = { 0.5, 1.5 };
	const unsigned char photo[] = { 0xff, 0xd8 };

	sillage_trace(shop, arrays, sillage_array(sizes, sizes, 3),
		      sillage_array(weights, weights, 2), sillage_array(none, sizes, 0));
	sillage_trace(shop, bytes, sillage_text(word, "abcdef", 3),
		      sillage_blob(photo, photo, sizeof(photo), "image/jpeg"), (after, 7));
}

#define FOUR(name) (name##0, 0), (name##1, 1), (name##2, 2), (name##3, 3)

int main(void)
{
	fire_scalars();
	fire_sequences();
	sillage_trace(shop, wide, FOUR(a), FOUR(b), FOUR(c), FOUR(d), FOUR(e), FOUR(f), FOUR(g),
		      FOUR(h));
	sillage_log(SILLAGE_WARNING, shop, late, (evaluations, evaluate()));
	printf("%d %d %d\n", evaluations, sillage_enabled(shop, late),
	       sillage_enabled(shop, unknown));
	return 0;
}
