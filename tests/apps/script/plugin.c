#include <sillage/trace.h>

int plugin_run(int answer);

int plugin_run(int answer)
{
	sillage_trace(plugin, ran, answer, (who, "the plugin"));
	return 0;
}
