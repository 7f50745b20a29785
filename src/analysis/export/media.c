#include "analysis/export/media.h"

#include <ctype.h>
#include <string.h>

#include "base/file.h"

#define LIST_PATH "/etc/mime.types"
#define LIST_MAX_SIZE (16 << 20)
#define SPACE " \t\r"

/* RFC 6838 gives each half of a name 127 characters at most. */
struct media_key {
	char text[256];
};

/* Media types ignore case, and their parameters do not change the extension. */
static struct bytes make_key(struct media_key *key, const char *media_type)
{
	const char *name = media_type + strspn(media_type, SPACE);
	size_t size = MIN(strcspn(name, ";" SPACE), sizeof(key->text));

	for (size_t i = 0; i < size; i++)
		key->text[i] = (char)tolower((unsigned char)name[i]);
	return (struct bytes){ key->text, size };
}

static int load(struct media_types *types, struct error *err)
{
	char *rest, *line;

	if (file_read(LIST_PATH, LIST_MAX_SIZE, &types->text, err))
		return error_prefix(err, "file extensions come from the package media-types");
	for (rest = types->text.data; (line = strsep(&rest, "\n"));) {
		char *words, *name = strtok_r(strsep(&line, "#"), SPACE, &words);
		char *extension = name ? strtok_r(NULL, SPACE, &words) : NULL;
		struct media_key key;

		if (extension && !table_find(&types->extensions, make_key(&key, name)) &&
		    table_add(&types->extensions, make_key(&key, name), extension, err))
			return -1;
	}
	return 0;
}

const char *media_extension(struct media_types *types, const char *media_type, struct error *err)
{
	struct media_key key;
	const char *extension;

	if (!types->text.data && load(types, err))
		return NULL;
	extension = table_find(&types->extensions, make_key(&key, media_type));
	return extension ? extension : "bin";
}

void media_types_release(struct media_types *types)
{
	table_release(&types->extensions, NULL);
	buffer_release(&types->text);
}
