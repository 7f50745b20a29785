#pragma once

#include <stddef.h>
#include <stdint.h>

/* What libFuzzer calls with each input. Returning -1 keeps the input out of the corpus. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

void fuzz_metadata(const uint8_t *data, size_t size);
