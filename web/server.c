/* Carries requests and replies over libmicrohttpd.
 *
 * Each connection has a thread, so a request may wait for git or the database, and an event stream
 * for news, without holding up any other. */
#include "web/server.h"

#include "model/error.h"
#include "web/deadlines.h"
#include "web/events.h"
#include "web/routes.h"

#include <errno.h>
#include <microhttpd.h>
#include <netdb.h>
#include <sys/resource.h>
#include <unistd.h>

#define MAX_CONNECTIONS 256U
/* A connection's memory holds the request's headers and the reply's alike. Where the reply's do not
 * fit, the library closes the connection without a word, so this is well above the limit. */
#define CONNECTION_BYTES ((size_t)2 * MAX_HEADER_BYTES)
/* A request must arrive in this time, and a second more for each BYTES_PER_SECOND of its body. */
#define REQUEST_SECONDS 10
#define BYTES_PER_SECOND (64 << 10)
/* For a client that stops reading its answer. Longer than the pause between heartbeats. */
#define SILENCE_SECONDS 30U
/* Serving gives way to a benchmark that wants the same core. */
#define NICENESS 10
#define STREAM_BLOCK_BYTES 4096

struct Server {
    Site *site;
    Deadlines *deadlines;
    struct MHD_Daemon *daemon;
    char *address;
};

/* A request on its way in. */
typedef struct {
    Request *request;
    gboolean admitted;
    gint64 deadline;
} Exchange;

static int socket_of(struct MHD_Connection *connection)
{
    return MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
}

static gint64 await_request(Server *server, struct MHD_Connection *connection)
{
    gint64 deadline = g_get_monotonic_time() + REQUEST_SECONDS * G_USEC_PER_SEC;
    deadlines_set(server->deadlines, socket_of(connection), deadline);
    return deadline;
}

static void on_connection(void *data, struct MHD_Connection *connection, void **context,
                          enum MHD_ConnectionNotificationCode code)
{
    (void)context;
    Server *server = data;
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        deadlines_clear(server->deadlines, socket_of(connection));
        return;
    }
    /* On Linux this is the accepting thread's alone, and the connections' threads inherit it. */
    setpriority(PRIO_PROCESS, 0, MAX(NICENESS, getpriority(PRIO_PROCESS, 0)));
    await_request(server, connection);
}

static void *on_request_line(void *data, const char *target, struct MHD_Connection *connection)
{
    Server *server = data;
    Exchange *exchange = g_new0(Exchange, 1);
    exchange->request = request_new(server->site, target ? target : "");
    exchange->deadline = await_request(server, connection);
    return exchange;
}

static void on_completed(void *data, struct MHD_Connection *connection, void **state,
                         enum MHD_RequestTerminationCode code)
{
    Exchange *exchange = g_steal_pointer(state);
    if (exchange)
        request_free(exchange->request);
    g_free(exchange);
    if (code == MHD_REQUEST_TERMINATED_COMPLETED_OK)
        await_request(data, connection);
}

/* A repeated header is one list, as HTTP has it. Two Host headers so make an invalid one. */
static enum MHD_Result copy_header(void *headers, enum MHD_ValueKind kind, const char *key,
                                   const char *value)
{
    (void)kind;
    char *name = g_ascii_strdown(key, -1);
    const char *earlier = g_hash_table_lookup(headers, name);
    const char *separator = g_str_equal(name, "cookie") ? "; " : ", ";
    g_hash_table_replace(
        headers, name, g_strconcat(earlier ? earlier : "", earlier ? separator : "", value, NULL));
    return MHD_YES;
}

static ssize_t read_stream(void *stream, uint64_t position, char *buffer, size_t size)
{
    (void)position;
    size_t length = event_stream_read(stream, buffer, size);
    return length ? (ssize_t)length : MHD_CONTENT_READER_END_OF_STREAM;
}

static void free_stream(void *stream)
{
    event_stream_free(stream);
}

/* NULL without memory. The library frees a stream only with a response that it could make. */
static struct MHD_Response *make_response(Reply *reply, int socket)
{
    if (reply->stream) {
        event_stream_attach(reply->stream, socket);
        struct MHD_Response *response = MHD_create_response_from_callback(
            MHD_SIZE_UNKNOWN, STREAM_BLOCK_BYTES, read_stream, reply->stream, free_stream);
        if (!response)
            event_stream_free(reply->stream);
        return response;
    }
    /* The request, and so the body, lasts until the answer is sent. */
    size_t size = 0;
    const void *bytes = reply->body ? g_bytes_get_data(reply->body, &size) : NULL;
    return MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_PERSISTENT);
}

static gboolean header_fails(gpointer name, gpointer value, gpointer response)
{
    return MHD_add_response_header(response, name, value) != MHD_YES;
}

static enum MHD_Result send_reply(struct MHD_Connection *connection, Reply *reply)
{
    struct MHD_Response *response = make_response(reply, socket_of(connection));
    if (!response)
        return MHD_NO;
    if (reply->type)
        reply_header(reply, "Content-Type", reply->type);
    /* Better no answer than one without its security policy. */
    enum MHD_Result result = g_hash_table_find(reply->headers, header_fails, response)
                                 ? MHD_NO
                                 : MHD_queue_response(connection, reply->status, response);
    MHD_destroy_response(response);
    return result;
}

/* Called once the headers are in, then for each part of the body, and then once more. */
static enum MHD_Result on_request(void *data, struct MHD_Connection *connection, const char *path,
                                  const char *method, const char *version, const char *part,
                                  size_t *part_size, void **state)
{
    (void)path, (void)version;
    Server *server = data;
    Exchange *exchange = *state;
    Request *request = exchange->request;
    if (*part_size) {
        exchange->deadline += (gint64)*part_size * G_USEC_PER_SEC / BYTES_PER_SECOND;
        deadlines_set(server->deadlines, socket_of(connection), exchange->deadline);
        routes_receive(request, part, *part_size);
        *part_size = 0;
        return MHD_YES;
    }
    if (!exchange->admitted) {
        request->method = g_str_equal(method, "HEAD") ? "GET" : method;
        MHD_get_connection_values(connection, MHD_HEADER_KIND, copy_header, request->headers);
        request->header_bytes =
            MHD_get_connection_info(connection, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)
                ->header_size;
        exchange->admitted = routes_admit(request);
        if (exchange->admitted)
            return MHD_YES;
    }
    deadlines_clear(server->deadlines, socket_of(connection));
    if (exchange->admitted)
        routes_answer(request);
    return send_reply(connection, &request->reply);
}

/* Returns the socket, or -1. */
static int listen_on(const char *host, int port, GError **error)
{
    g_autofree char *service = g_strdup_printf("%d", port);
    struct addrinfo *found;
    int status = getaddrinfo(host, service, &(struct addrinfo){.ai_socktype = SOCK_STREAM}, &found);
    if (status != 0) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "Cannot listen on %s: %s. Give --listen an address of this machine.", host,
                    gai_strerror(status));
        return -1;
    }
    int fd = socket(found->ai_family, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (fd < 0 || setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) < 0 ||
        bind(fd, found->ai_addr, found->ai_addrlen) < 0 || listen(fd, SOMAXCONN) < 0) {
        g_set_error(error, PB_ERROR, PB_ERROR_FAILED,
                    "Cannot listen on port %d of %s: %s. Choose another with --listen HOST:PORT.",
                    port, host, g_strerror(errno));
        if (fd >= 0)
            close(fd);
        fd = -1;
    }
    freeaddrinfo(found);
    return fd;
}

static char *address_of(int fd)
{
    struct sockaddr_storage bound;
    socklen_t size = sizeof bound;
    char host[NI_MAXHOST] = "", port[NI_MAXSERV] = "";
    getsockname(fd, (struct sockaddr *)&bound, &size);
    getnameinfo((struct sockaddr *)&bound, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    return g_strdup_printf(strchr(host, ':') ? "http://[%s]:%s" : "http://%s:%s", host, port);
}

static struct MHD_Daemon *start_daemon(Server *server, int fd)
{
    unsigned flags = MHD_USE_THREAD_PER_CONNECTION | MHD_USE_POLL_INTERNAL_THREAD | MHD_USE_ITC;
    /* clang-format off */
    return MHD_start_daemon(flags, 0, NULL, NULL, on_request, server,
                            MHD_OPTION_LISTEN_SOCKET, fd,
                            MHD_OPTION_CONNECTION_LIMIT, MAX_CONNECTIONS,
                            MHD_OPTION_CONNECTION_MEMORY_LIMIT, CONNECTION_BYTES,
                            MHD_OPTION_CONNECTION_TIMEOUT, SILENCE_SECONDS,
                            MHD_OPTION_NOTIFY_CONNECTION, on_connection, server,
                            MHD_OPTION_URI_LOG_CALLBACK, on_request_line, server,
                            MHD_OPTION_NOTIFY_COMPLETED, on_completed, server,
                            MHD_OPTION_END);
    /* clang-format on */
}

Server *server_start(const ServerOptions *options, GError **error)
{
    g_autofree char *url = g_strconcat("tcp://", options->listen, NULL);
    g_autofree char *host = NULL;
    int port;
    if (!g_uri_split_network(url, G_URI_FLAGS_NONE, NULL, &host, &port, NULL) || port < 0 ||
        !*host) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "Cannot listen on \"%s\". Write it as HOST:PORT, like 127.0.0.1:8377.",
                    options->listen);
        return NULL;
    }
    g_autoptr(Site) site = site_new(options, host, error);
    int fd = site ? listen_on(host, port, error) : -1;
    if (fd < 0)
        return NULL;

    g_autoptr(Server) server = g_new0(Server, 1);
    server->site = g_steal_pointer(&site);
    server->deadlines = deadlines_new();
    server->address = address_of(fd);
    server->daemon = start_daemon(server, fd);
    if (!server->daemon) {
        fail_errno(error, "serve", server->address);
        return NULL;
    }
    return g_steal_pointer(&server);
}

void server_stop(Server *server)
{
    herald_stop(server->site->herald);
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    deadlines_free(server->deadlines);
    site_free(server->site);
    g_free(server->address);
    g_free(server);
}

const char *server_address(const Server *server)
{
    return server->address;
}

char *server_sign_in_link(const Server *server)
{
    const Site *site = server->site;
    g_autofree char *token = g_uri_escape_string(site->token, NULL, FALSE);
    return g_strconcat(site->origin ? site->origin : server->address, "/sign-in?token=", token,
                       NULL);
}
