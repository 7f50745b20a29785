/* Without restartable sequences no CPU number is valid, so writers always take a lane. */
#pragma once

static inline uint32_t rseq_cpu(void)
{
	return UINT32_MAX;
}

#define rseq_claim(...) false
#define rseq_increment(...) false
#define rseq_append_steps(...) false
#define rseq_append(...) false
