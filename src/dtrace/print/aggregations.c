/* printa(), and the aggregations that are left for the end. */
#include <inttypes.h>
#include <stdlib.h>

#include "dtrace/aggregate/numbers.h"
#include "dtrace/aggregate/walk.h"
#include "dtrace/print/format.h"
#include "dtrace/print/histogram.h"
#include "dtrace/print/output.h"

struct printer {
	dtrace_hdl_t *dtp;
	FILE *out;
	const struct format *format; /* of a printa(); NULL at the end */
	const struct aggregate *last;
	bool has_failed;
};

static int flush(struct printer *printer, const dtrace_aggdata_t *row,
		 const dtrace_recdesc_t *record, uint32_t flags)
{
	return output_flush(printer->dtp, printer->out,
			    (dtrace_bufdata_t){ .dtbda_recdesc = record,
						.dtbda_aggdata = row,
						.dtbda_flags = flags });
}

static bool is_drawn(const dtrace_aggdata_t *row)
{
	return row->dtada_flags & (DTRACE_A_TOTAL | DTRACE_A_MINMAXBIN);
}

static void print_heading(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row)
{
	const struct entry *entry = entry_of(row);
	int width = 0;

	for (uint32_t i = 0; i < entry->aggregate->source->key_count; i++) {
		struct value key = entry_key(entry, i);

		width += narrow_key_width(&key);
	}
	if (row->dtada_flags & DTRACE_A_TOTAL)
		print_bars_heading(dtp, width);
	else
		print_packed_heading(dtp, row, width);
}

static void print_result(dtrace_hdl_t *dtp, const dtrace_aggdata_t *row)
{
	const struct entry *entry = entry_of(row);
	const struct d_aggregation *source = entry->aggregate->source;

	if (row->dtada_flags & DTRACE_A_TOTAL) {
		print_repeated(&dtp->text, " ", source->key_count ? 0 : 16);
		print_bar_of_key(dtp, row);
	} else if (row->dtada_flags & DTRACE_A_MINMAXBIN) {
		print_packed(dtp, row);
	} else if (is_histogram(&source->aggregator)) {
		print_histogram(dtp, row);
	} else {
		buffer_printf(
			&dtp->text, " %16" PRId64,
			result_of(&source->aggregator, entry_values(entry), row->dtada_normal));
	}
}

static int print_plain_row(struct printer *printer, const dtrace_aggdata_t *key,
			   const dtrace_aggdata_t **rows, int count)
{
	const struct aggregate *aggregate = entry_of(key)->aggregate;
	dtrace_hdl_t *dtp = printer->dtp;

	if (is_drawn(key) && printer->last != aggregate)
		print_heading(dtp, key);
	printer->last = aggregate;
	for (uint32_t i = 0; i < aggregate->source->key_count; i++) {
		struct value value = entry_key(entry_of(key), i);

		print_key(dtp, &value, is_drawn(key));
		if (flush(printer, key, &aggregate_records(aggregate)[1 + i],
			  DTRACE_BUFDATA_AGGKEY))
			return -1;
	}
	for (int i = 0; i < count; i++) {
		print_result(dtp, rows[i]);
		if (flush(printer, rows[i], aggregate_value_record(entry_of(rows[i])->aggregate),
			  DTRACE_BUFDATA_AGGVAL))
			return -1;
	}
	buffer_puts(&dtp->text, is_drawn(key) ? "" : "\n");
	return flush(printer, rows[count - 1], NULL,
		     DTRACE_BUFDATA_AGGFORMAT | DTRACE_BUFDATA_AGGLAST);
}

/* A walk would replace the error with its own, so the first failure is only noted. */
static void print_row(struct printer *printer, const dtrace_aggdata_t *key,
		      const dtrace_aggdata_t **rows, int count)
{
	const struct format *format = printer->format;

	if (printer->has_failed)
		return;
	for (int i = 0; format && i < count; i++)
		rows[i]->dtada_desc->dtagd_flags |= DTRACE_AGD_PRINTED;
	if (format && format->parsed)
		printer->has_failed =
			format_print_row(printer->dtp, printer->out, format, key, rows, count);
	else
		printer->has_failed = print_plain_row(printer, key, rows, count);
}

static int visit_one(const dtrace_aggdata_t *row, void *context)
{
	struct printer *printer = context;

	if (printer->format || !(row->dtada_desc->dtagd_flags & DTRACE_AGD_PRINTED))
		print_row(printer, row, &row, 1);
	return DTRACE_AGGWALK_NEXT;
}

static int visit_joined(const dtrace_aggdata_t **rows, const int count, void *context)
{
	print_row(context, rows[0], rows + 1, count - 1);
	return DTRACE_AGGWALK_NEXT;
}

int dtrace_aggregate_print(dtrace_hdl_t *dtp, FILE *out, dtrace_aggregate_walk_f *walk)
{
	struct printer printer = { dtp, out };

	if (!dtp || (walk ? walk : dtrace_aggregate_walk_sorted)(dtp, visit_one, &printer))
		return -1;
	return printer.has_failed ? -1 : output_finish(dtp, out);
}

static int print_variables(struct printer *printer, dtrace_aggvarid_t *ids, int count)
{
	dtrace_hdl_t *dtp = printer->dtp;
	struct aggregate *first = aggregate_find(dtp, ids[0]);

	if (!first)
		return -1;
	if (!printer->format->parsed)
		buffer_puts(&dtp->text, "\n");
	if (count == 1 ? aggregate_walk(dtp, first, visit_one, printer)
		       : dtrace_aggregate_walk_joined(dtp, ids, count, visit_joined, printer))
		return -1;
	return printer->has_failed ? -1 : 0;
}

int dtrace_fprinta(dtrace_hdl_t *dtp, FILE *out, void *format, const dtrace_probedata_t *probe,
		   const dtrace_recdesc_t *records, uint_t count, const void *data, size_t size)
{
	struct printer printer = { dtp, out, format };
	dtrace_aggvarid_t *ids;
	int used = 0;

	if (!dtp || !format || !count)
		return dtp ? handle_fail(dtp, EINVAL) : -1;
	ids = calloc(count, sizeof(*ids));
	if (!ids)
		return handle_fail(dtp, EDT_NOMEM);
	for (; (uint_t)used < count && records[used].dtrd_uarg == records->dtrd_uarg; used++)
		if ((uint64_t)records[used].dtrd_offset + records[used].dtrd_size <= size) {
			struct value id = value_in_record(&records[used], NULL, data);

			ids[used] = value_signed(&id);
		}
	if (print_variables(&printer, ids, used) ||
	    output_flush(dtp, out,
			 (dtrace_bufdata_t){ .dtbda_probe = (dtrace_probedata_t *)probe,
					     .dtbda_recdesc = records }))
		used = -1;
	free(ids);
	return used;
}
