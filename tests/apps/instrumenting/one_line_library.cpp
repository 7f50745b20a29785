#include "one_line_cxx.h"

void in_library()
{
	in_inline(2);
	in_template(2);
	counter().report();
}
