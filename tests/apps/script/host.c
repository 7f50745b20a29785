/*
 * usage: host [PLUGIN | - COMMAND...]
 *
 * Fires host:work from two calls deep. Then loads a plugin and calls it, or runs a command.
 */
#include <dlfcn.h>
#include <sillage/trace.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static volatile int depth;

__attribute__((constructor)) static void before_main(void)
{
	sillage_trace(host, early);
}

static __attribute__((noinline)) void inner(void)
{
	sillage_trace(host, work, (address, (void *)inner));
	depth++;
}

static __attribute__((noinline)) void outer(void)
{
	inner();
	depth++;
}

int main(int argc, char **argv)
{
	void *plugin;

	outer();
	if (argc < 2)
		return 0;
	if (!strcmp(argv[1], "-"))
		return execvp(argv[2], argv + 2);
	plugin = dlopen(argv[1], RTLD_NOW);
	return plugin ? ((int (*)(int))dlsym(plugin, "plugin_run"))(42) : 1;
}
