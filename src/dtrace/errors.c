#include <string.h>

#include "dtrace/handle.h"

static const struct {
	int code;
	const char *text;
} errors[] = {
	{ EDT_VERSION, "Client requested version newer than library" },
	{ EDT_COMPILER, "Error in D program compilation" },
	{ EDT_NOMEM, "Memory allocation failure" },
	{ EDT_NOMOD, "Unknown module name" },
	{ EDT_NOPROBE, "No probe matches description" },
	{ EDT_NOSYM, "Unknown symbol name" },
	{ EDT_NOSYMADDR, "No symbol corresponds to address" },
	{ EDT_UNSTABLE, "Description matched an unstable set of probes" },
	{ EDT_BADSPEC, "Overspecified probe description" },
	{ EDT_BADSPCV, "Undefined macro variable in probe description" },
	{ EDT_BADID, "Unknown probe identifier" },
	{ EDT_BADAGG, "Unknown aggregating action" },
	{ EDT_FIO, "Error occurred while reading from input stream" },
	{ EDT_DMISMATCH, "Data record list does not match statement" },
	{ EDT_DOFFSET, "Data record offset exceeds buffer boundary" },
	{ EDT_BADOPTNAME, "Invalid option name" },
	{ EDT_BADOPTVAL, "Invalid value for specified option" },
	{ EDT_BADOPTCTX, "Option cannot be used from within a D program" },
	{ EDT_CPPEXEC, "Failed to exec preprocessor" },
	{ EDT_CPPENT, "Preprocessor not found" },
	{ EDT_CPPERR, "Preprocessor failed to process input program" },
	{ EDT_ACTIVE, "Operation illegal when tracing is active" },
	{ EDT_DESTRUCTIVE, "Destructive actions not allowed" },
	{ EDT_ENDTOOBIG, "END enablings exceed size of principal buffer" },
	{ EDT_ERRABORT, "Abort due to error" },
	{ EDT_DROPABORT, "Abort due to drop" },
	{ EDT_DIRABORT, "Abort explicitly directed" },
	{ EDT_BADRVAL, "Invalid return value from callback" },
	{ EDT_BUFTOOSMALL, "Enabling exceeds size of buffer" },
	{ EDT_ACCESS, "DTrace requires additional privileges" },
	{ EDT_NOBUFFERED, "Attempt to buffer output without handler" },
	{ EDT_BADAGGVAR, "Invalid aggregation variable identifier" },
	{ EDT_OVERSION, "Client requested deprecated version of library" },
};

static const char *const faults[] = {
	[DTRACEFLT_BADADDR] = "invalid address",
	[DTRACEFLT_BADALIGN] = "invalid alignment",
	[DTRACEFLT_ILLOP] = "illegal operation",
	[DTRACEFLT_DIVZERO] = "divide-by-zero",
	[DTRACEFLT_NOSCRATCH] = "out of scratch space",
	[DTRACEFLT_KPRIV] = "invalid kernel access",
	[DTRACEFLT_UPRIV] = "invalid user access",
	[DTRACEFLT_TUPOFLOW] = "tuple stack overflow",
	[DTRACEFLT_BADSTACK] = "bad stack",
};

int dtrace_errno(dtrace_hdl_t *dtp)
{
	return dtp ? dtp->error.code : EINVAL;
}

const char *dtrace_errmsg(dtrace_hdl_t *dtp, int error)
{
	if (dtp && error == dtp->error.code && dtp->error.message[0])
		return dtp->error.message;
	for (size_t i = 0; i < ARRAY_SIZE(errors); i++)
		if (errors[i].code == error)
			return errors[i].text;
	return strerror(error);
}

const char *dtrace_faultstr(dtrace_hdl_t *dtp UNUSED, int fault)
{
	if (fault == DTRACEFLT_LIBRARY)
		return "library-level fault";
	return fault > 0 && fault < (int)ARRAY_SIZE(faults) ? faults[fault] : "unknown fault";
}
