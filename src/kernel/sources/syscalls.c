#include "kernel/sources/syscalls.h"

#include <netinet/in.h>

#include "kernel/catalog.h"
#include "kernel/sources/calls.h"
#include "kernel/sources/conventions.h"
#include "kernel/sources/draft.h"

struct side {
	struct draft draft;
	bool is_compat, is_exit;
	size_t next_register;
};

const char *syscall_translate(const char *name)
{
	static const char *const names[][2] = {
		{ "stat", "newstat" },	 { "fstat", "newfstat" },      { "lstat", "newlstat" },
		{ "uname", "newuname" }, { "sendfile", "sendfile64" }, { "umount2", "umount" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i][0]))
			return names[i][1];
	return name;
}

const char *kernel_syscall_name(const struct kernel_event *event)
{
	const struct kernel_site *site = event->sites;

	if (site->kind != KERNEL_SYSCALL_ENTRY && site->kind != KERNEL_SYSCALL_EXIT)
		return NULL;
	return strchr(strstr(event->class.name, "syscall_") + strlen("syscall_"), '_') + 1;
}

static const struct kernel_value *take_register(struct side *side, bool is_signed)
{
	return value_syscall_argument(&side->draft, side->is_compat, side->next_register++,
				      is_signed);
}

static const struct kernel_value *take_argument(struct side *side, char type)
{
	const struct kernel_value *low = take_register(side, type == 'l');

	if (type != 'q' || !side->is_compat)
		return low;
	return value_pair(
		&side->draft, KERNEL_OR, low,
		value_with(&side->draft, KERNEL_SHIFT_LEFT, take_register(side, false), 32));
}

static void add_socket_address(struct draft *draft, const char *port_name,
			       const struct kernel_value *address)
{
	const struct kernel_value *family = value_of(draft, KERNEL_LOAD_USER, 2, .left = address);
	const struct kernel_value *is_v4 = value_with(draft, KERNEL_EQUAL, family, AF_INET);
	const struct kernel_value *is_v6 = value_with(draft, KERNEL_EQUAL, family, AF_INET6);
	const struct kernel_value *port = value_of(draft, KERNEL_LOAD_USER, 2, false,
						   offsetof(struct sockaddr_in, sin_port), address);

	draft_add(draft, field_integer("family", 4, true), family);
	draft_add(draft, (struct sillage_field){ port_name, .size = 2, SILLAGE_FIELD_BIG_ENDIAN },
		  value_pair(draft, KERNEL_MULTIPLY, port,
			     value_pair(draft, KERNEL_OR, is_v4, is_v6)));
	draft_add(draft, field_integer("_v4addr_length", 4, false),
		  value_with(draft, KERNEL_MULTIPLY, is_v4, 4));
	draft_add_user(
		draft, (struct sillage_field){ "v4addr", SILLAGE_SHAPE_SEQUENCE, .size = 1 },
		value_with(draft, KERNEL_ADD, address, offsetof(struct sockaddr_in, sin_addr)));
	draft_add(draft, field_integer("_v6addr_length", 4, false),
		  value_with(draft, KERNEL_MULTIPLY, is_v6, 8));
	draft_add_user(
		draft,
		(struct sillage_field){ "v6addr", SILLAGE_SHAPE_SEQUENCE, .size = 2,
					SILLAGE_FIELD_HEX | SILLAGE_FIELD_BIG_ENDIAN },
		value_with(draft, KERNEL_ADD, address, offsetof(struct sockaddr_in6, sin6_addr)));
}

static void add_argument(struct side *side, char type, const char *name,
			 const struct kernel_value *value)
{
	struct draft *draft = &side->draft;

	if (type == 's')
		draft_add_user(draft, field_string(name), value);
	else if (type == 'd')
		draft_add_user(draft,
			       (struct sillage_field){ name, SILLAGE_SHAPE_ARRAY,
						       SILLAGE_TYPE_SIGNED, 4, .length = 2 },
			       value);
	else if (type == 'p' || type == 'a')
		draft_add(draft, field_address(name), value);
	else
		draft_add(draft,
			  field_integer(name,
					type == 'h'	     ? 2
					: strchr("iu", type) ? 4
							     : 8,
					strchr("ilq", type)),
			  value);
}

static void add_arguments(struct side *side, const char *arguments)
{
	const struct kernel_value *socket_address = NULL;

	for (const char *at = arguments; *at; at += *at == ' ') {
		const struct kernel_value *value = take_argument(side, at[0]);
		int length = (int)strcspn(at, " ");

		if (at[1] != (side->is_exit ? '<' : '>')) {
			add_argument(side, at[0],
				     draft_text(&side->draft, "%.*s", length - 2, at + 2), value);
			if (at[0] == 'a')
				socket_address = value;
		}
		at += length;
	}
	if (socket_address)
		add_socket_address(&side->draft, side->is_exit ? "sport" : "dport", socket_address);
}

/* A call with no name has `id`, and all that may be its arguments. */
static int describe(struct side side, const struct call *call, struct kernel_site *sites,
		    size_t site_count, struct list *events, struct error *err)
{
	struct draft *draft = &side.draft;
	struct kernel_event *event = draft_alloc(draft, sizeof(*event));
	const char *name =
		draft_text(draft, "%ssyscall_%s_%s", side.is_compat ? "compat_" : "",
			   side.is_exit ? "exit" : "entry", call ? call->name : "unknown");

	for (size_t i = 0; i < site_count; i++) {
		sites[i].kind = side.is_exit ? KERNEL_SYSCALL_EXIT : KERNEL_SYSCALL_ENTRY;
		sites[i].is_compat = side.is_compat;
	}
	if (!call)
		draft_add(draft, field_integer("id", 4, true), value_register(draft, PT_ORIG_AX));
	if (side.is_exit)
		draft_add(draft, field_integer("ret", 8, true),
			  value_of(draft, KERNEL_ARGUMENT, .number = 1));
	add_arguments(&side, call ? call->arguments : "p=arg0 p=arg1 p=arg2 p=arg3 p=arg4 p=arg5");
	if (draft_finish(draft, name, sites, site_count, event, err))
		return -1;
	return list_append(events, event, err);
}

static int describe_sides(struct side side, const struct call *call, struct kernel_site *sites,
			  size_t site_count, struct list *events, struct error *err)
{
	if (describe(side, call, sites, site_count, events, err))
		return -1;
	side.is_exit = true;
	return describe(side, call, sites, site_count, events, err);
}

static void index_calls(const struct call *call, bool is_compat, const struct call **by_number)
{
	for (; call->name; call++) {
		int number = is_compat ? call->compat_number : call->number;

		if (number != NONE)
			by_number[number] = call;
	}
}

static int describe_all(struct side side, struct list *events, struct error *err)
{
	const struct call *by_number[CALL_NUMBERS] = { 0 };
	struct kernel_site gaps[CALL_NUMBERS / 2 + 1];
	size_t gap_count = 0;

	index_calls(calls, side.is_compat, by_number);
	index_calls(compat_only_calls, side.is_compat, by_number);
	for (uint32_t number = 0; number < CALL_NUMBERS; number++) {
		struct kernel_site site = { .first = number, .last = number };

		if (by_number[number]) {
			if (describe_sides(side, by_number[number], &site, 1, events, err))
				return -1;
		} else if (gap_count && gaps[gap_count - 1].last == number - 1) {
			gaps[gap_count - 1].last = number;
		} else {
			gaps[gap_count++] = site;
		}
	}
	gaps[gap_count++] = (struct kernel_site){ .first = CALL_NUMBERS, .last = UINT32_MAX };
	return describe_sides(side, NULL, gaps, gap_count, events, err);
}

int syscalls_describe(struct arena *arena, struct list *events, struct error *err)
{
	if (describe_all((struct side){ { arena } }, events, err))
		return -1;
	return describe_all((struct side){ { arena }, .is_compat = true }, events, err);
}
