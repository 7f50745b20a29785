#include "model/relay_url.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model/validate.h"

#define DIGITS "0123456789"
#define NAME_LETTERS DIGITS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ.-_"

static const struct scheme {
	const char *prefix;
	bool is_ipv6, has_both_ports;
} schemes[] = {
	{ "net://", false, true },  { "net4://", false, true },	 { "net6://", true, true },
	{ "tcp://", false, false }, { "tcp4://", false, false }, { "tcp6://", true, false },
};

static const struct scheme *scheme_of(const char *text)
{
	for (size_t i = 0; text && i < ARRAY_SIZE(schemes); i++)
		if (!strncmp(text, schemes[i].prefix, strlen(schemes[i].prefix)))
			return &schemes[i];
	return NULL;
}

bool is_relay_url(const char *text)
{
	return scheme_of(text);
}

bool output_is_one_folder(const char *output)
{
	const struct scheme *scheme = scheme_of(output);

	return output && (!scheme || strchr(output + strlen(scheme->prefix), '/'));
}

static int read_host(const char **at, struct relay_url *out, struct error *err)
{
	const bool has_brackets = **at == '[';
	const char *host = *at + has_brackets;
	size_t length = strspn(host, has_brackets ? NAME_LETTERS ":%" : NAME_LETTERS);

	if (has_brackets && !out->is_ipv6)
		return error_set(err, EINVAL, "an IPv6 address needs `net6://` or `tcp6://`");
	if (!length || length >= sizeof(out->host) || (has_brackets && host[length] != ']'))
		return error_set(err, EINVAL, "it needs a host name, or an address%s",
				 out->is_ipv6 ? " in brackets" : "");
	memcpy(out->host, host, length);
	*at = host + length + has_brackets;
	return 0;
}

static int read_port(const char **at, uint16_t *port, struct error *err)
{
	unsigned long number;
	size_t length;

	if (**at != ':')
		return 0;
	length = strspn(++*at, DIGITS);
	if (!length && **at == ':')
		return 0;
	number = length ? strtoul(*at, NULL, 10) : 0;
	if (!number || number > UINT16_MAX)
		return error_set(err, EINVAL, "a port is a number from 1 to %d", UINT16_MAX);
	*port = (uint16_t)number;
	*at += length;
	return 0;
}

int relay_url_set_path(struct relay_url *url, const char *path, struct error *err)
{
	memset(url->path, 0, sizeof(url->path));
	if (strlen(path) >= sizeof(url->path))
		return error_set(err, ENAMETOOLONG, "its path has at most %zu bytes",
				 sizeof(url->path) - 2);
	for (char *end = url->path; *(path += strspn(path, "/")); path += strcspn(path, "/")) {
		if (end != url->path)
			*end++ = '/';
		memcpy(end, path, strcspn(path, "/"));
		if (text_validate("the name of a folder", end, NAME_MAX, err))
			return -1;
		if (!strcmp(end, ".") || !strcmp(end, ".."))
			return error_set(err, EINVAL, "its path cannot hold `%s`", end);
		end += strlen(end);
	}
	return 0;
}

static int read_path(const char *at, struct relay_url *out, struct error *err)
{
	if (*at && *at != '/')
		return error_set(err, EINVAL, "`%.40s` cannot follow the host and its ports", at);
	return relay_url_set_path(out, at, err);
}

static int parse_one(const char *text, bool is_alone, bool is_data, struct relay_url *out,
		     struct error *err)
{
	const struct scheme *scheme = scheme_of(text);
	const char *at = scheme ? text + strlen(scheme->prefix) : NULL;

	*out = (struct relay_url){ .is_ipv6 = scheme && scheme->is_ipv6,
				   .control_port = RELAY_CONTROL_PORT,
				   .data_port = RELAY_DATA_PORT };
	if (!scheme || scheme->has_both_ports != is_alone)
		error_format(err, EINVAL,
			     "a relay has one `net://` URL, "
			     "or a `tcp://` URL for control and another for data");
	else if (!read_host(&at, out, err) &&
		 !read_port(&at, is_data ? &out->data_port : &out->control_port, err) &&
		 !(is_alone && read_port(&at, &out->data_port, err)) && !read_path(at, out, err))
		return 0;
	return error_prefix(err, "wrong URL `%.255s`", text);
}

int relay_url_parse(const char *url, const char *data_url, struct relay_url *out, struct error *err)
{
	struct relay_url data;

	if (parse_one(url, !data_url, false, out, err) ||
	    (data_url && parse_one(data_url, false, true, &data, err)))
		return -1;
	if (data_url && (data.is_ipv6 != out->is_ipv6 || strcmp(data.host, out->host) != 0))
		return error_set(err, ENOTSUP, "control and data must go to the same host");
	if (data_url)
		out->data_port = data.data_port;
	if (out->control_port == out->data_port)
		return error_set(err, EINVAL, "control and data each need a port of their own");
	return 0;
}

static struct path spell(const struct relay_url *url, const char *scheme, const char *ports,
			 const char *path)
{
	const bool has_brackets = strpbrk(url->host, ":%");
	struct path text;

	snprintf(text.text, sizeof(text.text), "%s://%s%s%s:%s%s", scheme, has_brackets ? "[" : "",
		 url->host, has_brackets ? "]" : "", ports, path);
	return text;
}

struct path relay_url_format(const struct relay_url *url)
{
	char ports[16];

	snprintf(ports, sizeof(ports), "%u:%u%s", url->control_port, url->data_port,
		 url->path[0] ? "/" : "");
	return spell(url, url->is_ipv6 ? "net6" : "net", ports, url->path);
}

static struct path spell_connection(const char *output, bool is_data)
{
	struct path text = { "" };
	struct relay_url url;
	struct error ignored;
	char port[8];

	if (!is_relay_url(output) || relay_url_parse(output, NULL, &url, &ignored)) {
		snprintf(text.text, sizeof(text.text), "%s", output && !is_data ? output : "");
		return text;
	}
	snprintf(port, sizeof(port), "%u/", is_data ? url.data_port : url.control_port);
	return spell(&url, url.is_ipv6 ? "tcp6" : "tcp4", port, is_data ? "" : url.path);
}

struct path output_control_url(const char *output)
{
	return spell_connection(output, false);
}

struct path output_data_url(const char *output)
{
	return spell_connection(output, true);
}

char *relay_url_normalize(const char *url, const char *data_url, struct error *err)
{
	struct relay_url parsed;
	char *text;

	if (relay_url_parse(url, data_url, &parsed, err))
		return NULL;
	text = strdup(relay_url_format(&parsed).text);
	if (!text)
		error_no_memory(err);
	return text;
}

int output_validate(const char *what, const char *output, struct error *err)
{
	struct relay_url parsed;

	return is_relay_url(output) ? relay_url_parse(output, NULL, &parsed, err)
				    : folder_path_validate(what, output, err);
}
