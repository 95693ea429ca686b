/* The processes below this one, which must be a subreaper so that none can get away. */
#pragma once

/* How many of their threads are running or ready to run. */
int descendants_running(void);
/* Kills them all, and waits until they are gone. */
void descendants_end(void);
