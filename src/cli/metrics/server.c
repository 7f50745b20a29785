#include "cli/metrics/server.h"

#include <microhttpd.h>
#include <stdlib.h>
#include <string.h>

#include "analysis/maps/prometheus.h"
#include "base/library.h"
#include "cli/metrics/address.h"
#include "cli/metrics/scrape.h"
#include "ctl/locate.h"

#define MOST_CONNECTIONS 128U
#define IDLE_SECONDS 10U
/* What slow readers may have waiting for them before scrapes are refused. */
#define MOST_UNSENT (64 << 20)

/* libmicrohttpd brings GnuTLS and what that needs, which only this server should pay for. */
#define SONAME "libmicrohttpd.so.12"
/* clang-format off */
#define HTTP_FUNCTIONS(X) \
	X(MHD_start_daemon) X(MHD_stop_daemon) X(MHD_add_response_header) X(MHD_queue_response) \
	X(MHD_create_response_from_buffer_with_free_callback_cls) X(MHD_destroy_response)
/* clang-format on */

static struct {
#define HTTP_POINTER(name) __typeof__(name) *(name);
	HTTP_FUNCTIONS(HTTP_POINTER)
} http;

struct metrics_server {
	struct MHD_Daemon *daemon;
	size_t unsent;
};

struct page {
	struct metrics_server *server;
	struct buffer text;
};

static void free_page(void *opaque)
{
	struct page *page = opaque;

	page->server->unsent -= page->text.size;
	buffer_release(&page->text);
	free(page);
}

static unsigned int refuse(struct buffer *text, unsigned int status, const char *reason)
{
	buffer_release(text);
	buffer_printf(text, "%s\n", reason);
	return status;
}

/* Returns the status. */
static unsigned int compose(struct page *page, const char *method, const char *path)
{
	struct error err;

	if (strcmp(method, MHD_HTTP_METHOD_GET) != 0 && strcmp(method, MHD_HTTP_METHOD_HEAD) != 0)
		return refuse(&page->text, MHD_HTTP_METHOD_NOT_ALLOWED, "metrics can only be read");
	if (strcmp(path, "/metrics") != 0)
		return refuse(&page->text, MHD_HTTP_NOT_FOUND, "the metrics are at /metrics");
	if (page->server->unsent > MOST_UNSENT)
		return refuse(&page->text, MHD_HTTP_SERVICE_UNAVAILABLE,
			      "earlier scrapes have not been read yet");
	if (scrape(&page->text, &err))
		return refuse(&page->text, MHD_HTTP_SERVICE_UNAVAILABLE, err.message);
	return MHD_HTTP_OK;
}

/* Answering as soon as the headers are in closes the connection afterwards, and reads no body. */
static enum MHD_Result answer(void *server, struct MHD_Connection *connection, const char *path,
			      const char *method, const char *version UNUSED,
			      const char *body UNUSED, size_t *body_size UNUSED,
			      void **state UNUSED)
{
	struct page *page = calloc(1, sizeof(*page));
	struct MHD_Response *response;
	enum MHD_Result result;
	unsigned int status;

	if (!page)
		return MHD_NO;
	page->server = server;
	status = compose(page, method, path);
	page->server->unsent += page->text.size;
	response = http.MHD_create_response_from_buffer_with_free_callback_cls(
		page->text.size, page->text.data, free_page, page);
	if (!response) {
		free_page(page);
		return MHD_NO;
	}
	http.MHD_add_response_header(response, MHD_HTTP_HEADER_CONTENT_TYPE, PROMETHEUS_MEDIA_TYPE);
	http.MHD_add_response_header(response, MHD_HTTP_HEADER_ALLOW, "GET, HEAD");
	result = http.MHD_queue_response(connection, status, response);
	http.MHD_destroy_response(response);
	return result;
}

static int start(struct metrics_server *server, const char *address, struct error *err)
{
#define HTTP_SYMBOL(name) { #name, (void **)&http.name },
	static const struct library_symbol symbols[] = { HTTP_FUNCTIONS(HTTP_SYMBOL) };
	int fd;

	if (library_load(SONAME, symbols, ARRAY_SIZE(symbols), err))
		return error_prefix(err, "it needs libmicrohttpd (libmicrohttpd12 in Debian)");
	fd = address_listen(address, err);
	if (fd < 0)
		return -1;
	ctl_keep_to_own_daemon();
	server->daemon = http.MHD_start_daemon(
		MHD_USE_AUTO_INTERNAL_THREAD | MHD_USE_ITC, 0, NULL, NULL, answer, server,
		MHD_OPTION_LISTEN_SOCKET, fd, MHD_OPTION_CONNECTION_LIMIT, MOST_CONNECTIONS,
		MHD_OPTION_CONNECTION_TIMEOUT, IDLE_SECONDS, MHD_OPTION_END);
	/* The socket is the library's now, even if it failed. */
	return server->daemon ? 0 : error_errno(err, "libmicrohttpd did not start");
}

struct metrics_server *metrics_server_start(const char *address, struct error *err)
{
	struct metrics_server *server = calloc(1, sizeof(*server));

	if (!server)
		error_no_memory(err);
	else if (!start(server, address, err))
		return server;
	error_prefix(err, "cannot serve metrics");
	free(server);
	return NULL;
}

void metrics_server_stop(struct metrics_server *server)
{
	if (server)
		http.MHD_stop_daemon(server->daemon);
	free(server);
}
