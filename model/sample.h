/* What one run of a benchmark gave. */
#pragma once

#include "model/json.h"

/* One number. Where a process reports on several benchmarks of its own, `name` tells which. */
typedef struct {
    char *name; /* "" for the process as a whole */
    char *metric;
    char *unit; /* "" for a plain count */
    gboolean higher_is_better;
    double value; /* always finite: a figure that could not be read is absent */
} Figure;

/* An empty array of Figure that owns their strings. */
GArray *figures_new(void);
/* Appends a copy. */
void figures_add(GArray *figures, const Figure *figure);
/* NULL where it is absent. */
const Figure *figures_find(const GArray *figures, const char *name, const char *metric);
json_object *figures_to_json(const GArray *figures);
GArray *figures_from_json(json_object *json);

typedef enum {
    SAMPLE_OK,
    SAMPLE_FAILED,    /* a non-zero exit, a signal, or no figure where one was expected */
    SAMPLE_TIMED_OUT, /* reached the user's limit for one run */
    SAMPLE_CUT,       /* ended by us, since it was plainly slower: its time is a lower bound */
} SampleStatus;

typedef struct {
    SampleStatus status;
    double seconds;    /* wall time, whatever the status */
    GArray *figures;   /* of Figure; empty unless SAMPLE_OK */
    char *output_hash; /* of standard output; NULL unless SAMPLE_OK */
    char *failure;     /* why it is not SAMPLE_OK, as in "exited 2" */
    char *log;         /* the end of its output, kept only where it failed or timed out */
} Sample;

Sample *sample_new(void);
void sample_free(Sample *sample);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sample, sample_free)

/* The names of SampleStatus, in the database and the API. */
extern const char *const sample_status_names[];

json_object *sample_to_json(const Sample *sample);
Sample *sample_from_json(json_object *json);
