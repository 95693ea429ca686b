/* Ends connections that take too long to send a request, with a 408. The HTTP library only notices
 * silence, so a client that sent a byte now and then could keep a connection for ever. */
#pragma once

#include <glib.h>

typedef struct Deadlines Deadlines;

/* Starts a thread, which sleeps while there is no deadline. */
Deadlines *deadlines_new(void);
void deadlines_free(Deadlines *deadlines);

/* `time` is monotonic. Clear a socket's deadline before answering on it, and before closing it. */
void deadlines_set(Deadlines *deadlines, int socket, gint64 time);
void deadlines_clear(Deadlines *deadlines, int socket);
