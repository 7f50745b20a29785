#pragma once

#include "ctl/markup/markup.h"

/* What becomes of control characters and of bytes that are not UTF-8, which XML cannot hold. */
enum xml_purpose {
	XML_TO_REPORT, /* they become U+FFFD; all is on one line */
	XML_TO_STORE, /* they are an error; lines are indented, and element_parse() reads it back */
};

/* End it with markup_finish(). */
struct markup *xml_writer_create(enum xml_purpose purpose, struct error *err);
/* For the element that was just opened. */
void xml_write_attribute(struct markup *out, const char *name, const char *value);
