/* tick-* and profile-*, which are made for any rate that is asked for. */
#include "dtrace/providers/registry.h"

/* Those that a wildcard finds. */
static const char *const usual[] = { "profile-97",   "profile-199",  "profile-499",  "profile-997",
				     "profile-1999", "profile-4001", "profile-4999", "tick-1",
				     "tick-10",	     "tick-100",     "tick-500",     "tick-1000",
				     "tick-5000" };

static int add(struct providers *providers, const char *name, bool is_named, struct error *err)
{
	struct probe model = { { 0, "profile", "", "", name } };

	if (!strncmp(name, "profile-", strlen("profile-"))) {
		int usable = providers_can_use(providers, KERNEL_SOURCE_SYSCALLS, is_named, err);

		if (usable <= 0)
			return usable ? error_prefix(err, "cannot use %s", name) : 0;
		model.place = PROBE_IN_KERNEL;
	}
	return probe_register(providers, &model, (struct bytes){ 0 }, NULL, err) ? 0 : -1;
}

int timers_discover(struct providers *providers, const struct query *query, struct error *err)
{
	const char *name = query->description->name;

	if (!part_matches(query->description->provider, "profile"))
		return 0;
	if (d_timer_interval(name))
		return add(providers, name, true, err);
	if (part_is_literal(name) && (!strncmp(name, "tick-", strlen("tick-")) ||
				      !strncmp(name, "profile-", strlen("profile-"))))
		providers_set_hint(
			providers,
			"A timer has a rate, such as 97 or 97hz, or an interval, such as 5ms; "
			"it cannot be faster than 5000hz.");
	for (size_t i = 0; i < ARRAY_SIZE(usual); i++)
		if (part_matches(name, usual[i]) && add(providers, usual[i], false, err))
			return -1;
	return 0;
}
