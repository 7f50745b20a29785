/* A line for each stack that waited: its functions from the outermost, the lock, nanoseconds. */
#include <inttypes.h>

#include "analysis/locks/report.h"
#include "analysis/render.h"

struct folder {
	struct symbols *symbols;
	struct buffer spots, name, line;
};

static void end_name(struct folder *folder, const char *separator)
{
	for (size_t i = 0; i < folder->name.size; i++)
		if (folder->name.data[i] == ';' || (unsigned char)folder->name.data[i] < ' ')
			folder->name.data[i] = '?';
	render_utf8(&folder->line, buffer_bytes(&folder->name));
	buffer_puts(&folder->line, separator);
	buffer_truncate(&folder->name, 0);
}

static void fold(struct folder *folder, const struct side *side, const struct site *site)
{
	struct spot_walk walk = { folder->symbols, side->lock, site->call };
	struct spot spot;

	buffer_truncate(&folder->spots, 0);
	buffer_truncate(&folder->line, 0);
	while (spot_next(&walk, &spot))
		buffer_append(&folder->spots, &spot, sizeof(spot));
	for (size_t i = folder->spots.size / sizeof(spot); i--;) {
		spot_append_function(&folder->name, (struct spot *)folder->spots.data + i);
		end_name(folder, ";");
	}
	buffer_printf(&folder->name, "[%s] ", side_kind_name(side));
	lock_append_name(&folder->name, folder->symbols, side->lock);
	end_name(folder, " ");
	buffer_printf(&folder->line, "%" PRIu64 "\n", site->total_ns);
}

int lock_report_write_folded(const struct lock_report *report, FILE *file, struct error *err)
{
	struct folder folder = { report->ledger->symbols };
	bool failed;

	for (size_t i = 0; i < MIN(report->locks.count, report->top); i++) {
		const struct side *side = report->locks.items[i];

		for (const struct site *site = side->waiters; site; site = site->next) {
			fold(&folder, side, site);
			if (!folder.line.failed)
				fputs(folder.line.data, file);
		}
	}
	failed = folder.spots.failed || folder.name.failed || folder.line.failed;
	buffer_release(&folder.spots);
	buffer_release(&folder.name);
	buffer_release(&folder.line);
	return failed ? error_no_memory(err) : 0;
}
