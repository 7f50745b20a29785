#include "one_line_cxx.h"

#include <algorithm>
#include <string>
#if __cplusplus >= 201703L
#include <string_view>
#endif

enum class colour : char {
	red = 4
};

static struct global {
	global()
	{
		sillage_trace(cxx, constructed);
	}
	~global()
	{
		sillage_trace(cxx, destroyed);
	}
} global;

#if __cplusplus >= 201703L
template <class T> void in_generic_lambda(T outer)
{
	[&](auto inner) { sillage_trace(cxx, in_generic_lambda, outer, inner); }(0.5);
}
#endif

int main()
{
	const int values[] = { 1, 2, 3 };
	std::string name = "Ada";

	in_inline(1);
	in_template(1);
	in_template(name);
	in_library();
	[&] { sillage_trace(cxx, in_lambda, name, (shade, colour::red)); }();
	sillage_trace(
		cxx, temporaries, (text, std::string(20, 'x') + name),
		(odd, std::count_if(values, values + 3, [](int value) { return value % 2; })));
#if __cplusplus >= 201703L
	sillage_trace(cxx, view, (part, std::string_view(name).substr(0, 2)), (after, 1));
	in_generic_lambda(5);
#endif
}
