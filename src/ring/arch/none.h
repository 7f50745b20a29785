/* Without restartable sequences no CPU number is valid, so writers always take a lane. */
#pragma once

static inline uint32_t rseq_cpu(void)
{
	return UINT32_MAX;
}

static inline bool rseq_claim(uint32_t cpu UNUSED, uint64_t *word UNUSED, uint64_t value UNUSED)
{
	return false;
}

static inline bool rseq_increment(const struct counter *counter UNUSED)
{
	return false;
}

static inline bool rseq_append_steps(const struct ring_set *set UNUSED,
				     const struct ring_recipe *recipe UNUSED, uint64_t now UNUSED,
				     const void *image UNUSED, const void *context UNUSED)
{
	return false;
}

static inline bool rseq_append(struct ring *ring UNUSED, uint32_t cpu UNUSED,
			       const struct ring_commit *commit UNUSED,
			       const struct record *record UNUSED)
{
	return false;
}
