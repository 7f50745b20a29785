/* What only DTrace's driver and its object format could do, refused by name. */
#include "dtrace/handle.h"

static int refuse(dtrace_hdl_t *dtp, const char *what)
{
	return dtp ? error_set(&dtp->error, ENOTSUP, "%s is not supported", what) : -1;
}

static void *refuse_dof(dtrace_hdl_t *dtp)
{
	refuse(dtp, "DOF");
	return NULL;
}

dtrace_hdl_t *dtrace_vopen(int version, int flags, int *error, const dtrace_vector_t *vector,
			   void *arg UNUSED)
{
	if (!vector)
		return dtrace_open(version, flags, error);
	if (error)
		*error = ENOTSUP;
	return NULL;
}

int dtrace_ctlfd(dtrace_hdl_t *dtp)
{
	return refuse(dtp, "access to DTrace's driver");
}

int dtrace_provider_modules(dtrace_hdl_t *dtp UNUSED, const char **modules UNUSED, int count UNUSED)
{
	return 0;
}

int dtrace_program_link(dtrace_hdl_t *dtp, dtrace_prog_t *program UNUSED, uint_t flags UNUSED,
			const char *file UNUSED, int count UNUSED, char *const objects[] UNUSED)
{
	return refuse(dtp, "linking a provider");
}

int dtrace_program_header(dtrace_hdl_t *dtp, FILE *out UNUSED, const char *file UNUSED)
{
	return refuse(dtp, "writing a provider's header");
}

void *dtrace_dof_create(dtrace_hdl_t *dtp, dtrace_prog_t *program UNUSED, uint_t flags UNUSED)
{
	return refuse_dof(dtp);
}

void *dtrace_getopt_dof(dtrace_hdl_t *dtp)
{
	return refuse_dof(dtp);
}

void *dtrace_geterr_dof(dtrace_hdl_t *dtp)
{
	return refuse_dof(dtp);
}

/* It can only be given the NULL of a refusal. */
void dtrace_dof_destroy(dtrace_hdl_t *dtp UNUSED, void *dof UNUSED)
{
}
