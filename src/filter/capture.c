#include "filter/capture.h"

#include "filter/parse_path.h"

struct field_path *capture_parse(const char *text, struct error *err)
{
	struct field_path *path;
	struct lexer lexer;

	if (lexer_start(&lexer, text, err))
		return NULL;
	path = parse_path(&lexer, FILTER_APP, PATH_TOP_LEVEL);
	if (path && lexer.token.kind != TOKEN_END) {
		lexer_expected(&lexer, "the end, since a capture is one field");
		field_path_free(path);
		return NULL;
	}
	return path;
}
