/*
 * libxml2, loaded when XML is first read or written. It brings ICU and the C++ library with it:
 * linked in, they would add a millisecond to every command and 2 MiB to the daemon.
 */
#pragma once

#include <libxml/SAX2.h>
#include <libxml/parser.h>
#include <libxml/xmlwriter.h>

#include "base/error.h"

/* clang-format off */
#define LIBXML_FUNCTIONS(X) \
	X(xmlInitParser) X(xmlCreateIOParserCtxt) X(xmlCtxtUseOptions) X(xmlParseDocument) \
	X(xmlStopParser) X(xmlFreeParserCtxt) X(xmlSAX2GetLineNumber) \
	X(xmlSetStructuredErrorFunc) X(__xmlStructuredError) X(__xmlStructuredErrorContext) \
	X(xmlOutputBufferCreateIO) X(xmlOutputBufferClose) X(xmlNewTextWriter) \
	X(xmlFreeTextWriter) X(xmlTextWriterSetIndent) X(xmlTextWriterSetIndentString) \
	X(xmlTextWriterStartDocument) X(xmlTextWriterEndDocument) X(xmlTextWriterStartElement) \
	X(xmlTextWriterEndElement) X(xmlTextWriterWriteAttribute) X(xmlTextWriterWriteString) \
	X(xmlTextWriterWriteCDATA)
/* clang-format on */

/* Its functions, under their own names, once libxml_load() has succeeded. */
extern struct libxml {
#define LIBXML_POINTER(name) __typeof__(name) *(name);
	LIBXML_FUNCTIONS(LIBXML_POINTER)
} libxml;

int libxml_load(struct error *err);
