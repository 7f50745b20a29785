/* A 32-bit program. It has no C library, so that any compiler for x86-64 builds it. */
enum {
	CALL_EXIT = 1,
	CALL_WRITE = 4,
	CALL_OPEN = 5
};

static long call(long number, long first, long second, long third)
{
	__asm__ volatile("int $0x80"
			 : "+a"(number)
			 : "b"(first), "c"(second), "d"(third)
			 : "memory");
	return number;
}

long difference(long left, long right);
void begin(void);

long difference(long left, long right)
{
	return left - right;
}

void begin(void)
{
	char path[] = "/nowhere/32";

	call(CALL_OPEN, (long)path, 0, 0);
	call(CALL_WRITE, 1, (long)path, difference(10, 2));
	call(CALL_EXIT, (difference(-1, 2) + 3), 0, 0);
}
