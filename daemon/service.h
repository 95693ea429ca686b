/* The daemon: the HTTP server, the watcher, the worker and the notifier, until a signal ends it. */
#pragma once

#include "model/operator.h"

typedef struct Service Service;

/* PB_ERROR_BUSY where another daemon serves this state folder. `settings` is borrowed. */
Service *service_start(const Operator *settings, GError **error);
/* Where it listens, as in "http://127.0.0.1:8377". */
const char *service_address(const Service *service);
/* The caller's. It holds the token. */
char *service_sign_in_link(const Service *service);
/* Returns on SIGTERM or SIGINT. */
void service_run(Service *service);
/* Interrupts the running job, which the next daemon resumes, and frees `service`. Where a fetch
 * does not end in time, this ends the process: nothing is lost by that. */
void service_stop(Service *service);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Service, service_stop)

/* The address of the daemon that serves this state folder; NULL where none runs. */
char *service_find(void);
