/* <sillage/trace.h> compiled out. Fields still count as uses of their variables. Not for programs.
 */
#pragma GCC system_header

/* The standard headers are those that the program gets when it is not compiled out. */
#include <errno.h>
#include <sillage/internal/fields.h>
#include <stddef.h>
#include <stdint.h>

/* An event may have no fields, and clang reports that in the program's own file. */
#ifdef __clang__
#pragma clang diagnostic ignored "-Wgnu-zero-variadic-macro-arguments"
#endif

#define SILLAGE_ENABLED(name) 0
#define SILLAGE_TRACE(level, provider, event, ...)             \
	do {                                                   \
		if (0) {                                       \
			SILLAGE_EACH(SILLAGE_USE, __VA_ARGS__) \
		}                                              \
	} while (0)

#define SILLAGE_USE_SCALAR(name, flags, value) (void)value;
#define SILLAGE_USE_SEQUENCE(name, kind, media_type, data, count) (void)data, (void)count;
