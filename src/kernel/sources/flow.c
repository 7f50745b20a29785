#include "kernel/sources/flow.h"

#include <Zydis/Zydis.h>
#include <dwarf.h>
#include <inttypes.h>
#include <stdlib.h>

#define LARGEST_PIECE (1 << 20)

enum {
	DWARF_RBP = 6,
	DWARF_RSP = 7
};

/* Assemblers for x86-64 write a start that is relative to its own place, and a size, in 32 bits. */
static void add_piece(struct code_map *map, const Dwarf_FDE *entry, uint64_t address)
{
	int32_t numbers[2];

	if (entry->end - entry->start < (ptrdiff_t)sizeof(numbers))
		return;
	memcpy(numbers, entry->start, sizeof(numbers));
	buffer_append(&map->pieces, &(struct piece){ address + numbers[0], (uint32_t)numbers[1] },
		      sizeof(struct piece));
}

int code_map_open(struct code_map *map, const struct binary *binary, struct error *err)
{
	GElf_Shdr header;
	Elf_Scn *section = binary_section(binary, ".eh_frame", &header);
	Elf_Data *data = section ? elf_getdata(section, NULL) : NULL;
	Dwarf_CFI_Entry entry;

	*map = (struct code_map){ binary };
	if (!data || !data->d_buf || !(map->frames = dwarf_getcfi_elf(binary->elf)))
		return error_set(err, ENOEXEC, "%s has no unwind tables", binary->path);
	for (Dwarf_Off at = 0;
	     !dwarf_next_cfi(binary->header.e_ident, data, true, at, &at, &entry);)
		if (!dwarf_cfi_cie_p(&entry))
			add_piece(map, &entry.fde,
				  header.sh_addr + (entry.fde.start - (uint8_t *)data->d_buf));
	return buffer_check(&map->pieces, err);
}

void code_map_close(struct code_map *map)
{
	dwarf_cfi_end(map->frames);
	buffer_release(&map->pieces);
}

bool code_map_frame(const struct code_map *map, uint64_t address, struct frame_rule *rule)
{
	Dwarf_Frame *frame = NULL;
	Dwarf_Op *base;
	size_t count;
	bool is_known = !dwarf_cfi_addrframe(map->frames, address, &frame) &&
			!dwarf_frame_cfa(frame, &base, &count) && count == 1 &&
			base->atom == DW_OP_bregx &&
			(base->number == DWARF_RBP || base->number == DWARF_RSP);

	if (is_known)
		*rule = (struct frame_rule){ base->number == DWARF_RBP ? PT_BP : PT_SP,
					     (int64_t)base->number2 };
	free(frame);
	return is_known;
}

const struct kernel_value *code_map_caller(const struct code_map *map, struct draft *draft,
					   uint64_t address)
{
	struct frame_rule rule;

	if (!code_map_frame(map, address, &rule))
		return value_constant(draft, 0);
	return value_of(draft, KERNEL_LOAD_USER, 8, false, rule.offset - 8,
			value_register(draft, rule.base));
}

static const struct piece *piece_at(const struct piece *pieces, size_t count, uint64_t address)
{
	for (size_t i = 0; i < count; i++)
		if (address - pieces[i].start < pieces[i].size)
			return &pieces[i];
	return NULL;
}

bool flow_has(const struct flow *flow, uint64_t address)
{
	return piece_at(flow->pieces, flow->piece_count, address);
}

static bool reach(struct flow *flow, const struct code_map *map, uint64_t address)
{
	const struct piece *piece;

	if (flow_has(flow, address))
		return true;
	piece = piece_at((const struct piece *)map->pieces.data, map->pieces.size / sizeof(*piece),
			 address);
	if (!piece || flow->piece_count == FLOW_MOST_PIECES)
		return false;
	flow->pieces[flow->piece_count++] = *piece;
	return true;
}

static bool take(struct flow *flow, const struct code_map *map, uint64_t address,
		 const ZydisDecodedInstruction *instruction)
{
	ZydisInstructionCategory category = instruction->meta.category;

	if (category == ZYDIS_CATEGORY_RET) {
		if (flow->return_count == FLOW_MOST_RETURNS)
			return false;
		flow->returns[flow->return_count++] = address;
	}
	if ((category != ZYDIS_CATEGORY_COND_BR && category != ZYDIS_CATEGORY_UNCOND_BR) ||
	    !instruction->raw.imm[0].is_relative)
		return true;
	return reach(flow, map, address + instruction->length + instruction->raw.imm[0].value.u);
}

/* Compilers keep data out of code, so a piece is instructions from its start to its very end. */
static bool sweep(struct flow *flow, const struct code_map *map, struct piece piece)
{
	uint64_t offset = binary_offset(map->binary, piece.start, PF_X);
	const Elf_Data *code = offset && piece.size <= LARGEST_PIECE
				       ? elf_getdata_rawchunk(map->binary->elf, (int64_t)offset,
							      piece.size, ELF_T_BYTE)
				       : NULL;
	ZydisDecodedInstruction instruction;
	ZydisDecoder decoder;

	ZydisDecoderInit(&decoder, ZYDIS_MACHINE_MODE_LONG_64, ZYDIS_STACK_WIDTH_64);
	for (size_t at = 0; code && at < piece.size; at += instruction.length)
		if (ZYAN_FAILED(ZydisDecoderDecodeInstruction(&decoder, NULL,
							      (char *)code->d_buf + at,
							      piece.size - at, &instruction)) ||
		    !take(flow, map, piece.start + at, &instruction))
			return false;
	return code;
}

int flow_follow(struct flow *flow, const struct code_map *map, uint64_t function, struct error *err)
{
	bool is_understood;

	flow->piece_count = flow->return_count = 0;
	is_understood = reach(flow, map, function) && flow->pieces[0].start == function;
	for (size_t i = 0; is_understood && i < flow->piece_count; i++)
		is_understood = sweep(flow, map, flow->pieces[i]);
	if (!is_understood)
		return error_set(err, ENOEXEC, "cannot follow the code at 0x%" PRIx64 " in %s",
				 function, map->binary->path);
	return 0;
}
