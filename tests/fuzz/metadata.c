/* Parses metadata, and compiles all that it describes. A refusal must name the file. */
#include <stdlib.h>

#include "ctf/read/code.h"
#include "fuzz.h"

static void compile_classes(struct ctf_metadata *metadata)
{
	struct ctf_event_class *class;
	struct error err;

	list_for_each(class, &metadata->event_classes)
		if (!code_for_stream(metadata, class->stream_class, &err) ||
		    !code_for_event(metadata, class, &err) ||
		    !program_compile(&metadata->arena, class->scopes, CTF_EVENT_CONTEXT,
				     CTF_PAYLOAD, TO_DECODE, &err))
			abort();
}

void fuzz_metadata(const uint8_t *data, size_t size)
{
	struct error err = { 0 };
	struct ctf_metadata *metadata =
		ctf_metadata_parse((struct bytes){ data, size }, "metadata", &err);

	if (metadata)
		compile_classes(metadata);
	else if (!err.code || strncmp(err.message, "metadata:", strlen("metadata:")) != 0)
		abort();
	ctf_metadata_free(metadata);
}
