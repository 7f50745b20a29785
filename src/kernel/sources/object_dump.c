/* The events that tell readers what a running process has loaded. */
#include <elfutils/libdwelf.h>

#include "base/proc.h"
#include "kernel/sources/binary.h"
#include "kernel/sources/fixed.h"
#include "kernel/sources/objects.h"
#include "kernel/threads.h"

#define PAGE_SIZE 4096

/* What the events read, in our own memory. */
struct facts {
	uint64_t vpid, baddr, memsz, is_pic, has_build_id, has_debug_link, build_id_size;
	const void *path, *build_id;
};

#define FETCH(member) OWN_WORD(struct facts, member)
#define NUMBER(name, size, ...)                                                      \
	{                                                                            \
		name, SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_UNSIGNED, size, __VA_ARGS__ \
	}
#define PLACE                                                     \
	{ "vpid", SILLAGE_SHAPE_SCALAR, SILLAGE_TYPE_SIGNED, 4 }, \
		NUMBER("baddr", 8, SILLAGE_FIELD_HEX)

static const struct sillage_field info_fields[] = {
	PLACE,
	NUMBER("memsz", 8),
	{ "path", SILLAGE_SHAPE_STRING, SILLAGE_TYPE_TEXT, 1 },
	NUMBER("is_pic", 1),
	NUMBER("has_build_id", 1),
	NUMBER("has_debug_link", 1),
	{ 0 },
};

static const struct sillage_field id_fields[] = {
	PLACE,
	NUMBER("_build_id_length", 8),
	{ "build_id", SILLAGE_SHAPE_SEQUENCE, SILLAGE_TYPE_UNSIGNED, 1, SILLAGE_FIELD_HEX },
	{ 0 },
};

static const struct kernel_fetch info_fetches[] = {
	FETCH(vpid),   FETCH(baddr),	    FETCH(memsz),	   FETCH(path),
	FETCH(is_pic), FETCH(has_build_id), FETCH(has_debug_link),
};

static const struct kernel_fetch id_fetches[] = { FETCH(vpid), FETCH(baddr), FETCH(build_id_size),
						  FETCH(build_id) };

const struct kernel_event kernel_object_events[] = {
	OWN_EVENT(CLASS_DUMP_PREFIX "bin_info", info_fields, info_fetches),
	OWN_EVENT(CLASS_DUMP_PREFIX "build_id", id_fields, id_fetches),
};

struct dump {
	pid_t vpid;
	kernel_firer *fire;
	void *context;
};

static uint64_t size_in_memory(const struct binary *binary)
{
	uint64_t low = UINT64_MAX, high = 0;
	GElf_Phdr segment;

	for (int i = 0; gelf_getphdr(binary->elf, i, &segment); i++) {
		if (segment.p_type != PT_LOAD)
			continue;
		low = MIN(low, segment.p_vaddr / PAGE_SIZE * PAGE_SIZE);
		high = MAX(high, segment.p_vaddr + segment.p_memsz);
	}
	return low < high ? high - low : 0;
}

static int describe(const struct dump *dump, const struct object *object,
		    const struct binary *binary, struct error *err)
{
	struct facts facts = { dump->vpid, object->base, size_in_memory(binary),
			       binary->header.e_type == ET_DYN, .path = object->path };
	ssize_t id_size = dwelf_elf_gnu_build_id(binary->elf, &facts.build_id);

	facts.has_build_id = id_size > 0;
	facts.build_id_size = MAX(id_size, 0);
	if (dump->fire(dump->context, kernel_object_events[0].sites, &facts, err))
		return -1;
	return id_size > 0 ? dump->fire(dump->context, kernel_object_events[1].sites, &facts, err)
			   : 0;
}

/* Code that is in no ELF file has no names. */
static int dump_object(const struct object *object, void *dump, struct error *err)
{
	struct binary binary;
	int result = binary_open(&binary, object->way.text, err)
			     ? 0
			     : describe(dump, object, &binary, err);

	binary_close(&binary);
	return result;
}

int kernel_objects_dump(pid_t pid, kernel_firer *fire, void *context, struct error *err)
{
	struct dump dump = { (pid_t)proc_status(pid, "NStgid", PROC_LAST_COLUMN), fire, context };

	return objects_visit(pid, dump_object, &dump, err) && err->code != ENOENT &&
			       err->code != ESRCH
		       ? -1
		       : 0;
}
