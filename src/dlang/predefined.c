#include "dlang/predefined.h"

#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/dtrace.h>
#include <sys/mman.h>
#include <sys/socket.h>

#include "dlang/types.h"

#define HIGHEST_ERRNO 255

/* Each row's names are between spaces. */
static const struct {
	enum d_basic type;
	const char *names;
} typedefs[] = {
	{ D_TYPE_SCHAR, " int8_t s8 __s8 " },
	{ D_TYPE_UCHAR, " uint8_t u8 __u8 uchar_t uchar u_char bool _Bool " },
	{ D_TYPE_SHORT, " int16_t s16 __s16 " },
	{ D_TYPE_USHORT, " uint16_t u16 __u16 __be16 __le16 ushort_t ushort u_short in_port_t " },
	{ D_TYPE_INT, " int32_t s32 __s32 pid_t id_t processorid_t chipid_t pri_t boolean_t " },
	{ D_TYPE_UINT, " uint32_t u32 __u32 __be32 __le32 uint_t u_int uid_t gid_t mode_t dev_t "
		       "uint ipaddr_t in_addr_t " },
	{ D_TYPE_LONG, " int64_t intptr_t ssize_t ptrdiff_t off_t time_t " },
	{ D_TYPE_ULONG, " uint64_t uintptr_t size_t ulong_t ulong u_long ino_t " },
	{ D_TYPE_LLONG, " s64 __s64 longlong_t hrtime_t offset_t loff_t " },
	{ D_TYPE_ULLONG, " u64 __u64 __be64 __le64 u_longlong_t " },
	/* The C compiler's own, which headers name. */
	{ D_TYPE_FLOAT, " _Float32 " },
	{ D_TYPE_DOUBLE, " _Float64 _Float32x " },
	{ D_TYPE_LDOUBLE, " _Float128 _Float64x __int128_t __uint128_t " },
};

#define CONSTANT(name)      \
	{                   \
#name, name \
	}

static const struct {
	const char *name;
	int value;
} constants[] = {
	{ "NULL", 0 },
	CONSTANT(DTRACEFLT_UNKNOWN),
	CONSTANT(DTRACEFLT_BADADDR),
	CONSTANT(DTRACEFLT_BADALIGN),
	CONSTANT(DTRACEFLT_ILLOP),
	CONSTANT(DTRACEFLT_DIVZERO),
	CONSTANT(DTRACEFLT_NOSCRATCH),
	CONSTANT(DTRACEFLT_KPRIV),
	CONSTANT(DTRACEFLT_UPRIV),
	CONSTANT(DTRACEFLT_TUPOFLOW),
	CONSTANT(DTRACEFLT_BADSTACK),
	CONSTANT(EWOULDBLOCK),
	CONSTANT(ENOTSUP),
	CONSTANT(AF_UNIX),
	CONSTANT(AF_INET),
	CONSTANT(AF_INET6),
	CONSTANT(SOCK_STREAM),
	CONSTANT(SOCK_DGRAM),
	CONSTANT(IPPROTO_TCP),
	CONSTANT(IPPROTO_UDP),
	CONSTANT(O_ACCMODE),
	CONSTANT(O_RDONLY),
	CONSTANT(O_WRONLY),
	CONSTANT(O_RDWR),
	CONSTANT(O_CREAT),
	CONSTANT(O_EXCL),
	CONSTANT(O_NOCTTY),
	CONSTANT(O_TRUNC),
	CONSTANT(O_APPEND),
	CONSTANT(O_NONBLOCK),
	CONSTANT(O_SYNC),
	CONSTANT(O_DSYNC),
	CONSTANT(O_DIRECT),
	CONSTANT(O_DIRECTORY),
	CONSTANT(O_NOFOLLOW),
	CONSTANT(O_CLOEXEC),
	CONSTANT(AT_FDCWD),
	CONSTANT(PROT_READ),
	CONSTANT(PROT_WRITE),
	CONSTANT(PROT_EXEC),
	CONSTANT(CLD_EXITED),
	CONSTANT(CLD_KILLED),
	CONSTANT(CLD_DUMPED),
	CONSTANT(CLD_TRAPPED),
	CONSTANT(CLD_STOPPED),
	CONSTANT(CLD_CONTINUED),
};

const struct d_type *d_predefined_type(struct d_compiler *compiler, const char *name)
{
	size_t length = strlen(name);

	if (!strcmp(name, "caddr_t") || !strcmp(name, "__builtin_va_list"))
		return d_alias(compiler, name, d_pointer(compiler, d_basic(compiler, D_TYPE_CHAR)));
	for (size_t i = 0; length && i < ARRAY_SIZE(typedefs); i++) {
		for (const char *at = typedefs[i].names; (at = strstr(at + 1, name));) {
			if (at[-1] == ' ' && at[length] == ' ')
				return d_alias(compiler, name, d_basic(compiler, typedefs[i].type));
		}
	}
	return NULL;
}

static bool find_numbered(const char *name, const char *(*name_of)(int), int last, int64_t *value)
{
	for (int number = 1; number <= last; number++) {
		if (name_of(number) && !strcmp(name_of(number), name)) {
			*value = number;
			return true;
		}
	}
	return false;
}

bool d_predefined_constant(const char *name, int64_t *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(constants); i++) {
		if (!strcmp(constants[i].name, name)) {
			*value = constants[i].value;
			return true;
		}
	}
	if (!strncmp(name, "SIG", 3))
		return find_numbered(name + 3, sigabbrev_np, NSIG - 1, value);
	return name[0] == 'E' && find_numbered(name, strerrorname_np, HIGHEST_ERRNO, value);
}
