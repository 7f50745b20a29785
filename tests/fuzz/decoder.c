/*
 * A whole trace: its metadata, a NUL, and a stream file. Every event is printed; and skimming,
 * which runs other programs, must find the same events.
 */
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "analysis/text/printer.h"
#include "base/file.h"
#include "fuzz.h"

/* A few bytes can stand for any number of events or values; these many keep each run short. */
#define MOST_EVENTS 256
#define MOST_VALUES 20000

static char folder[] = "/tmp/sillage-fuzz-XXXXXX";
static const char *const file_names[] = { "metadata", "stream" };
static int folder_descriptor, files[2], output;
static bool damage_is_of_text;

static void remove_folder(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlinkat(folder_descriptor, file_names[i], 0);
	rmdir(folder);
}

static void create_folder(void)
{
	if (!mkdtemp(folder) || atexit(remove_folder))
		abort();
	folder_descriptor = open(folder, O_DIRECTORY);
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		files[i] = openat(folder_descriptor, file_names[i], O_WRONLY | O_CREAT, 0600);
	output = open("/dev/null", O_WRONLY);
}

static void rewrite(int file, const uint8_t *data, size_t size)
{
	if (pwrite(file, data, size, 0) != (ssize_t)size || ftruncate(file, (off_t)size))
		abort();
}

static void ignore_loss(void *context UNUSED, const struct ctf_loss *loss UNUSED)
{
}

static void check_damage(void *context UNUSED, const struct error *damage)
{
	if (!strstr(damage->message, folder))
		abort();
	/* Only decoding converts wide text, whose room counts among the values. */
	damage_is_of_text |= strstr(damage->message, "values") != NULL;
}

static struct ctf_reader *open_reader(void)
{
	static const char *const paths[] = { folder };
	const struct ctf_source source = { paths, 1, false, ignore_loss, check_damage };
	struct error err;

	return ctf_reader_open(&source, &err);
}

static bool is_small(const struct ctf_event *event)
{
	for (size_t scope = 0; scope < CTF_SCOPE_COUNT; scope++)
		for (size_t i = 0; event->scopes[scope] && i < event->scopes[scope]->count; i++)
			if (event->scopes[scope]->items[i].type->kind == CTF_ARRAY &&
			    event->scopes[scope]->items[i].count > MOST_VALUES)
				return false;
	return true;
}

static size_t print_events(struct ctf_reader *reader, bool verbose, struct ctf_record *records)
{
	const struct printer_options options = { .verbose = verbose,
						 .terminal = verbose,
						 .moments.gmt = true };
	struct error err;
	struct printer *printer = printer_create(output, &options, &err);
	const struct ctf_event *event;
	size_t count = 0;

	ctf_reader_select(reader,
			  &(struct ctf_selection){ CTF_ALL_TIME, .event_headers = verbose });
	while (count < MOST_EVENTS && ctf_reader_next(reader, &event, &err) > 0) {
		records[count++] =
			(struct ctf_record){ event->time, event->class->index, event->size };
		if (!is_small(event))
			break;
		if (printer_print(printer, event, &err))
			abort();
	}
	printer_free(printer);
	return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	const uint8_t *end = size ? memchr(data, '\0', size) : NULL;
	struct ctf_record decoded[MOST_EVENTS], skimmed[MOST_EVENTS];
	struct ctf_reader *reader;
	struct ctf_span span;
	struct error err;
	size_t count;

	if (!end)
		return -1;
	if (!output)
		create_folder();
	rewrite(files[0], data, end - data);
	rewrite(files[1], end + 1, data + size - end - 1);
	reader = open_reader();
	if (!reader)
		return -1;
	damage_is_of_text = false;
	count = print_events(reader, size % 2, decoded);
	ctf_reader_close(reader);

	reader = open_reader();
	ctf_reader_span(reader, &span);
	if ((ctf_reader_skim(reader, skimmed, count, &err) != (ssize_t)count ||
	     memcmp(decoded, skimmed, count * sizeof(decoded[0])) != 0) &&
	    !damage_is_of_text)
		abort();
	ctf_reader_close(reader);
	return 0;
}
