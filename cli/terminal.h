/* Output for people. Whatever is printed here is made safe for a terminal first. */
#pragma once

#include "model/job.h"

#include <stdio.h>

/* To standard output. */
void say(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Likewise, in bold on a terminal. */
void say_bold(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* To standard error. */
void complain(const char *format, ...) G_GNUC_PRINTF(1, 2);
void say_json(json_object *json);

/* A job's progress on standard error: one live line on a terminal, a line for each step in a pipe.
 * Printing anything else removes the live line. */
void progress_show(const Job *job);
/* Moves the live line's clock on. */
void progress_tick(void);
void progress_end(void);
/* That line, without the time. */
char *progress_describe(const Job *job);
/* "loop got slower at 4bb30f46" */
char *progress_describe_change(json_object *change);
