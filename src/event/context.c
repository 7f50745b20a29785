#include "event/context.h"

#include <string.h>

#include "base/macros.h"

#define SIZE_OF(member) sizeof(((struct firing_context *)0)->member)
#define MEMBER(name, member, ...)                                                              \
	{                                                                                      \
		{ CONTEXT_PREFIX name, __VA_ARGS__ }, offsetof(struct firing_context, member), \
			SIZE_OF(member)                                                        \
	}
#define INTEGER(name, member, type, flags) \
	MEMBER(name, member, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_##type, SIZE_OF(member), flags)
#define NAMESPACE(name, index) INTEGER(name "_ns", namespaces[index], UNSIGNED, 0)
#define CREDENTIAL(name, index) INTEGER(name, credentials[index], UNSIGNED, 0)

const struct context_member context_members[CONTEXT_USAGE] = {
	INTEGER("vpid", vpid, SIGNED, 0),
	INTEGER("vtid", vtid, SIGNED, 0),
	MEMBER("procname", procname, SILLAGE_SHAPE_ARRAY, SILLAGE_TYPE_TEXT, 1, 0,
	       SIZE_OF(procname)),
	INTEGER("pthread_id", pthread_id, UNSIGNED, 0),
	INTEGER("ip", ip, UNSIGNED, SILLAGE_FIELD_HEX),
	INTEGER("cpu_id", cpu_id, SIGNED, 0),
	NAMESPACE("cgroup", 0),
	NAMESPACE("ipc", 1),
	NAMESPACE("mnt", 2),
	NAMESPACE("net", 3),
	NAMESPACE("pid", 4),
	NAMESPACE("time", 5),
	NAMESPACE("user", 6),
	NAMESPACE("uts", 7),
	CREDENTIAL("vuid", 0),
	CREDENTIAL("veuid", 1),
	CREDENTIAL("vsuid", 2),
	CREDENTIAL("vgid", 3),
	CREDENTIAL("vegid", 4),
	CREDENTIAL("vsgid", 5),
};

struct context_member context_member(enum context_kind kind)
{
	if (kind < CONTEXT_USAGE)
		return context_members[kind];
	return (struct context_member){
		{ NULL, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, sizeof(uint64_t) },
		offsetof(struct firing_context, counters) +
			(kind - CONTEXT_USAGE) * sizeof(uint64_t),
		sizeof(uint64_t),
	};
}

const char *context_name(enum context_kind kind)
{
	return context_members[kind].field.name + strlen(CONTEXT_PREFIX);
}

int context_find(const char *name)
{
	for (enum context_kind kind = 0; kind < CONTEXT_USAGE; kind++)
		if (!strcmp(context_name(kind), name))
			return kind;
	return -1;
}
