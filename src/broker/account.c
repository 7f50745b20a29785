#include "broker/account.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

#include "protocol/plan.h"

#define MOST_CONNECTIONS 1024
#define GUEST_WARNINGS 16

struct account account_open(uid_t uid, bool is_guest)
{
	size_t descriptors = (size_t)getdtablesize();

	if (!is_guest)
		return (struct account){ .uid = uid,
					 .most_classes = UINT32_MAX,
					 .most_classes_size = PLAN_MAX_CLASSES_SIZE,
					 .most_connections = MOST_CONNECTIONS,
					 .most_descriptors = SIZE_MAX,
					 .most_memory = SIZE_MAX,
					 .most_apps = SIZE_MAX,
					 .classes_room = 256U << 20 };
	return (struct account){ .uid = uid,
				 .is_guest = true,
				 .most_classes = 1U << 14,
				 .most_classes_size = 4U << 20,
				 .most_connections = MOST_CONNECTIONS,
				 .most_descriptors = descriptors / 16,
				 .most_memory = 64U << 20,
				 .most_apps = descriptors / 8,
				 .classes_room = 32U << 20 };
}

/* Whoever reads our errors may be slow, or may keep them on a disk. */
void account_warn(struct account *account, const char *format, ...)
{
	va_list arguments;
	char text[1024];

	if (account->is_guest && account->warning_count == GUEST_WARNINGS)
		return;
	va_start(arguments, format);
	vsnprintf(text, sizeof(text), format, arguments);
	va_end(arguments);
	fprintf(stderr, "Warning: %s\n", text);
	if (account->is_guest && ++account->warning_count == GUEST_WARNINGS)
		fprintf(stderr, "Warning: no more is said of the apps of user %u\n", account->uid);
}
