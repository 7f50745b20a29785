#include "kernel/sources/operand.h"

#include <ctype.h>
#include <stdlib.h>

#include "kernel/engine/member.h"
#include "kernel/sources/check.h"

#define SYMBOL_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_.$"

struct parser {
	struct operand_place *place;
	struct draft *draft;
	const char *at;
	bool failed;
};

/* A sum of numbers and of one address at most. */
struct displacement {
	uint64_t number;
	bool is_address;
};

static const struct {
	uint8_t word;
	const char *names[5]; /* of its 8, 4, 2 and 1 low bytes, then of its second byte */
} registers[] = {
	{ PT_AX, { "rax", "eax", "ax", "al", "ah" } },
	{ PT_BX, { "rbx", "ebx", "bx", "bl", "bh" } },
	{ PT_CX, { "rcx", "ecx", "cx", "cl", "ch" } },
	{ PT_DX, { "rdx", "edx", "dx", "dl", "dh" } },
	{ PT_SI, { "rsi", "esi", "si", "sil" } },
	{ PT_DI, { "rdi", "edi", "di", "dil" } },
	{ PT_BP, { "rbp", "ebp", "bp", "bpl" } },
	{ PT_SP, { "rsp", "esp", "sp", "spl" } },
	{ PT_R8, { "r8", "r8d", "r8w", "r8b" } },
	{ PT_R9, { "r9", "r9d", "r9w", "r9b" } },
	{ PT_R10, { "r10", "r10d", "r10w", "r10b" } },
	{ PT_R11, { "r11", "r11d", "r11w", "r11b" } },
	{ PT_R12, { "r12", "r12d", "r12w", "r12b" } },
	{ PT_R13, { "r13", "r13d", "r13w", "r13b" } },
	{ PT_R14, { "r14", "r14d", "r14w", "r14b" } },
	{ PT_R15, { "r15", "r15d", "r15w", "r15b" } },
};

static bool accept(struct parser *parser, const char *text)
{
	if (strncasecmp(parser->at, text, strlen(text)) != 0)
		return false;
	parser->at += strlen(text);
	return true;
}

static const struct kernel_value *fail(struct parser *parser)
{
	parser->failed = true;
	return value_constant(parser->draft, 0);
}

static uint64_t parse_number(struct parser *parser)
{
	char *end;
	uint64_t number = strtoull(parser->at, &end, 0);

	parser->failed |= end == parser->at;
	parser->at = end;
	return number;
}

static const struct kernel_value *parse_register(struct parser *parser)
{
	size_t length;

	if (!accept(parser, "%"))
		return fail(parser);
	length = strspn(parser->at, SYMBOL_CHARACTERS);
	for (size_t i = 0; i < ARRAY_SIZE(registers); i++)
		for (size_t part = 0; part < 5 && registers[i].names[part]; part++)
			if (strlen(registers[i].names[part]) == length &&
			    accept(parser, registers[i].names[part]))
				return value_of(parser->draft, KERNEL_REGISTER, MAX(8 >> part, 1),
						false, 8L * registers[i].word + (part == 4));
	return fail(parser);
}

/* Static variables of different files may share a name, and nothing tells which is meant. */
static uint64_t parse_symbol(struct parser *parser)
{
	struct symbol_search search = { parser->place->binary,
					{ parser->at, strspn(parser->at, SYMBOL_CHARACTERS) } };
	bool is_found = false;
	uint64_t value = 0;

	parser->at += search.name.size;
	while (search.name.size && symbol_search_next(&search)) {
		if (search.symbol.st_shndx == SHN_UNDEF)
			continue;
		parser->failed |= is_found && value != search.symbol.st_value;
		value = search.symbol.st_value;
		is_found = true;
	}
	parser->failed |= !is_found;
	return value;
}

static struct displacement parse_displacement(struct parser *parser)
{
	struct displacement sum = { 0 };

	while (!parser->failed && *parser->at && *parser->at != '(') {
		bool is_negative = !accept(parser, "+") && accept(parser, "-");

		if (isdigit((unsigned char)*parser->at)) {
			sum.number += is_negative ? -parse_number(parser) : parse_number(parser);
			continue;
		}
		parser->failed |= is_negative || sum.is_address;
		sum.number += parse_symbol(parser);
		if (accept(parser, "@tpoff"))
			sum.number -= binary_thread_block(parser->place->binary);
		else
			sum.is_address = true;
	}
	return sum;
}

/* The probe's own address tells where the file has been loaded. */
static const struct kernel_value *displacement_value(struct parser *parser, struct displacement sum)
{
	if (!sum.is_address)
		return value_constant(parser->draft, (int64_t)sum.number);
	return value_with(parser->draft, KERNEL_ADD, value_register(parser->draft, PT_IP),
			  (int64_t)(sum.number - parser->place->address));
}

static const struct kernel_value *thread_pointer(struct parser *parser)
{
	struct operand_place *place = parser->place;
	struct member at = { 0 };
	struct error err;

	if (!place->types)
		place->types = kernel_types_load(&err);
	if (!place->types)
		return fail(parser);
	at.type = btf__find_by_name_kind(place->types, "task_struct", BTF_KIND_STRUCT);
	if (!member_enter(place->types, &at, "thread", strlen("thread")) ||
	    !member_enter(place->types, &at, "fsbase", strlen("fsbase")))
		return fail(parser);
	return value_of(parser->draft, KERNEL_LOAD, 8, false, at.offset,
			value_of(parser->draft, KERNEL_CURRENT_TASK));
}

static const struct kernel_value *parse_address(struct parser *parser)
{
	struct draft *draft = parser->draft;
	const struct kernel_value *segment = accept(parser, "%fs:") ? thread_pointer(parser) : NULL;
	struct displacement displacement = parse_displacement(parser);
	const struct kernel_value *sum = displacement_value(parser, displacement);

	if (accept(parser, "(%rip)")) {
		parser->failed |= !displacement.is_address;
	} else if (accept(parser, "(")) {
		if (*parser->at != ',')
			sum = value_pair(draft, KERNEL_ADD, parse_register(parser), sum);
		if (accept(parser, ",")) {
			const struct kernel_value *index = parse_register(parser);
			int64_t scale = accept(parser, ",") ? (int64_t)parse_number(parser) : 1;

			sum = value_pair(draft, KERNEL_ADD, sum,
					 value_with(draft, KERNEL_MULTIPLY, index, scale));
		}
		parser->failed |= !accept(parser, ")");
	}
	if (segment)
		sum = value_pair(draft, KERNEL_ADD, sum, segment);
	return binary_is_32_bit(parser->place->binary) ? value_cast(draft, 4, false, sum) : sum;
}

/* The oldest notes give no size. */
static struct operand parse_type(struct parser *parser)
{
	struct operand operand = { NULL, binary_is_32_bit(parser->place->binary) ? 4 : 8,
				   SILLAGE_TYPE_SIGNED };
	size_t length = strspn(parser->at, "-0123456789f");
	uint64_t size;

	if (!isdigit((unsigned char)parser->at[*parser->at == '-']) || parser->at[length] != '@')
		return operand;
	operand.type = accept(parser, "-") ? SILLAGE_TYPE_SIGNED : SILLAGE_TYPE_UNSIGNED;
	size = parse_number(parser);
	if (accept(parser, "f"))
		operand.type = SILLAGE_TYPE_FLOAT;
	parser->failed |= !accept(parser, "@") || !is_integer_size((int64_t)size) ||
			  (operand.type == SILLAGE_TYPE_FLOAT && size < 4);
	operand.size = size;
	return operand;
}

struct operand operand_parse(struct operand_place *place, const char *text)
{
	struct parser parser = { place, place->draft, text };
	struct operand operand = parse_type(&parser);
	const struct kernel_value *value;

	if (!*parser.at)
		value = fail(&parser);
	else if (accept(&parser, "$"))
		value = displacement_value(&parser, parse_displacement(&parser));
	else if (*parser.at == '%' && !strchr(parser.at, ':'))
		value = parse_register(&parser);
	else
		value = value_of(place->draft, KERNEL_LOAD_USER, operand.size,
				 .left = parse_address(&parser));
	if (!parser.failed && !*parser.at)
		operand.value = value_cast(place->draft, operand.size,
					   operand.type == SILLAGE_TYPE_SIGNED, value);
	return operand;
}
