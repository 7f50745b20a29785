#include "dtrace/print/format.h"

#include <string.h>

#include "dtrace/aggregate/numbers.h"
#include "dtrace/aggregate/store.h"
#include "dtrace/print/conversion.h"
#include "dtrace/print/histogram.h"
#include "dtrace/print/output.h"

/* A width or a precision that comes from a traced program is cut to this. */
#define MAX_DYNAMIC_WIDTH (1 << 16)

static int take_value(dtrace_hdl_t *dtp, struct arguments *arguments, struct value *value)
{
	const dtrace_recdesc_t *record = &arguments->records[arguments->used];

	if (arguments->used >= arguments->count)
		return handle_fail(dtp, EDT_DMISMATCH);
	if ((uint64_t)record->dtrd_offset + record->dtrd_size > arguments->data.size)
		return handle_fail(dtp, EDT_DOFFSET);
	*value = value_in_record(record,
				 arguments->origins ? &arguments->origins[arguments->used] : NULL,
				 arguments->data.data);
	arguments->used++;
	return 0;
}

static int take_width(dtrace_hdl_t *dtp, struct arguments *arguments, int32_t *width)
{
	struct value value;

	if (take_value(dtp, arguments, &value))
		return -1;
	*width = MAX(MIN(value_signed(&value), MAX_DYNAMIC_WIDTH), -MAX_DYNAMIC_WIDTH);
	return 0;
}

/* Replaces each `*` with its value. */
static int resolve(dtrace_hdl_t *dtp, struct arguments *arguments, struct d_conversion *conversion)
{
	if (conversion->has_width_argument) {
		if (take_width(dtp, arguments, &conversion->width))
			return -1;
		if (conversion->width < 0 && !strchr(conversion->flags, '-'))
			conversion->flags[strlen(conversion->flags)] = '-';
		conversion->width = MAX(conversion->width, -conversion->width);
	}
	if (conversion->has_precision_argument)
		return take_width(dtp, arguments, &conversion->precision);
	return 0;
}

int format_print(dtrace_hdl_t *dtp, const struct format *format, struct arguments *arguments)
{
	for (size_t i = 0; i < format->parsed->conversion_count; i++) {
		struct d_conversion conversion = format->parsed->conversions[i];
		struct value value;

		buffer_puts(&dtp->text, conversion.prefix);
		if (conversion.letter == '%')
			buffer_puts(&dtp->text, "%");
		if (conversion.operand == D_FORMAT_NOTHING)
			continue;
		if (resolve(dtp, arguments, &conversion) || take_value(dtp, arguments, &value))
			return -1;
		print_converted(dtp, &conversion, &value);
	}
	/* A format that takes nothing still has a record of its own. */
	return (int)MIN(MAX(arguments->used, 1), arguments->count);
}

static void print_result(dtrace_hdl_t *dtp, const struct d_conversion *conversion,
			 const dtrace_aggdata_t *row)
{
	const struct d_aggregator *aggregator = &entry_of(row)->aggregate->source->aggregator;
	int64_t number;

	if (is_histogram(aggregator)) {
		print_histogram(dtp, row);
		return;
	}
	number = result_of(aggregator, entry_values(entry_of(row)), row->dtada_normal);
	print_converted(dtp, conversion, &(struct value){ .bytes = { &number, sizeof(number) } });
}

static int flush_piece(dtrace_hdl_t *dtp, FILE *out, const dtrace_aggdata_t *row,
		       const dtrace_recdesc_t *record, uint32_t flags)
{
	return output_flush(dtp, out,
			    (dtrace_bufdata_t){ .dtbda_recdesc = record,
						.dtbda_aggdata = row,
						.dtbda_flags = flags });
}

int format_print_row(dtrace_hdl_t *dtp, FILE *out, const struct format *format,
		     const dtrace_aggdata_t *key, const dtrace_aggdata_t **rows, int count)
{
	const struct aggregate *aggregate = entry_of(key)->aggregate;
	struct arguments keys = { aggregate_records(aggregate) + 1,
				  aggregate->source->keys,
				  aggregate->source->key_count,
				  { key->dtada_data, key->dtada_size } };
	const dtrace_aggdata_t *row = key;
	int next_row = 0;

	for (size_t i = 0; i < format->parsed->conversion_count; i++) {
		struct d_conversion conversion = format->parsed->conversions[i];
		bool has_value = conversion.operand != D_FORMAT_NOTHING;
		uint32_t last =
			i + 1 == format->parsed->conversion_count ? DTRACE_BUFDATA_AGGLAST : 0;
		const dtrace_recdesc_t *record;
		struct value value;

		buffer_puts(&dtp->text, conversion.prefix);
		if (conversion.letter == '%')
			buffer_puts(&dtp->text, "%");
		if (flush_piece(dtp, out, row, NULL,
				DTRACE_BUFDATA_AGGFORMAT | (has_value ? 0 : last)))
			return -1;
		if (!has_value)
			continue;
		if (resolve(dtp, &keys, &conversion))
			return -1;
		if (conversion.is_aggregation) {
			/* Conversions past the last aggregation print it again. */
			row = rows[MIN(next_row, count - 1)];
			next_row++;
			record = aggregate_value_record(entry_of(row)->aggregate);
			print_result(dtp, &conversion, row);
		} else {
			row = key;
			record = &keys.records[keys.used];
			if (take_value(dtp, &keys, &value))
				return -1;
			print_converted(dtp, &conversion, &value);
		}
		if (flush_piece(dtp, out, row, record,
				last | (conversion.is_aggregation ? DTRACE_BUFDATA_AGGVAL
								  : DTRACE_BUFDATA_AGGKEY)))
			return -1;
	}
	return 0;
}

void *dtrace_printf_create(dtrace_hdl_t *dtp, const char *text)
{
	struct format *format;

	if (!dtp || (!text && handle_fail(dtp, EINVAL)))
		return NULL;
	format = handle_alloc(dtp, sizeof(*format));
	if (!format)
		return NULL;
	format->parsed = d_format_parse(text, &dtp->arena, &dtp->error);
	if (!format->parsed && dtp->error.code == EINVAL)
		dtp->error.code = EDT_COMPILER;
	return format->parsed ? format : NULL;
}

void *dtrace_printa_create(dtrace_hdl_t *dtp, const char *text)
{
	return dtrace_printf_create(dtp, text);
}

size_t dtrace_printf_format(dtrace_hdl_t *dtp UNUSED, void *format, char *text, size_t size)
{
	return snprintf(text, size, "%s", ((struct format *)format)->parsed->text);
}
