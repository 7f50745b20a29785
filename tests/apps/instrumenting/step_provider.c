#define TRACEPOINT_CREATE_PROBES
#include "step_provider.h"
