/* The node's side: does one request with the local executor. It never opens the database. */
#pragma once

#include <glib.h>

/* Reads the request from standard input and prints its result. If the input closes meanwhile,
 * nobody waits for it any more, and the work is ended. */
gboolean slurm_work(GError **error);
