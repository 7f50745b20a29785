/* The functions that may be used in any expression. */
#include <sys/dtrace.h>
#include <sys/socket.h>

#include "dlang/check/function.h"
#include "dlang/parse/parser.h"

#define WORD sizeof(uint64_t)
#define MAX_FRAMES 1024
/* How the kernel divides a dev_t. */
#define MINOR_BITS 20
#define MAJOR_BITS 12

static struct d_value result(struct d_compiler *compiler, const struct d_invocation *call,
			     const struct d_step *step)
{
	struct d_value value = d_plain(d_parse_type_text(compiler, call->callee->type), step);

	if (d_is_integer(value.type))
		value.step = d_extend(compiler, step, value.type);
	value.may_be_null = call->callee->flags & D_GIVES_NULL;
	return value;
}

static const struct d_step *argument(struct d_compiler *compiler, const struct d_invocation *call,
				     uint32_t at)
{
	return d_argument_or(compiler, call, at, call->callee->parameter);
}

static const struct d_step *string_room(struct d_compiler *compiler)
{
	return d_reserve_work(compiler, d_string_size(compiler));
}

/* The routine takes the same arguments. */
static struct d_value directly(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call,
		      d_call(compiler, call->callee->number, argument(compiler, call, 0),
			     argument(compiler, call, 1), argument(compiler, call, 2)));
}

/* The same, after room for its result. */
static struct d_value into_string(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call,
		      d_call(compiler, call->callee->number, string_room(compiler),
			     argument(compiler, call, 0), argument(compiler, call, 1),
			     argument(compiler, call, 2)));
}

static struct d_value check_strtok(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_step *state = compiler->strtok_state;

	if (!state)
		state = d_reserve_local(compiler, D_STRTOK_STATE_SIZE(d_string_size(compiler)));
	if (!compiler->failed)
		compiler->strtok_state = state;
	return result(compiler, call,
		      d_call(compiler, D_STRTOK, string_room(compiler), argument(compiler, call, 0),
			     argument(compiler, call, 1), state));
}

static struct d_value check_inet_ntoa(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call,
		      d_call(compiler, D_INET_NTOP, string_room(compiler),
			     d_number(compiler, call->callee->parameter),
			     argument(compiler, call, 0)));
}

static const struct d_step *allocate(struct d_compiler *compiler, const struct d_invocation *call,
				     const struct d_step *size)
{
	if (d_is_number(size) && size->number > compiler->host->scratch_size)
		d_fail(compiler, "D_ALLOCA_SIZE",
		       "%s( ) asks for more than the %u bytes of scratch memory: raise scratchsize",
		       call->callee->name, compiler->host->scratch_size);
	compiler->needs.uses_scratch = true;
	return d_call(compiler, D_ALLOCATE, size);
}

static struct d_value check_alloca(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call, allocate(compiler, call, argument(compiler, call, 0)));
}

static struct d_value check_copyin(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_step *setup = NULL;
	const struct d_step *from = d_keep(compiler, argument(compiler, call, 0), &setup);
	const struct d_step *size = d_keep(compiler, argument(compiler, call, 1), &setup);
	const struct d_step *to = d_keep(compiler, allocate(compiler, call, size), &setup);

	setup = d_then(compiler, setup, d_call(compiler, D_COPY_IN, to, from, size));
	return result(compiler, call, d_then(compiler, setup, to));
}

static struct d_value check_copyinto(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call,
		      d_call(compiler, D_COPY_IN, argument(compiler, call, 2),
			     argument(compiler, call, 0), argument(compiler, call, 1)));
}

static struct d_value check_bcopy(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call,
		      d_call(compiler, D_COPY, argument(compiler, call, 1),
			     argument(compiler, call, 0), argument(compiler, call, 2)));
}

static struct d_value check_swap(struct d_compiler *compiler, struct d_invocation *call)
{
	return result(compiler, call,
		      d_swap(compiler, argument(compiler, call, 0), call->callee->number));
}

/* `parameter` bits, from bit `number` up. */
static struct d_value check_bits(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_step *shifted =
		d_alu_with(compiler, BPF_RSH, argument(compiler, call, 0), call->callee->number);

	return result(
		compiler, call,
		d_alu_with(compiler, BPF_AND, shifted, (1ULL << call->callee->parameter) - 1));
}

static struct d_value check_speculation(struct d_compiler *compiler, struct d_invocation *call)
{
	compiler->needs.uses_speculations = true;
	return directly(compiler, call);
}

/* A value that only the consumer can make sense of. `fill` writes it at `room`. */
static struct d_value opaque(struct d_compiler *compiler, const struct d_invocation *call,
			     const struct d_step *room, const struct d_step *fill,
			     uint64_t argument)
{
	struct d_type *type = d_type_create(compiler, D_OPAQUE, call->callee->type);
	struct d_value value;

	type->size = room->size;
	type->is_complete = true;
	value = d_plain(type, d_then(compiler, fill, room));
	value.action = (uint16_t)call->callee->number;
	value.argument = argument;
	return value;
}

static uint32_t constant_or(struct d_compiler *compiler, const struct d_invocation *call,
			    uint32_t at, uint32_t absent, uint32_t least, uint32_t most,
			    const char *tag)
{
	const struct d_step *step = d_argument_or(compiler, call, at, absent);

	if (d_is_number(step) && step->number >= least && step->number <= most)
		return (uint32_t)step->number;
	d_fail(compiler, tag, "%s( ) argument #%u must be an integer constant from %u to %u",
	       call->callee->name, at + 1, least, most);
	return least;
}

static struct d_value check_stack(struct d_compiler *compiler, struct d_invocation *call)
{
	uint32_t frames = constant_or(compiler, call, 0, compiler->host->stack_frames, 1,
				      MAX_FRAMES, "D_STACK_SIZE");
	const struct d_step *room = d_reserve_work(compiler, frames * WORD);

	return opaque(compiler, call, room,
		      d_call(compiler, D_STACK, room, d_number(compiler, frames)), frames);
}

static struct d_value check_ustack(struct d_compiler *compiler, struct d_invocation *call)
{
	const struct d_host *host = compiler->host;
	bool is_java = call->callee->number == DTRACEACT_JSTACK;
	uint32_t frames =
		constant_or(compiler, call, 0, is_java ? host->jstack_frames : host->ustack_frames,
			    1, MAX_FRAMES, "D_USTACK_FRAMES");
	uint32_t strings = constant_or(compiler, call, 1, is_java ? host->jstack_string_size : 0, 0,
				       D_MAX_STRING_SIZE, "D_USTACK_STRSIZE");
	const struct d_step *room =
		d_reserve_work(compiler, (1 + frames) * WORD + ROUND_UP(strings, WORD));

	d_need_unwinding(compiler, call->callee->name);
	return opaque(compiler, call, room,
		      d_call(compiler, D_USTACK, room, d_number(compiler, frames),
			     d_number(compiler, strings)),
		      DTRACE_USTACK_ARG(frames, strings));
}

/* An address, after the process's id if it is not the kernel's. */
static struct d_value check_symbol(struct d_compiler *compiler, struct d_invocation *call)
{
	uint32_t at = DTRACEACT_CLASS(call->callee->number) == DTRACEACT_PROC ? WORD : 0;
	const struct d_step *room = d_reserve_work(compiler, at + WORD);
	const struct d_step *fill = d_store(compiler, d_alu_with(compiler, BPF_ADD, room, at), WORD,
					    argument(compiler, call, 0));

	if (at)
		fill = d_then(compiler, fill,
			      d_store(compiler, room, WORD,
				      d_call(compiler, D_BUILTIN, d_number(compiler, D_PID))));
	return opaque(compiler, call, room, fill, 0);
}

const struct d_callee d_subroutines[] = {
	{ "alloca", "i", check_alloca, "void *" },
	{ "bcopy", "ppi", check_bcopy, "void" },
	{ "copyin", "ai", check_copyin, "void *" },
	{ "copyinstr", "a[i", into_string, "string", D_COPYINSTR, 0, D_MAX_STRING_SIZE },
	{ "copyinto", "aip", check_copyinto, "void" },
	{ "copyout", "pai", directly, "void", D_COPYOUT, D_IS_DESTRUCTIVE },
	{ "copyoutstr", "sai", directly, "void", D_COPYOUTSTR, D_IS_DESTRUCTIVE },

	{ "basename", "s", into_string, "string", D_BASENAME },
	{ "cleanpath", "s", into_string, "string", D_CLEANPATH },
	{ "dirname", "s", into_string, "string", D_DIRNAME },
	{ "index", "ss[i", directly, "int", D_INDEX, 0, D_NO_ARGUMENT },
	{ "lltostr", "i[i", into_string, "string", D_LLTOSTR, 0, 10 },
	{ "rindex", "ss[i", directly, "int", D_RINDEX, 0, D_NO_ARGUMENT },
	{ "strchr", "si", into_string, "string", D_STRCHR, D_GIVES_NULL },
	{ "strjoin", "ss", into_string, "string", D_STRJOIN },
	{ "strlen", "s", directly, "size_t", D_STRLEN },
	{ "strrchr", "si", into_string, "string", D_STRRCHR, D_GIVES_NULL },
	{ "strstr", "ss", into_string, "string", D_STRSTR, D_GIVES_NULL },
	{ "strtok", "ss", check_strtok, "string", D_STRTOK, D_GIVES_NULL },
	{ "strtoll", "s[i", directly, "int64_t", D_STRTOLL, 0, 10 },
	{ "substr", "si[i", into_string, "string", D_SUBSTR, 0, D_NO_ARGUMENT },
	{ "tolower", "s", into_string, "string", D_TOLOWER },
	{ "toupper", "s", into_string, "string", D_TOUPPER },

	{ "htonl", "i", check_swap, "uint32_t", 4 },
	{ "htonll", "i", check_swap, "uint64_t", 8 },
	{ "htons", "i", check_swap, "uint16_t", 2 },
	{ "ntohl", "i", check_swap, "uint32_t", 4 },
	{ "ntohll", "i", check_swap, "uint64_t", 8 },
	{ "ntohs", "i", check_swap, "uint16_t", 2 },
	{ "inet_ntoa", "p", check_inet_ntoa, "string", .parameter = AF_INET },
	{ "inet_ntoa6", "p", check_inet_ntoa, "string", .parameter = AF_INET6 },
	{ "inet_ntop", "ip", into_string, "string", D_INET_NTOP },

	{ "getmajor", "i", check_bits, "uint_t", MINOR_BITS, 0, MAJOR_BITS },
	{ "getminor", "i", check_bits, "uint_t", 0, 0, MINOR_BITS },
	{ "progenyof", "i", directly, "int", D_PROGENYOF },
	{ "rand", "", directly, "int", D_RAND },
	{ "speculation", "", check_speculation, "int", D_SPECULATION },

	{ "stack", "[i", check_stack, "stack", DTRACEACT_STACK },
	{ "ustack", "[ii", check_ustack, "stack", DTRACEACT_USTACK },
	{ "jstack", "[ii", check_ustack, "stack", DTRACEACT_JSTACK },
	{ "func", "a", check_symbol, "_symaddr", DTRACEACT_SYM },
	{ "mod", "a", check_symbol, "_symaddr", DTRACEACT_MOD },
	{ "sym", "a", check_symbol, "_symaddr", DTRACEACT_SYM },
	{ "uaddr", "a", check_symbol, "_usymaddr", DTRACEACT_UADDR },
	{ "ufunc", "a", check_symbol, "_usymaddr", DTRACEACT_USYM },
	{ "umod", "a", check_symbol, "_usymaddr", DTRACEACT_UMOD },
	{ "usym", "a", check_symbol, "_usymaddr", DTRACEACT_USYM },
	{ NULL },
};
