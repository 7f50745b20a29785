/* The metadata of CTF 2. */
#include "ctf/read/json/fragments.h"
#include "fuzz.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	if (!size || data[0] != JSON_RECORD_SEPARATOR)
		return -1;
	fuzz_metadata(data, size);
	return 0;
}
