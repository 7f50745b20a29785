/* Tracepoints in code that C++ emits in every file that uses it. */
#pragma once

#include <sillage/trace.h>

inline void in_inline(int from)
{
	sillage_trace(cxx, in_inline, from);
}

template <class T> void in_template(const T &value)
{
	sillage_trace(cxx, in_template, value);
}

struct counter {
	static const int limit = 9;
	int count = 3;

	void report() const
	{
		if (sillage_enabled(cxx, in_member))
			sillage_trace(cxx, in_member, count, limit);
	}
};

void in_library();
