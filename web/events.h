/* Server-sent events: one for each project, branch, job or regression that changes. */
#pragma once

#include "web/http.h"

typedef struct EventStream EventStream;

/* Makes the reply a stream. Whoever sends that frees it. */
gboolean events_open(Request *request, GError **error);

/* Names the client's socket, so that the stream ends soon after the client has left. */
void event_stream_attach(EventStream *stream, int socket);
/* Waits for something to send. Returns its length, or 0 where the stream is over. */
size_t event_stream_read(EventStream *stream, char *buffer, size_t size);
void event_stream_free(EventStream *stream);
