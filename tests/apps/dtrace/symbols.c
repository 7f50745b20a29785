/* Prints what libdtrace knows of the kernel's symbol `schedule`, and of its own main(). */
#include <dtrace.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

static int find_kernel(dtrace_hdl_t *dtp, const dtrace_objinfo_t *object, void *found)
{
	(void)dtp;
	if (!(object->dto_flags & DTRACE_OBJ_F_PRIMARY))
		return 0;
	*(dtrace_objinfo_t *)found = *object;
	return 7;
}

int main(void)
{
	int error;
	dtrace_hdl_t *dtp = dtrace_open(DTRACE_VERSION, 0, &error);
	dtrace_objinfo_t listed, asked;
	dtrace_syminfo_t info;
	GElf_Sym symbol;
	char text[256];

	if (dtrace_lookup_by_name(dtp, DTRACE_OBJ_KMODS, "schedule", &symbol, NULL) ||
	    dtrace_lookup_by_addr(dtp, symbol.st_value + 1, NULL, &info) ||
	    dtrace_object_iter(dtp, find_kernel, &listed) != 7 ||
	    dtrace_object_info(dtp, listed.dto_name, &asked))
		return 1;
	printf("%lx %s %s %d\n", symbol.st_value, info.dts_object, info.dts_name,
	       symbol.st_value - asked.dto_text_va < asked.dto_text_size);
	dtrace_addr2str(dtp, symbol.st_value + 1, text, sizeof(text));
	puts(text);
	dtrace_uaddr2str(dtp, getpid(), (uintptr_t)main + 2, text, sizeof(text));
	puts(text);
	if (dtrace_lookup_by_name(dtp, "vmlinux", "no such name", NULL, NULL))
		puts(dtrace_errmsg(dtp, dtrace_errno(dtp)));
	dtrace_close(dtp);
	return 0;
}
