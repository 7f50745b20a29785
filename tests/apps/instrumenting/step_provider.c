/* The provider alone. In C++ it is wrapped as C headers often are. */
#ifdef __cplusplus
extern "C" {
#endif

#define TRACEPOINT_CREATE_PROBES
#include "step_provider.h"

#ifdef __cplusplus
}
#endif
