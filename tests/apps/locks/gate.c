/* Linked into a program, holds it before main() until its input has a line or ends. */
#include <unistd.h>

__attribute__((constructor)) static void wait_at_gate(void)
{
	char byte;

	if (write(STDOUT_FILENO, "\n", 1) != 1 || read(STDIN_FILENO, &byte, 1) < 0)
		_exit(1);
}
