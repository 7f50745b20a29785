#include "model/storage.h"

#include "base/units.h"
#include "model/validate.h"

/* Ten years. */
#define ROTATION_MAX_PERIOD_US (87660 * 3600ULL * 1000000)

static const struct schema_field disk_limits_fields[] = {
	SCHEMA_FIELD(disk_limits, file_size, SCHEMA_NUMBER),
	SCHEMA_FIELD(disk_limits, file_count, SCHEMA_NUMBER),
	SCHEMA_FIELD(disk_limits, disk_size, SCHEMA_NUMBER),
};
const struct schema disk_limits_schema = SCHEMA(disk_limits);

static const struct schema_field snapshot_output_fields[] = {
	SCHEMA_FIELD(snapshot_output, name, SCHEMA_TEXT),
	SCHEMA_FIELD(snapshot_output, id, SCHEMA_NUMBER, .is_state = true),
	SCHEMA_FIELD(snapshot_output, path, SCHEMA_TEXT),
	SCHEMA_FIELD(snapshot_output, max_size, SCHEMA_NUMBER),
};
const struct schema snapshot_output_schema = SCHEMA(snapshot_output);

static const struct schema_field snapshot_fields[] = {
	SCHEMA_FIELD(snapshot, path, SCHEMA_TEXT),
	SCHEMA_FIELD(snapshot, events, SCHEMA_NUMBER),
	SCHEMA_FIELD(snapshot, size, SCHEMA_NUMBER),
	SCHEMA_FIELD(snapshot, overwritten, SCHEMA_NUMBER),
	SCHEMA_FIELD(snapshot, lost, SCHEMA_NUMBER),
};
const struct schema snapshot_schema = SCHEMA(snapshot);

static const struct schema_field rotation_schedules_fields[] = {
	SCHEMA_FIELD(rotation_schedules, period_us, SCHEMA_NUMBER),
	SCHEMA_FIELD(rotation_schedules, size, SCHEMA_NUMBER),
};
const struct schema rotation_schedules_schema = SCHEMA(rotation_schedules);

static const struct schema_field archive_fields[] = {
	SCHEMA_FIELD(archive, id, SCHEMA_NUMBER),
	SCHEMA_FIELD(archive, path, SCHEMA_TEXT),
};
const struct schema archive_schema = SCHEMA(archive);

int disk_limits_validate(const struct disk_limits *limits, uint64_t subbuf_size, struct error *err)
{
	if (limits->file_count && !limits->file_size)
		return error_set(err, EINVAL,
				 "a number of trace files needs their size\n"
				 "Add `--tracefile-size`.");
	if (limits->file_count > FILE_MAX_COUNT)
		return error_set(err, ERANGE, "a stream has at most %s trace files",
				 format_count(FILE_MAX_COUNT).text);
	if (limits->file_size && limits->file_size < subbuf_size)
		return error_set(err, EINVAL, "a trace file must hold a sub-buffer, which has %s",
				 format_size(subbuf_size).text);
	if (limits->disk_size && limits->disk_size < subbuf_size + DISK_SIZE_MARGIN)
		return error_set(err, EINVAL,
				 "%s on disk cannot hold a sub-buffer of %s and its metadata\n"
				 "Give `--max-disk-size` at least %s.",
				 format_size(limits->disk_size).text, format_size(subbuf_size).text,
				 format_size(subbuf_size + DISK_SIZE_MARGIN).text);
	return 0;
}

int snapshot_output_validate(const struct snapshot_output *output, struct error *err)
{
	if (output->name &&
	    file_name_validate("a snapshot name", output->name, SNAPSHOT_MAX_NAME, err))
		return -1;
	return output_validate("the path of a snapshot", output->path, err);
}

int rotation_schedules_validate(const struct rotation_schedules *schedules, struct error *err)
{
	if (schedules->period_us > ROTATION_MAX_PERIOD_US)
		return error_set(err, ERANGE, "the period of a rotation is at most ten years");
	return 0;
}
