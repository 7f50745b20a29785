#include "ctl/markup/libxml.h"

#include <pthread.h>

#include "base/library.h"

/* The one whose headers this is compiled with. */
#define SONAME (LIBXML_VERSION < 21400 ? "libxml2.so.2" : "libxml2.so.16")

struct libxml libxml;
static struct error failure;

static void load(void)
{
#define LIBXML_SYMBOL(name) { #name, (void **)&libxml.name },
	static const struct library_symbol symbols[] = { LIBXML_FUNCTIONS(LIBXML_SYMBOL) };

	if (library_load(SONAME, symbols, ARRAY_SIZE(symbols), &failure))
		error_prefix(&failure, "XML needs libxml2");
	else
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
