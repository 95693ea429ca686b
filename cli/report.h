/* A bisection's report, for people. */
#pragma once

#include "model/job.h"

/* The verdict, the changes, the notes and the cost. */
void report_print_verdict(json_object *report);
/* The parts of that which other reports share. */
void report_print_changes(json_object *changes);
void report_print_notes(json_object *report);
void report_print_cost(json_object *report);
