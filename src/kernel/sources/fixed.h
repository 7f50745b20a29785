/* Events that are known when we are compiled, where a draft would only be in the way. */
#pragma once

#include "kernel/event.h"

#define VALUE(...) (&(const struct kernel_value){ __VA_ARGS__ })

/* Those that we fire ourselves, with a structure of ours as the argument. */
#define OWN_WORD(type, member)                                                                     \
	{                                                                                          \
		VALUE(KERNEL_LOAD_USER, 8, false, offsetof(type, member), VALUE(KERNEL_ARGUMENT)), \
			true                                                                       \
	}
#define OWN_EVENT(name, fields, found, ...)                                                        \
	{                                                                                          \
		{ name, fields },                                                                  \
			&(const struct kernel_site){ KERNEL_MANUAL, name, .fetches = (found) }, 1, \
			__VA_ARGS__                                                                \
	}
