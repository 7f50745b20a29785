/* Rotations that the daemon makes by itself. */
#include "ctl/api/values.h"
#include "ctl/storage.h"

#define TYPE(name) LTTNG_ROTATION_SCHEDULE_TYPE_##name

struct lttng_rotation_schedule {
	enum lttng_rotation_schedule_type type;
	uint64_t value; /* 0 until it is set */
};

struct lttng_rotation_schedules {
	unsigned int count;
	struct lttng_rotation_schedule items[2];
};

static enum lttng_rotation_status status(bool is_valid)
{
	return is_valid ? LTTNG_ROTATION_STATUS_OK : LTTNG_ROTATION_STATUS_INVALID;
}

static enum lttng_rotation_status get(const struct lttng_rotation_schedule *schedule,
				      enum lttng_rotation_schedule_type type, uint64_t *value)
{
	if (!give(schedule && schedule->type == type, value, schedule->value))
		return LTTNG_ROTATION_STATUS_INVALID;
	return *value ? LTTNG_ROTATION_STATUS_OK : LTTNG_ROTATION_STATUS_UNAVAILABLE;
}

static enum lttng_rotation_status set(struct lttng_rotation_schedule *schedule,
				      enum lttng_rotation_schedule_type type, uint64_t value)
{
	if (!schedule || schedule->type != type || !value || value == UINT64_MAX)
		return LTTNG_ROTATION_STATUS_INVALID;
	schedule->value = value;
	return LTTNG_ROTATION_STATUS_OK;
}

enum lttng_rotation_schedule_type
lttng_rotation_schedule_get_type(const struct lttng_rotation_schedule *schedule)
{
	return schedule ? schedule->type : TYPE(UNKNOWN);
}

struct lttng_rotation_schedule *lttng_rotation_schedule_size_threshold_create(void)
{
	return api_new(lttng_rotation_schedule, TYPE(SIZE_THRESHOLD));
}

enum lttng_rotation_status
lttng_rotation_schedule_size_threshold_get_threshold(const struct lttng_rotation_schedule *schedule,
						     uint64_t *bytes)
{
	return get(schedule, TYPE(SIZE_THRESHOLD), bytes);
}

enum lttng_rotation_status
lttng_rotation_schedule_size_threshold_set_threshold(struct lttng_rotation_schedule *schedule,
						     uint64_t bytes)
{
	return set(schedule, TYPE(SIZE_THRESHOLD), bytes);
}

struct lttng_rotation_schedule *lttng_rotation_schedule_periodic_create(void)
{
	return api_new(lttng_rotation_schedule, TYPE(PERIODIC));
}

enum lttng_rotation_status
lttng_rotation_schedule_periodic_get_period(const struct lttng_rotation_schedule *schedule,
					    uint64_t *period_us)
{
	return get(schedule, TYPE(PERIODIC), period_us);
}

enum lttng_rotation_status
lttng_rotation_schedule_periodic_set_period(struct lttng_rotation_schedule *schedule,
					    uint64_t period_us)
{
	return set(schedule, TYPE(PERIODIC), period_us);
}

void lttng_rotation_schedule_destroy(struct lttng_rotation_schedule *schedule)
{
	free(schedule);
}

static enum lttng_rotation_status change(const char *session_name,
					 const struct lttng_rotation_schedule *schedule,
					 uint64_t value,
					 __typeof__(ctl_add_rotation_schedules) *command)
{
	struct rotation_schedules plain = { 0 };
	struct error err;

	if (!session_name || !value)
		return LTTNG_ROTATION_STATUS_INVALID;
	*(schedule->type == TYPE(PERIODIC) ? &plain.period_us : &plain.size) = value;
	if (!command(session_name, plain, &err))
		return LTTNG_ROTATION_STATUS_OK;
	api_set_cause("%s", err.message);
	if (err.code == EEXIST)
		return LTTNG_ROTATION_STATUS_SCHEDULE_ALREADY_SET;
	return err.code == ENOENT ? LTTNG_ROTATION_STATUS_SCHEDULE_NOT_SET
				  : LTTNG_ROTATION_STATUS_ERROR;
}

enum lttng_rotation_status
lttng_session_add_rotation_schedule(const char *session_name,
				    const struct lttng_rotation_schedule *schedule)
{
	return change(session_name, schedule, schedule ? schedule->value : 0,
		      ctl_add_rotation_schedules);
}

enum lttng_rotation_status
lttng_session_remove_rotation_schedule(const char *session_name,
				       const struct lttng_rotation_schedule *schedule)
{
	/* The type alone says which one is meant. */
	return change(session_name, schedule, schedule != NULL, ctl_remove_rotation_schedules);
}

int lttng_session_list_rotation_schedules(const char *session_name,
					  struct lttng_rotation_schedules **schedules)
{
	struct lttng_rotation_schedules found = { 0 };
	struct session *session;
	enum lttng_error_code code;

	if (!give(true, schedules, NULL))
		return api_int(api_bad_argument());
	code = api_get_session(session_name, &session);
	if (!session)
		return api_int(code);
	if (session->rotation_schedules.period_us)
		found.items[found.count++] =
			(struct lttng_rotation_schedule){ TYPE(PERIODIC),
							  session->rotation_schedules.period_us };
	if (session->rotation_schedules.size)
		found.items[found.count++] =
			(struct lttng_rotation_schedule){ TYPE(SIZE_THRESHOLD),
							  session->rotation_schedules.size };
	session_free(session);
	*schedules = api_duplicate(&found, sizeof(found));
	return *schedules ? 0 : api_int(api_no_memory());
}

enum lttng_rotation_status
lttng_rotation_schedules_get_count(const struct lttng_rotation_schedules *schedules,
				   unsigned int *count)
{
	return status(give(schedules, count, schedules->count));
}

const struct lttng_rotation_schedule *
lttng_rotation_schedules_get_at_index(const struct lttng_rotation_schedules *schedules,
				      unsigned int index)
{
	return schedules && index < schedules->count ? &schedules->items[index] : NULL;
}

void lttng_rotation_schedules_destroy(struct lttng_rotation_schedules *schedules)
{
	free(schedules);
}
