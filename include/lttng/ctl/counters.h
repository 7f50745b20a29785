/*
 * The contents of a map channel: keys, and for each group (a user, a process, or the shared one) a
 * counter for each key and CPU. The count of a key is the sum of them all. Each function that
 * gives an object to destroy asks the daemon anew.
 */
#ifndef SILLAGE_CTL_COUNTERS_H
#define SILLAGE_CTL_COUNTERS_H

#include <lttng/ctl/maps.h>

struct lttng_map_group;
struct lttng_map_group_set;
struct lttng_map_key;
struct lttng_map_key_set;
struct lttng_map_values;
struct lttng_map_values_set;

enum lttng_map_key_type {
	LTTNG_MAP_KEY_TYPE_STRING
};

enum lttng_map_key_status {
	LTTNG_MAP_KEY_STATUS_OK = 0,
	LTTNG_MAP_KEY_STATUS_INVALID_PARAMETER = -1
};

enum lttng_map_key_set_status {
	LTTNG_MAP_KEY_SET_STATUS_OK = 0,
	LTTNG_MAP_KEY_SET_STATUS_INVALID_PARAMETER = -1,
	LTTNG_MAP_KEY_SET_STATUS_NOT_FOUND = -2
};

/* A key keeps its index for ever. Read the keys before the values, which then have them all. */
enum lttng_map_channel_status lttng_map_channel_get_keys(const struct lttng_map_channel *channel,
							 struct lttng_map_key_set **keys);
void lttng_map_key_set_destroy(struct lttng_map_key_set *set);
enum lttng_map_key_set_status lttng_map_key_set_get_type(const struct lttng_map_key_set *set,
							 enum lttng_map_key_type *type);
enum lttng_map_key_set_status lttng_map_key_set_get_count(const struct lttng_map_key_set *set,
							  uint64_t *count);
enum lttng_map_key_set_status lttng_map_key_set_get_at_index(const struct lttng_map_key_set *set,
							     uint64_t index,
							     const struct lttng_map_key **key);
enum lttng_map_key_set_status
lttng_map_key_set_string_get_key_by_string(const struct lttng_map_key_set *set, const char *text,
					   const struct lttng_map_key **key);
enum lttng_map_key_status lttng_map_key_get_type(const struct lttng_map_key *key,
						 enum lttng_map_key_type *type);
enum lttng_map_key_status lttng_map_key_get_index(const struct lttng_map_key *key, uint64_t *index);
enum lttng_map_key_status lttng_map_key_string_get_string(const struct lttng_map_key *key,
							  const char **text);

enum lttng_map_group_type {
	LTTNG_MAP_GROUP_TYPE_KERNEL_GLOBAL = 0,
	LTTNG_MAP_GROUP_TYPE_USER_PER_USER = 1,
	LTTNG_MAP_GROUP_TYPE_USER_PER_PROCESS = 2,
	LTTNG_MAP_GROUP_TYPE_SHARED = 3
};

enum lttng_map_group_status {
	LTTNG_MAP_GROUP_STATUS_OK = 0,
	LTTNG_MAP_GROUP_STATUS_INVALID_PARAMETER = -1,
	LTTNG_MAP_GROUP_STATUS_ERROR = -2
};

enum lttng_map_group_set_status {
	LTTNG_MAP_GROUP_SET_STATUS_OK = 0,
	LTTNG_MAP_GROUP_SET_STATUS_INVALID_PARAMETER = -1
};

enum lttng_map_channel_status lttng_map_channel_get_groups(const struct lttng_map_channel *channel,
							   struct lttng_map_group_set **groups);
enum lttng_map_channel_status
lttng_map_channel_user_get_group_by_uid(const struct lttng_map_channel *channel, uid_t uid,
					struct lttng_map_group_set **groups);
enum lttng_map_channel_status
lttng_map_channel_user_get_group_by_pid(const struct lttng_map_channel *channel, pid_t pid,
					struct lttng_map_group_set **groups);
enum lttng_map_channel_status
lttng_map_channel_get_shared_group(const struct lttng_map_channel *channel,
				   struct lttng_map_group **group);
void lttng_map_group_set_destroy(struct lttng_map_group_set *set);
enum lttng_map_group_set_status lttng_map_group_set_get_count(const struct lttng_map_group_set *set,
							      uint64_t *count);
enum lttng_map_group_set_status
lttng_map_group_set_get_at_index(const struct lttng_map_group_set *set, uint64_t index,
				 const struct lttng_map_group **group);
enum lttng_map_group_status lttng_map_group_get_type(const struct lttng_map_group *group,
						     enum lttng_map_group_type *type);
enum lttng_map_group_status
lttng_map_group_get_effective_value_type(const struct lttng_map_group *group,
					 enum lttng_map_value_type *type);
enum lttng_map_group_status lttng_map_group_user_get_owner_id(const struct lttng_map_group *group,
							      uint64_t *id);
enum lttng_map_group_status lttng_map_group_user_get_owner_name(const struct lttng_map_group *group,
								const char **name);
/* Only for a group that is not part of a set. */
void lttng_map_group_destroy(struct lttng_map_group *group);

enum lttng_map_values_status {
	LTTNG_MAP_VALUES_STATUS_OK = 0,
	LTTNG_MAP_VALUES_STATUS_INVALID_PARAMETER = -1
};

enum lttng_map_values_set_status {
	LTTNG_MAP_VALUES_SET_STATUS_OK = 0,
	LTTNG_MAP_VALUES_SET_STATUS_INVALID_PARAMETER = -1
};

/* The set has an item for each CPU; that of the shared group has one, without a partition id. */
enum lttng_map_group_status lttng_map_group_get_values(const struct lttng_map_group *group,
						       struct lttng_map_values_set **values);
void lttng_map_values_set_destroy(struct lttng_map_values_set *set);
enum lttng_map_values_set_status
lttng_map_values_set_get_count(const struct lttng_map_values_set *set, uint64_t *count);
enum lttng_map_values_set_status
lttng_map_values_set_get_at_index(const struct lttng_map_values_set *set, uint64_t index,
				  const struct lttng_map_values **values);
enum lttng_map_values_status
lttng_map_values_get_partition_id(const struct lttng_map_values *values, unsigned int *cpu);
enum lttng_map_values_status
lttng_map_values_signed_int_get_value_at_index(const struct lttng_map_values *values,
					       uint64_t index, int64_t *value);
enum lttng_map_values_status
lttng_map_values_signed_int_has_overflow_at_index(const struct lttng_map_values *values,
						  uint64_t index, bool *has_overflow);

#endif
