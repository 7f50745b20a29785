/*
 * A probe's fields. Their types are those of the probes that a clause matches as it is compiled;
 * its code only reads inputs, so it also suits probes that appear later.
 */
#include <string.h>

#include "dlang/check/parts.h"
#include "dlang/parse/parser.h"

static const struct d_input *find_input(struct d_compiler *compiler, struct d_input wanted)
{
	struct d_input *input;

	list_for_each(input, &compiler->inputs) {
		if (input->is_text == wanted.is_text && input->field == wanted.field &&
		    !input->name == !wanted.name &&
		    (!wanted.name || !strcmp(input->name, wanted.name)))
			return input;
	}
	input = d_new(compiler, struct d_input);
	*input = wanted;
	input->offset =
		(uint32_t)(sizeof(struct d_frame) +
			   d_reserve_local(compiler, wanted.is_text ? d_string_size(compiler)
								    : sizeof(uint64_t))
				   ->number);
	d_append(compiler, &compiler->inputs, input);
	return input;
}

/* `wanted` says which field, and nothing else. */
static struct d_value use_input(struct d_compiler *compiler, struct d_input wanted,
				const struct d_type *type)
{
	struct list *used = &compiler->body->clause.inputs;
	const struct d_input *input;
	const struct d_step *step;

	wanted.is_text = type->kind == D_STRING;
	input = find_input(compiler, wanted);
	list_remove(used, input);
	d_append(compiler, used, input);
	step = d_address(compiler, D_AREA_LOCALS, input->offset - (uint32_t)sizeof(struct d_frame),
			 input->is_text ? d_string_size(compiler) : sizeof(uint64_t));
	if (input->is_text)
		return d_plain(type, step);
	step = d_load(compiler, step, d_basic(compiler, D_TYPE_ULONG));
	return d_plain(type, d_is_integer(type) ? d_extend(compiler, step, type) : step);
}

struct d_value d_raw_argument(struct d_compiler *compiler, uint32_t number)
{
	return use_input(compiler, (struct d_input){ .field = number },
			 d_parse_type_text(compiler, "int64_t"));
}

static const struct d_type *field_type(struct d_compiler *compiler,
				       const struct sillage_field *field)
{
	const struct d_type *element =
		field->type == SILLAGE_TYPE_FLOAT
			? d_basic(compiler,
				  field->size == sizeof(float) ? D_TYPE_FLOAT : D_TYPE_DOUBLE)
			: d_integer(compiler, field->size, field->type == SILLAGE_TYPE_SIGNED);

	if (field->shape == SILLAGE_SHAPE_SCALAR)
		return element;
	if (field->shape == SILLAGE_SHAPE_STRING || field->type == SILLAGE_TYPE_TEXT)
		return d_basic(compiler, D_TYPE_STRING);
	return field->shape == SILLAGE_SHAPE_ARRAY ? d_array(compiler, element, field->length)
						   : d_pointer(compiler, element);
}

/* One argument of one probe. */
struct argument {
	uint32_t field;
	const struct d_type *type;
	const char *translated;
};

static bool find_by_number(struct d_compiler *compiler, const struct d_probe *probe,
			   uint64_t number, struct argument *argument)
{
	uint32_t at = 0;

	if (probe->arguments) {
		const struct d_argument *described = probe->arguments + number;

		if (number >= probe->argument_count)
			return false;
		*argument = (struct argument){ described->field,
					       d_parse_type_text(compiler, described->type),
					       described->translated };
		return true;
	}
	while (probe->class && probe->class->fields[at].name && at < number)
		at++;
	if (!probe->class || !probe->class->fields[at].name)
		return false;
	*argument = (struct argument){ at, field_type(compiler, &probe->class->fields[at]) };
	return true;
}

static bool find_by_name(struct d_compiler *compiler, const struct d_probe *probe, const char *name,
			 struct argument *argument)
{
	uint32_t at = 0;

	while (probe->class && probe->class->fields[at].name &&
	       strcmp(probe->class->fields[at].name, name) != 0)
		at++;
	if (!probe->class || !probe->class->fields[at].name)
		return false;
	*argument = (struct argument){ 0, field_type(compiler, &probe->class->fields[at]) };
	for (uint32_t i = 0; probe->arguments && i < probe->argument_count; i++) {
		if (probe->arguments[i].field == at && !probe->arguments[i].translated)
			argument->type = d_parse_type_text(compiler, probe->arguments[i].type);
	}
	return true;
}

static const char *probe_name(struct d_compiler *compiler, const struct d_probe *probe)
{
	return d_text(compiler, "%s:%s:%s:%s", probe->provider, probe->module, probe->function,
		      probe->name);
}

/* Makes `common` stand for one more probe's argument. */
static void unite(struct d_compiler *compiler, struct argument *common, struct argument other,
		  const struct d_probe *probe)
{
	if (!common->type) {
		*common = other;
	} else if (d_is_integer(common->type) && d_is_integer(other.type) &&
		   common->field == other.field) {
		if (!d_same_type(common->type, other.type))
			common->type = d_basic(compiler, D_TYPE_LONG);
	} else if (common->field != other.field || !d_same_type(common->type, other.type) ||
		   strcmp(common->translated ?: "", other.translated ?: "") != 0) {
		d_fail(compiler, "D_ARGS_MULTI",
		       "the clause's probes do not agree on this argument: %s has %s, another %s",
		       probe_name(compiler, probe), other.type->name, common->type->name);
	}
}

struct d_value d_typed_argument(struct d_compiler *compiler, struct d_values index)
{
	struct argument common = { 0 }, argument;
	const struct d_probe *probe;
	struct d_value value;

	if (index.count != 1)
		d_fail(compiler, "D_PROTO_LEN", "args[ ] takes one index");
	else if (!d_is_constant(index.items[0]))
		d_fail(compiler, "D_PROTO_ARG", "the index of args[ ] must be an integer constant");
	else if (!compiler->probes || !compiler->probes->count)
		d_fail(compiler, "D_ARGS_NONE",
		       "args[ ] has no type, as the clause matches no probe yet: use arg0 to arg9");
	if (compiler->failed)
		return d_zero(compiler);
	list_for_each(probe, compiler->probes) {
		if (find_by_number(compiler, probe, index.items[0].step->number, &argument))
			unite(compiler, &common, argument, probe);
		else
			d_fail(compiler, "D_ARGS_IDX",
			       "index %lld is out of range for args[ ] of %s",
			       (long long)index.items[0].step->number, probe_name(compiler, probe));
		if (compiler->failed)
			return d_zero(compiler);
	}
	if (!common.type)
		return d_zero(compiler);
	value = use_input(compiler, (struct d_input){ .field = common.field }, common.type);
	if (!common.translated)
		return value;
	return d_translation(compiler, d_parse_type_text(compiler, common.translated), value);
}

bool d_find_field(struct d_compiler *compiler, const char *name, struct d_value *value)
{
	struct argument common = { 0 }, argument;
	const struct d_probe *probe;

	if (!compiler->probes)
		return false;
	list_for_each(probe, compiler->probes) {
		if (!find_by_name(compiler, probe, name, &argument))
			return false;
		unite(compiler, &common, argument, probe);
	}
	if (common.type)
		*value = use_input(compiler, (struct d_input){ .name = name }, common.type);
	return common.type;
}
