/* The writer, with a trap that can be armed for any step of its restartable sequences. */
#define RSEQ_STEP                        \
	"decl steps_until_trap(%%rip)\n" \
	"jnz 9f\n"                       \
	"int3\n"                         \
	"9:\n"

#include "hooked_writer.h"

#include "ring/writer.c" /* NOLINT(bugprone-suspicious-include) */

volatile int steps_until_trap;

bool hooked_try_write(const struct ring_writer *writer, const struct ring_recipe *recipe,
		      const void *image, const void *context)
{
	return ring_try_write(writer, recipe, clock_read(writer->clock), image, context);
}
