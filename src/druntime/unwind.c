/* The formats are those of the LSB's .eh_frame and .eh_frame_hdr, and DWARF's call frames. */
#include "druntime/unwind.h"

#include <dlfcn.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/uio.h>
#include <ucontext.h>

#include "base/raw.h"

bool memory_transfer(long call, uint32_t tid, void *ours, uint64_t address, size_t size)
{
	const struct iovec local = { ours, size }, remote = { (void *)(uintptr_t)address, size };
	int saved_errno = errno;
	bool is_whole = syscall(call, tid, &local, 1UL, &remote, 1UL, 0UL) == (long)size;

	errno = saved_errno;
	return is_whole;
}

#if defined(__x86_64__) && defined(DLFO_EH_SEGMENT_TYPE)

#include <dwarf.h>

#define DWARF_FP 6
#define DWARF_SP 7
#define DWARF_IP 16
#define NO_REGISTER 255
#define MOST_REMEMBERED 4
#define OPERAND_MASK 0x3f

/* The frame's address is `base` plus `offset`; the caller's frame pointer is at `fp_at` from it. */
struct rules {
	int32_t offset, fp_at; /* the latter is 0 if it is still in its register */
	uint8_t base;
	bool is_outermost;
};

struct reader {
	const uint8_t *at, *end;
	uint64_t location, code_factor;
	int64_t data_factor;
	bool is_signal_frame;
	struct rules rules, remembered[MOST_REMEMBERED];
	unsigned depth;
};

static uint64_t take(struct reader *reader, size_t size)
{
	uint64_t value = 0;

	memcpy(&value, reader->at, size);
	reader->at += size;
	return value;
}

static int64_t take_leb(struct reader *reader, bool is_signed)
{
	uint64_t value = 0;
	unsigned shift = 0;
	uint8_t byte;

	do {
		byte = *reader->at++;
		value |= (uint64_t)(byte & 0x7f) << shift;
		shift += 7;
	} while (byte & 0x80 && shift < 63);
	return (int64_t)(is_signed && byte & 0x40 ? value | UINT64_MAX << shift : value);
}

static void skip_block(struct reader *reader)
{
	int64_t size = take_leb(reader, false);

	reader->at += size;
}

static void set_saved(struct reader *reader, int64_t reg, int64_t factored)
{
	if (reg == DWARF_FP)
		reader->rules.fp_at = (int32_t)(factored * reader->data_factor);
}

/* Returns false for what compilers do not write. */
static bool follow_extended(struct reader *reader, uint8_t operation)
{
	struct rules *rules = &reader->rules;
	int64_t reg;

	switch (operation) {
	case DW_CFA_nop:
		return true;
	case DW_CFA_advance_loc1:
	case DW_CFA_advance_loc2:
	case DW_CFA_advance_loc4:
		reader->location +=
			take(reader, 1U << (operation - DW_CFA_advance_loc1)) * reader->code_factor;
		return true;
	case DW_CFA_def_cfa:
		rules->base = take_leb(reader, false);
		__attribute__((fallthrough));
	case DW_CFA_def_cfa_offset:
		rules->offset = (int32_t)take_leb(reader, false);
		return true;
	case DW_CFA_def_cfa_register:
		rules->base = take_leb(reader, false);
		return true;
	case DW_CFA_def_cfa_expression:
		rules->base = NO_REGISTER;
		skip_block(reader);
		return true;
	case DW_CFA_offset_extended:
	case DW_CFA_offset_extended_sf:
		reg = take_leb(reader, false);
		set_saved(reader, reg, take_leb(reader, operation == DW_CFA_offset_extended_sf));
		return true;
	case DW_CFA_undefined:
		rules->is_outermost |= take_leb(reader, false) == DWARF_IP;
		return true;
	case DW_CFA_expression:
	case DW_CFA_val_expression:
		take_leb(reader, false);
		skip_block(reader);
		return true;
	case DW_CFA_GNU_args_size:
		take_leb(reader, false);
		return true;
	case DW_CFA_remember_state:
		reader->remembered[reader->depth++ % MOST_REMEMBERED] = *rules;
		return reader->depth <= MOST_REMEMBERED;
	case DW_CFA_restore_state:
		*rules = reader->remembered[--reader->depth % MOST_REMEMBERED];
		return reader->depth < MOST_REMEMBERED;
	default:
		return false;
	}
}

static bool follow(struct reader *reader, uint64_t ip)
{
	while (reader->at < reader->end && reader->location <= ip) {
		uint8_t byte = *reader->at++, operand = byte & OPERAND_MASK;

		if (byte - operand == DW_CFA_advance_loc)
			reader->location += operand * reader->code_factor;
		else if (byte - operand == DW_CFA_offset)
			set_saved(reader, operand, take_leb(reader, false));
		else if (byte - operand == DW_CFA_restore)
			set_saved(reader, operand, 0);
		else if (!follow_extended(reader, byte))
			return false;
	}
	return true;
}

static void enter(struct reader *reader, const uint8_t *entry)
{
	reader->at = entry;
	reader->end = entry + sizeof(uint32_t) + take(reader, sizeof(uint32_t));
}

/* What the functions of one object file have in common. */
static bool follow_common(struct reader *reader, const uint8_t *entry)
{
	const char *augmentation = (const char *)entry + 2 * sizeof(uint32_t) + 1;

	enter(reader, entry);
	if (augmentation[0] != 'z')
		return false;
	reader->is_signal_frame = strchr(augmentation, 'S');
	reader->at = (const uint8_t *)augmentation + strlen(augmentation) + 1;
	reader->code_factor = take_leb(reader, false);
	reader->data_factor = take_leb(reader, true);
	take_leb(reader, false);
	skip_block(reader);
	return follow(reader, UINT64_MAX);
}

struct frame_index {
	uint8_t version, encodings[3];
	int32_t frames;
	uint32_t count;
	struct {
		int32_t start, entry;
	} functions[];
};

/* Only 32-bit offsets are read, which is all that linkers write here. */
static bool find_rules(struct reader *reader, uint64_t ip)
{
	static const uint8_t usual[] = { DW_EH_PE_pcrel | DW_EH_PE_sdata4, DW_EH_PE_udata4,
					 DW_EH_PE_datarel | DW_EH_PE_sdata4 };
	struct dl_find_object object;
	const struct frame_index *index;
	const uint8_t *entry;
	uint32_t low = 0, common;
	uint64_t start;

	if (_dl_find_object((void *)(uintptr_t)ip, &object) || !(index = object.dlfo_eh_frame) ||
	    memcmp(index->encodings, usual, sizeof(usual)) != 0 || !index->count)
		return false;
	for (uint32_t high = index->count; high - low > 1;) {
		uint32_t middle = low + (high - low) / 2;

		*((uintptr_t)index + index->functions[middle].start <= ip ? &low : &high) = middle;
	}
	start = (uintptr_t)index + index->functions[low].start;
	entry = (const uint8_t *)index + index->functions[low].entry;
	memcpy(&common, entry + sizeof(uint32_t), sizeof(common));
	if (!follow_common(reader, entry + sizeof(uint32_t) - common))
		return false;
	enter(reader, entry);
	reader->at += sizeof(uint32_t);
	reader->location = (uintptr_t)reader->at;
	reader->location += (int32_t)take(reader, sizeof(uint32_t));
	if (reader->location != start || ip - start >= take(reader, sizeof(uint32_t)))
		return false;
	skip_block(reader);
	return follow(reader, ip);
}

static bool read_word(struct unwinder *unwinder, uint64_t address, uint64_t *word)
{
	uint64_t start = address - address % UNWIND_WINDOW;

	if (address % 8 || (start != unwinder->window_start &&
			    !memory_transfer(SYS_process_vm_readv, unwinder->tid, unwinder->window,
					     start, UNWIND_WINDOW)))
		return false;
	unwinder->window_start = start;
	*word = unwinder->window[(address - start) / 8];
	return true;
}

static bool leave_handler(struct unwinder *unwinder)
{
	uint64_t registers = unwinder->sp + offsetof(ucontext_t, uc_mcontext.gregs);

	unwinder->was_interrupted = true;
	return read_word(unwinder, registers + sizeof(greg_t) * REG_RIP, &unwinder->ip) &&
	       read_word(unwinder, registers + sizeof(greg_t) * REG_RBP, &unwinder->fp) &&
	       read_word(unwinder, registers + sizeof(greg_t) * REG_RSP, &unwinder->sp);
}

bool unwind_step(struct unwinder *unwinder)
{
	struct reader reader = { 0 };
	const struct rules *rules = &reader.rules;
	bool is_described = find_rules(&reader, unwinder->ip - !unwinder->was_interrupted);
	uint64_t frame;

	if (is_described && reader.is_signal_frame)
		return leave_handler(unwinder);
	if (!is_described || (rules->base != DWARF_SP && rules->base != DWARF_FP))
		reader.rules = (struct rules){ 16, -16, DWARF_FP };
	frame = (rules->base == DWARF_SP ? unwinder->sp : unwinder->fp) + rules->offset;
	if (rules->is_outermost || frame <= unwinder->sp)
		return false;
	unwinder->sp = frame;
	unwinder->was_interrupted = false;
	return (!rules->fp_at || read_word(unwinder, frame + rules->fp_at, &unwinder->fp)) &&
	       read_word(unwinder, frame - 8, &unwinder->ip) && unwinder->ip;
}

bool unwind_start(struct unwinder *unwinder, const void *frame, uint32_t tid)
{
	const uint64_t *words = frame;

	unwinder->fp = words[0];
	unwinder->ip = words[1];
	unwinder->sp = (uintptr_t)(words + 2);
	unwinder->was_interrupted = false;
	unwinder->tid = tid;
	unwinder->window_start = UINT64_MAX;
	return true;
}

const char *unwind_object_path(uint64_t address)
{
	struct dl_find_object object;

	if (_dl_find_object((void *)(uintptr_t)address, &object))
		return NULL;
	return *object.dlfo_link_map->l_name ? object.dlfo_link_map->l_name
					     : (const char *)getauxval(AT_EXECFN);
}

#else

bool unwind_start(struct unwinder *unwinder UNUSED, const void *frame UNUSED, uint32_t tid UNUSED)
{
	return false;
}

bool unwind_step(struct unwinder *unwinder UNUSED)
{
	return false;
}

const char *unwind_object_path(uint64_t address UNUSED)
{
	return NULL;
}

#endif

/* How many frames the library may have below the caller's. */
#define MOST_OWN_FRAMES 16

size_t unwind_stack(const void *frame, const void *caller, uint32_t tid, uint64_t *out, size_t most)
{
	struct unwinder unwinder;
	bool goes_on = unwind_start(&unwinder, frame, tid);
	size_t count = 0;

	for (int own = 0; goes_on && unwinder.ip != (uintptr_t)caller; own++)
		goes_on = own < MOST_OWN_FRAMES && unwind_step(&unwinder);
	unwinder.ip = (uintptr_t)caller;
	while (count < most) {
		if (out)
			out[count] = unwinder.ip;
		if (++count == most || !goes_on || !unwind_step(&unwinder))
			break;
	}
	return count;
}
