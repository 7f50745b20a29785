/*
 * usage: confined NUMBER...
 * Lets itself make only those system calls, on pain of death. Then for each byte of its input it
 * fires events, and writes the byte back. Its own calls are readv(), writev() and exit_group().
 */
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sillage/trace.h>
#include <stddef.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/uio.h>

static int confine(int count, char **numbers)
{
	struct sock_filter code[256] = {
		BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
	};
	struct sock_fprog program = { 1, code };

	for (int i = 0; i < count && i < 100; i++) {
		code[program.len++] = (struct sock_filter)BPF_JUMP(
			BPF_JMP | BPF_JEQ | BPF_K, (unsigned)strtoul(numbers[i], NULL, 10), 0, 1);
		code[program.len++] =
			(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
	}
	code[program.len++] =
		(struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS);
	return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
	       prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program);
}

int main(int argc, char **argv)
{
	char byte;
	struct iovec one = { &byte, 1 };

	if (confine(argc - 1, argv + 1))
		return 2;
	while (readv(0, &one, 1) == 1) {
		for (long n = 0; n < 2000; n++)
			sillage_trace(test, tick, n, (text, "some words"));
		if (writev(1, &one, 1) != 1)
			return 3;
	}
	return 0;
}
