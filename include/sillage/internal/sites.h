/*
 * Hands the library this object's sites that find their event by name. Not for programs.
 *
 * An object may have such sites and no provider, and then does not link the library: it names no
 * symbol of it. If the library comes later, it finds the object by the note.
 */
#ifndef SILLAGE_INTERNAL_SITES_H
#define SILLAGE_INTERNAL_SITES_H

#pragma GCC system_header

#include <dlfcn.h>
#include <errno.h>
#include <sillage/internal/common.h>

SILLAGE_LIST(struct sillage_site, sillage_sites);

SILLAGE_INLINE void sillage_sites_offer(void)
{
	void (*add_sites)(struct sillage_object *);
	int saved_errno = errno;
	void *library = dlopen(SILLAGE_SONAME, RTLD_LAZY | RTLD_NOLOAD);

	/* clang-format off */
	__asm__(".pushsection .note.sillage, \"a\", %note\n"
		".balign 4\n"
		".long 8, 4, " SILLAGE_QUOTE(SILLAGE_ABI) "\n"
		".asciz \"" SILLAGE_NOTE_NAME "\"\n"
		".long sillage_this_object - .\n"
		".popsection");
	/* clang-format on */
	if (library) {
		add_sites = (__typeof__(add_sites))dlsym(library, "sillage_add_sites");
		if (add_sites)
			add_sites(&sillage_this_object);
		dlclose(library);
	}
	dlerror();
	errno = saved_errno;
}

/* Every file that includes this has the next two functions; the first to run does the work. */
SILLAGE_CONSTRUCTOR sillage_sites_open(void)
{
	struct sillage_site *const *entry = __start_sillage_sites;

	if (sillage_this_object.sites)
		return;
	while (entry != __stop_sillage_sites && !*entry)
		entry++;
	sillage_this_object.sites = entry;
	sillage_this_object.sites_end = __stop_sillage_sites;
	if (entry == __stop_sillage_sites)
		return;
	__atomic_store_n(&sillage_this_object.is_live, 1, __ATOMIC_SEQ_CST);
	sillage_sites_offer();
}

SILLAGE_DESTRUCTOR sillage_sites_close(void)
{
	void (*remove_sites)(struct sillage_object *);

	if (!__atomic_exchange_n(&sillage_this_object.is_live, 0, __ATOMIC_SEQ_CST))
		return;
	remove_sites = __atomic_load_n(&sillage_this_object.remove_sites, __ATOMIC_SEQ_CST);
	if (remove_sites)
		remove_sites(&sillage_this_object);
}

#endif
