#include "dtrace/engine/state.h"

static int refuse(struct error *err)
{
	return error_set(err, ENOTSUP, "this build cannot run D in the kernel");
}

static int map_state(struct d_engine *engine UNUSED, size_t size UNUSED, struct error *err)
{
	return refuse(err);
}

static void release(struct d_engine *engine UNUSED)
{
}

const struct backend kernel_backend = { UINT64_MAX, 4096, 4096, map_state, .release = release };

void kernel_collect_misses(struct d_engine *engine UNUSED)
{
}

int d_engine_locate(struct d_engine *engine UNUSED, const struct d_probe *probe UNUSED,
		    const struct kernel_event *event UNUSED, pid_t process UNUSED,
		    struct error *err)
{
	return refuse(err);
}

int d_engine_attach(struct d_engine *engine UNUSED, struct error *err)
{
	return refuse(err);
}
