#include "ctl/markup/libxml.h"

#include <dlfcn.h>
#include <pthread.h>

/* The one whose headers this is compiled with. */
#define SONAME (LIBXML_VERSION < 21400 ? "libxml2.so.2" : "libxml2.so.16")

struct libxml libxml;
static struct error failure;

static void load(void)
{
#define LIBXML_SYMBOL(name) { #name, (void **)&libxml.name },
	static const struct {
		const char *name;
		void **address;
	} symbols[] = { LIBXML_FUNCTIONS(LIBXML_SYMBOL) };
	void *library = dlopen(SONAME, RTLD_LAZY);

	for (size_t i = 0; i < ARRAY_SIZE(symbols); i++) {
		if (library && (*symbols[i].address = dlsym(library, symbols[i].name)))
			continue;
		error_format(&failure, ELIBACC, "XML needs libxml2: %s", dlerror());
		return;
	}
	libxml.xmlInitParser();
}

int libxml_load(struct error *err)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, load);
	if (!failure.code)
		return 0;
	*err = failure;
	return -1;
}
