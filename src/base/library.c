#include "base/library.h"

#include <dlfcn.h>

int library_load(const char *soname, const struct library_symbol *symbols, size_t count,
		 struct error *err)
{
	void *library = dlopen(soname, RTLD_LAZY);

	for (size_t i = 0; i < count; i++)
		if (!library || !(*symbols[i].address = dlsym(library, symbols[i].name)))
			return error_set(err, ELIBACC, "%s", dlerror());
	return 0;
}
