/* Server-sent events. */
#include "web/events.h"

#include "store/news.h"
#include "store/views.h"

#include <poll.h>

/* A quarter of the connections, so that streams never crowd out requests. */
#define MAX_STREAMS 64
/* A job changes faster than anybody can read, and must not pay for being watched. */
#define PAUSE_MILLISECONDS 200
/* Keeps proxies from closing the stream, and bounds how long one outlasts its client. */
#define HEARTBEAT_SECONDS 5
#define EVENTS_AT_ONCE 100

struct EventStream {
    Site *site;
    int socket;
    gint64 last;   /* the id of the last event */
    guint64 heard; /* for herald_wait() */
    GString *pending;
};

gboolean events_open(Request *request, GError **error)
{
    Site *site = request->site;
    gint64 last;
    if (!store_latest_news(request_store(request), &last, error))
        return FALSE;
    const char *resumed = request_header(request, "last-event-id");
    if (resumed)
        g_ascii_string_to_signed(resumed, 10, 0, last, &last, NULL);
    if (g_atomic_int_add(&site->streams, 1) >= MAX_STREAMS) {
        g_atomic_int_add(&site->streams, -1);
        return refuse(error, HTTP_TOO_MANY,
                      "%d event streams are open already. Close one, or poll instead.",
                      MAX_STREAMS);
    }
    EventStream *stream = g_new0(EventStream, 1);
    stream->site = site;
    stream->last = last;
    stream->pending = g_string_new(NULL);
    g_string_printf(stream->pending, "retry: 2000\nid: %" G_GINT64_FORMAT "\n\n", last);
    request->reply.stream = stream;
    request->reply.type = "text/event-stream";
    reply_header(&request->reply, "X-Accel-Buffering", "no"); /* or nginx holds events back */
    return TRUE;
}

void event_stream_attach(EventStream *stream, int socket)
{
    stream->socket = socket;
}

static void add_event(EventStream *stream, Store *store, json_object *news)
{
    const char *kind = json_text(news, "kind");
    gint64 subject = json_int(news, "subject");
    g_autoptr(json_object) data =
        g_str_equal(kind, "job") ? view_job(store, subject, FALSE, NULL) : NULL;
    if (!data) {
        data = json_object_new_object();
        json_set_int(data, "id", subject);
    }
    stream->last = json_int(news, "id");
    g_string_append_printf(stream->pending, "id: %" G_GINT64_FORMAT "\nevent: %s\ndata: %s\n\n",
                           stream->last, kind, json_dump(data));
}

static void gather_news(EventStream *stream)
{
    Store *store = site_borrow(stream->site);
    g_autoptr(json_object) news = store_news(store, stream->last, EVENTS_AT_ONCE, NULL);
    for (size_t i = 0; i < json_length(news); i++)
        add_event(stream, store, json_at(news, i));
    site_give_back(stream->site, store);
    if (json_length(news) == EVENTS_AT_ONCE)
        stream->heard = 0; /* there may be more */
}

/* Takes the pause between two looks, and says whether the client is still there. */
static gboolean client_stays(const EventStream *stream)
{
    struct pollfd client = {.fd = stream->socket, .events = POLLRDHUP};
    return poll(&client, 1, PAUSE_MILLISECONDS) <= 0;
}

size_t event_stream_read(EventStream *stream, char *buffer, size_t size)
{
    if (stream->pending->len == 0) {
        if (!client_stays(stream) ||
            !herald_wait(stream->site->herald, &stream->heard, HEARTBEAT_SECONDS))
            return 0;
        gather_news(stream);
    }
    if (stream->pending->len == 0)
        g_string_append(stream->pending, ":\n\n");
    size = MIN(size, stream->pending->len);
    memcpy(buffer, stream->pending->str, size);
    g_string_erase(stream->pending, 0, (gssize)size);
    return size;
}

void event_stream_free(EventStream *stream)
{
    g_atomic_int_add(&stream->site->streams, -1);
    g_string_free(stream->pending, TRUE);
    g_free(stream);
}
