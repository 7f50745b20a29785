/* Inlines and translators. Their syntax is checked again at each use, with its parameters bound. */
#include <string.h>

#include "dlang/check/parts.h"

static const struct d_binding *bind(struct d_compiler *compiler, const char *name,
				    const struct d_type *type, struct d_value argument,
				    const struct d_binding *others, const struct d_step **setup)
{
	struct d_binding *binding = d_new(compiler, struct d_binding);
	struct d_value value =
		d_plain(type, d_keep(compiler, d_convert(compiler, type, argument), setup));

	*binding = (struct d_binding){ name ? name : "", value, others };
	return compiler->failed ? NULL : binding;
}

static struct d_value check_bound(struct d_compiler *compiler, const struct d_node *node,
				  const struct d_binding *bindings)
{
	const struct d_binding *outer = compiler->bindings;
	struct d_value value;

	compiler->bindings = bindings;
	value = d_check(compiler, node);
	compiler->bindings = outer;
	return value;
}

/* A translation, or a structure's memory, stays what it is: its members may be all that is used. */
static struct d_value as_type(struct d_compiler *compiler, const struct d_type *type,
			      struct d_value value, const char *tag, const char *name)
{
	struct d_value converted;

	if (d_same_type(type, value.type) && (value.form == D_FORM_TRANSLATION || !d_is_word(type)))
		return value;
	value = d_read(compiler, value);
	if (!d_suits(type, value))
		d_fail(compiler, tag, "%s has incompatible types: \"%s\" = \"%s\"", name,
		       type->name, value.type->name);
	/* Text is not copied into an array that it may be shorter than. */
	if (type->kind == D_ARRAY && d_is_textual(type))
		type = d_basic(compiler, D_TYPE_STRING);
	converted = d_plain(type, d_convert(compiler, type, value));
	converted.may_be_null = value.may_be_null || d_is_null(value);
	return converted;
}

struct d_value d_expand_inline(struct d_compiler *compiler, struct d_symbol *symbol,
			       struct d_values arguments)
{
	const struct d_signature *parameters = &symbol->signature;
	const struct d_binding *bindings = NULL;
	const struct d_step *setup = NULL;
	struct d_value value;

	if (symbol->is_expanding)
		d_fail(compiler, "D_IDENT_UNDEF", "inline %s is defined by itself", symbol->name);
	if (arguments.count != parameters->count)
		d_fail(compiler, arguments.count ? "D_PROTO_LEN" : "D_IDENT_BADREF",
		       "%s[ ] takes %u keys, not %u", symbol->name, parameters->count,
		       arguments.count);
	for (uint32_t i = 0; i < arguments.count && !compiler->failed; i++) {
		if (!d_suits(parameters->keys[i].type, arguments.items[i]))
			d_fail(compiler, "D_PROTO_ARG", "key %u of %s[ ] must be %s, not %s", i + 1,
			       symbol->name, parameters->keys[i].type->name,
			       arguments.items[i].type->name);
		bindings = bind(compiler, parameters->names[i], parameters->keys[i].type,
				arguments.items[i], bindings, &setup);
	}
	if (compiler->failed)
		return d_zero(compiler);
	symbol->is_expanding = true;
	value = as_type(compiler, symbol->type, check_bound(compiler, symbol->expansion, bindings),
			"D_OP_INCOMPAT", d_text(compiler, "inline %s", symbol->name));
	symbol->is_expanding = false;
	return setup ? d_after(compiler, setup, value) : value;
}

/* Stands for any value of the type, without being a constant. */
static struct d_value unknown(struct d_compiler *compiler, const struct d_type *type)
{
	return d_plain(type, d_call(compiler, D_RAND, NULL));
}

void d_check_inline(struct d_compiler *compiler, struct d_symbol *symbol)
{
	struct d_values arguments = { d_allocate(compiler, symbol->signature.count *
								   sizeof(struct d_value)) };

	for (; arguments.items && arguments.count < symbol->signature.count; arguments.count++)
		arguments.items[arguments.count] =
			unknown(compiler, symbol->signature.keys[arguments.count].type);
	d_expand_inline(compiler, symbol, arguments);
}

struct d_value d_translation(struct d_compiler *compiler, const struct d_type *output,
			     struct d_value input)
{
	const struct d_type *record = output->kind == D_POINTER ? output->target : output;
	struct d_value value = { D_FORM_TRANSLATION, output };
	struct d_translator *translator;

	list_for_each(translator, &compiler->translators) {
		if (d_same_type(translator->output, record) && d_suits(translator->input, input) &&
		    (!value.translator || d_same_type(translator->input, input.type)))
			value.translator = translator;
	}
	if (!value.translator) {
		d_fail(compiler, "D_XLATE_NONE", "cannot translate from \"%s\" to \"%s\"",
		       input.type->name, output->name);
		return d_zero(compiler);
	}
	value.step = d_convert(compiler, value.translator->input, input);
	return value;
}

static const struct d_node *find_definition(const struct d_translator *translator, const char *name)
{
	const struct d_node *definition = translator->members;

	while (definition && strcmp(definition->text, name) != 0)
		definition = definition->next;
	return definition;
}

struct d_value d_translate_member(struct d_compiler *compiler, struct d_value translation,
				  const struct d_member *member)
{
	const struct d_translator *translator = translation.translator;
	const struct d_node *definition = find_definition(translator, member->name);
	const struct d_step *setup = NULL;
	const struct d_binding *input;

	if (!definition) {
		d_fail(compiler, "D_XLATE_NOCONV", "the translator from %s does not define %s",
		       translator->input->name, member->name);
		return d_zero(compiler);
	}
	input = bind(compiler, translator->parameter, translator->input,
		     d_plain(translator->input, translation.step), NULL, &setup);
	return d_after(compiler, setup,
		       as_type(compiler, member->type,
			       check_bound(compiler, definition->left, input), "D_XLATE_INCOMPAT",
			       d_text(compiler, "translator member %s", member->name)));
}

/* The members that the translator does not define are zeros. */
struct d_value d_translate_whole(struct d_compiler *compiler, struct d_value translation)
{
	const struct d_type *record = translation.translator->output;
	const struct d_step *address = d_reserve_work(compiler, d_sizeof(compiler, record));
	const struct d_step *setup =
		d_call(compiler, D_CLEAR, address, d_number(compiler, d_sizeof(compiler, record)));

	translation.step = d_keep(compiler, translation.step, &setup);
	if (!d_enter(compiler))
		return d_zero(compiler);
	for (const struct d_node *definition = translation.translator->members;
	     definition && !compiler->failed; definition = definition->next) {
		struct d_member member;
		struct d_value value;

		if (!d_member_find(compiler, record, definition->text, &member)) {
			d_fail(compiler, "D_XLATE_MEMB",
			       "translator member %s is not a member of %s", definition->text,
			       record->name);
			break;
		}
		value = d_read(compiler, d_translate_member(compiler, translation, &member));
		setup = d_then(compiler, setup,
			       d_write(compiler,
				       d_member(compiler, d_memory(record, address), &member),
				       value)
				       .step);
	}
	d_leave(compiler);
	return d_plain(translation.type, d_then(compiler, setup, address));
}

void d_check_translator(struct d_compiler *compiler, struct d_translator *translator)
{
	d_translate_whole(compiler, (struct d_value){ D_FORM_TRANSLATION, translator->output,
						      unknown(compiler, translator->input).step,
						      .translator = translator });
}
