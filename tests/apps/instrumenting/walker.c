/*
 * Follows its arguments: +LIBRARY loads, -LIBRARY unloads, @LIBRARY calls that library's step(),
 * and any other word is passed to this program's own.
 */
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

void step(const char *label) __attribute__((weak));

static void check(int condition, const char *what)
{
	if (!condition) {
		fprintf(stderr, "failed: %s\n", what);
		exit(1);
	}
}

static void *loaded(const char *path)
{
	void *library = dlopen(path, RTLD_NOW | RTLD_NOLOAD);

	if (library)
		dlclose(library);
	return library;
}

int main(int count, char **words)
{
	check(errno == 0 && !dlerror(), "a clean start");
	for (int i = 1; i < count; i++) {
		const char *path = words[i] + 1;

		if (words[i][0] == '+')
			check(dlopen(path, RTLD_NOW) != NULL, words[i]);
		else if (words[i][0] == '-')
			check(dlclose(loaded(path)) == 0 && !loaded(path), words[i]);
		else if (words[i][0] == '@')
			((void (*)(const char *))dlsym(loaded(path), "step"))("called");
		else
			step(words[i]);
	}
	return 0;
}
