#include "daemon/inventory.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/file.h"
#include "base/rights.h"
#include "daemon/census.h"
#include "event/encoding.h"

#define PROVIDER_MAX_SIZE (64 << 20)
#define UNUSED_LIFETIME_S (24 * 60 * 60)

static int add_event(struct provider_info *provider, const struct sillage_class *class,
		     bool with_fields, struct error *err)
{
	const struct event_info wanted = { (char *)class->name, class->level };
	struct event_info *event =
		schema_append(&event_info_schema, &provider->events, &wanted, err);

	if (!event || !with_fields)
		return event ? 0 : -1;
	class_for_each_field(field, class) {
		const struct field_info info = { (char *)field->name, field->shape, field->type,
						 field->flags, field->entries != NULL };

		if (!schema_append(&field_info_schema, &event->fields, &info, err))
			return -1;
	}
	return 0;
}

/* Adds every event that can be read, and fails if any cannot. */
static int add_events(struct provider_info *provider, struct bytes content, bool with_fields,
		      struct error *err)
{
	int result = 0;

	while (content.size) {
		struct sillage_class *class;
		struct bytes encoded;

		if (class_split(&content, &encoded, err))
			return -1;
		class = class_decode(encoded, err);
		if (!class || add_event(provider, class, with_fields, err))
			result = -1;
		free(class);
	}
	return result;
}

static int read_description(const char *path, size_t limit, struct buffer *content,
			    struct error *err)
{
	/* A link could lead anywhere, and a FIFO or a lease would hold up every later command. */
	int fd = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC), result;
	struct stat status;

	if (fd < 0 || fstat(fd, &status))
		result = error_errno(err, "cannot read %s", path);
	else if (!S_ISREG(status.st_mode))
		result = error_set(err, EINVAL, "%s is not a file", path);
	else
		result = fd_read_all(fd, path, limit, content, err);
	if (fd >= 0)
		close(fd);
	return result;
}

static int read_provider(const char *folder, struct provider_info *provider, bool with_fields,
			 struct error *err)
{
	struct buffer content = { 0 };
	int result;

	if (!strcmp(provider->id, EXCESS_ID))
		return error_set(err, E2BIG, "the processes of its user describe too many");
	result = read_description(path_join(folder, provider->id).text,
				  is_provider_id(provider->id) ? PROVIDER_MAX_SIZE : GUEST_ROOM,
				  &content, err);
	if (!result)
		result = add_events(provider, buffer_bytes(&content), with_fields, err);
	buffer_release(&content);
	return result;
}

/* What cannot be made out is left out. */
static int add_classes(struct bytes content, struct list *classes, struct error *err)
{
	for (struct bytes encoded; content.size && !class_split(&content, &encoded, err);) {
		struct sillage_class *class;

		if (list_reserve(classes, err))
			return -1;
		class = class_decode(encoded, err);
		if (class)
			list_append(classes, class, err);
	}
	return 0;
}

int inventory_read_description(const char *path, struct list *classes, struct error *err)
{
	struct buffer content = { 0 };
	int result = 0;

	if (!read_description(path, PROVIDER_MAX_SIZE, &content, err))
		result = add_classes(buffer_bytes(&content), classes, err);
	buffer_release(&content);
	return result;
}

static int read_classes(const char *folder, struct list *classes, struct error *err)
{
	DIR *files = opendir(folder);
	const struct dirent *entry;
	int result = 0;

	if (!files)
		return error_errno(err, "cannot list %s", folder);
	while (!result && (entry = readdir(files)))
		if (is_provider_id(entry->d_name))
			result = inventory_read_description(path_join(folder, entry->d_name).text,
							    classes, err);
	closedir(files);
	return result;
}

int inventory_read_classes(const char *folder, struct list *classes, struct error *err)
{
	struct rights *before = rights_assume(NULL);
	int result = read_classes(folder, classes, err);

	rights_assume(before);
	return result;
}

static int take(const char *folder, bool with_fields, struct inventory *inventory,
		struct error *err)
{
	struct provider_info *provider;

	if (census_take(folder, inventory, err))
		return -1;
	list_for_each(provider, &inventory->providers) {
		if (!read_provider(folder, provider, with_fields, err))
			continue;
		provider->fault = strdup(err->message);
		if (!provider->fault)
			return error_no_memory(err);
	}
	return 0;
}

int inventory_take(const char *folder, bool with_fields, struct inventory *inventory,
		   struct error *err)
{
	struct rights *before = rights_assume(NULL);
	int result = take(folder, with_fields, inventory, err);

	rights_assume(before);
	return result;
}

static int list_old_providers(DIR *files, struct list *ids, struct error *err)
{
	const struct dirent *entry;
	struct stat status;

	while ((entry = readdir(files)))
		if (is_provider_id(entry->d_name) &&
		    !fstatat(dirfd(files), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) &&
		    status.st_mtime < time(NULL) - UNUSED_LIFETIME_S &&
		    schema_append_text(ids, entry->d_name, err))
			return -1;
	return 0;
}

static bool is_in_use(const struct inventory *inventory, const char *id)
{
	const struct provider_info *provider;

	list_for_each(provider, &inventory->providers)
		if (!strcmp(provider->id, id))
			return true;
	return false;
}

void inventory_prune(const char *folder)
{
	struct inventory inventory = { 0 };
	DIR *files = opendir(folder);
	struct list old = { 0 };
	struct error ignored;
	const char *id;

	if (!files)
		return;
	if (!list_old_providers(files, &old, &ignored) && old.count &&
	    !census_take(folder, &inventory, &ignored))
		list_for_each(id, &old)
			if (!is_in_use(&inventory, id))
				unlinkat(dirfd(files), id, 0);
	schema_release(&inventory_schema, &inventory);
	list_release(&old, free);
	closedir(files);
}
