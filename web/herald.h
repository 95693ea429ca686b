/* Wakes any number of threads when the database has news, through one listener. */
#pragma once

#include <glib.h>

typedef struct Herald Herald;

Herald *herald_new(GError **error);
/* Ends every wait, now and later. */
void herald_stop(Herald *herald);
void herald_free(Herald *herald);

/* Waits, `seconds` at most, for an announcement after the one that `heard` counts, and updates
 * that. Start it at 0. FALSE once stopped. */
gboolean herald_wait(Herald *herald, guint64 *heard, int seconds);
