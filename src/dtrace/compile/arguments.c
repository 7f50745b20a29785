/* The types of a probe's arguments. */
#include <string.h>

#include "base/units.h"
#include "dtrace/compile/probes.h"
#include "dtrace/compile/stability.h"
#include "dtrace/handle.h"

/* Those of one probe. The id of a type is its argument's index, plus 1. */
struct ctf_file {
	dtrace_hdl_t *dtp;
	int count;
	char **names;
	dtrace_typeinfo_t *types;
};

static struct label field_type_name(const struct sillage_field *field)
{
	const char *pointer = field->shape == SILLAGE_SHAPE_SCALAR ? "" : " *";
	struct label name;

	if (field->shape == SILLAGE_SHAPE_STRING || field->type == SILLAGE_TYPE_TEXT)
		return (struct label){ "string" };
	if (field->type == SILLAGE_TYPE_FLOAT)
		snprintf(name.text, sizeof(name.text), "%s%s",
			 field->size == sizeof(float) ? "float" : "double", pointer);
	else
		snprintf(name.text, sizeof(name.text), "%sint%d_t%s",
			 field->type == SILLAGE_TYPE_SIGNED ? "" : "u", 8 * field->size, pointer);
	return name;
}

int dtrace_argument_iter(dtrace_hdl_t *dtp, dtrace_id_t id, dtrace_argument_f *visit, void *arg)
{
	const struct d_probe *probe = dtp ? probe_by_id(dtp, id) : NULL;
	int result = probe ? 0 : -1;

	for (uint32_t i = 0; !result && probe->arguments && i < probe->argument_count; i++) {
		const struct d_argument *argument = &probe->arguments[i];

		result = visit((int)i, argument->translated ? argument->translated : argument->type,
			       NULL, arg);
	}
	for (int i = 0;
	     !result && !probe->arguments && probe->class && probe->class->fields[i].name; i++) {
		const struct sillage_field *field = &probe->class->fields[i];

		result = visit(i, field_type_name(field).text, field->name, arg);
	}
	return result;
}

static int count_type(int index UNUSED, const char *type UNUSED, const char *name UNUSED,
		      void *context)
{
	ctf_file_t *file = context;

	file->count++;
	return 0;
}

static int keep_type(int index, const char *type, const char *name UNUSED, void *context)
{
	ctf_file_t *file = context;
	size_t size = strlen(type) + 1;

	file->names[index] = handle_alloc(file->dtp, size);
	if (!file->names[index])
		return -1;
	memcpy(file->names[index], type, size);
	file->types[index] = (dtrace_typeinfo_t){ "D", file, index + 1, 0 };
	return 0;
}

static const ctf_file_t *types_of(dtrace_hdl_t *dtp, const struct d_probe *probe)
{
	const struct bytes key = table_key(probe->id);
	ctf_file_t *file = table_find(&dtp->argument_types, key);

	if (file)
		return file;
	file = handle_alloc(dtp, sizeof(*file));
	if (!file || dtrace_argument_iter(dtp, probe->id, count_type, file))
		return NULL;
	file->dtp = dtp;
	file->names = handle_alloc(dtp, (file->count + 1) * sizeof(*file->names));
	file->types = handle_alloc(dtp, (file->count + 1) * sizeof(*file->types));
	if (!file->names || !file->types || dtrace_argument_iter(dtp, probe->id, keep_type, file) ||
	    table_add(&dtp->argument_types, key, file, &dtp->error))
		return NULL;
	return file;
}

static bool are_alike(const ctf_file_t *one, const ctf_file_t *other)
{
	for (int i = 0; i < MIN(one->count, other->count); i++)
		if (strcmp(one->names[i], other->names[i]) != 0)
			return false;
	return one->count == other->count;
}

static int describe(dtrace_hdl_t *dtp, const struct list *probes, dtrace_probeinfo_t *info)
{
	dtrace_attribute_t least = stability_highest;
	const ctf_file_t *first = NULL;
	const struct d_probe *probe;

	list_for_each(probe, probes) {
		const struct d_description description = { .provider = probe->provider };
		const ctf_file_t *types = types_of(dtp, probe);

		if (!types)
			return -1;
		if (!first)
			first = types;
		if (!are_alike(first, types))
			return handle_fail(dtp, EDT_UNSTABLE);
		least = stability_least(least, stability_of_description(&description));
		*info = (dtrace_probeinfo_t){ least, least, first->types, first->count };
	}
	return 0;
}

int dtrace_probe_info(dtrace_hdl_t *dtp, const dtrace_probedesc_t *pattern,
		      dtrace_probeinfo_t *info)
{
	struct list probes = { 0 };
	int result;

	if (!dtp || !pattern || !info)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	result = probes_collect(dtp, pattern, &probes) ? -1 : describe(dtp, &probes, info);
	list_release(&probes, NULL);
	return result;
}

char *ctf_type_name(ctf_file_t *types, ctf_id_t type, char *text, size_t size)
{
	if (!types || type < 1 || type > types->count)
		return NULL;
	return (size_t)snprintf(text, size, "%s", types->names[type - 1]) < size ? text : NULL;
}
