/* bench/samples: how many pairs a second one database takes, each sample in a commit of its own, as
 * a job stores them. It works in a scratch state folder under $TMPDIR. */
#include "store/samples.h"
#include "model/paths.h"
#include "store/jobs.h"

#include <stdio.h>

#define PAIRS 20000
/* As many as a run has on a machine with counters. */
#define FIGURES 13

static gboolean store_many(GError **error)
{
    g_autoptr(Store) store = store_open(error);
    g_autoptr(Job) job = job_new("/bench", "bisect", config_new());
    if (!store || !store_add_job(store, job, error))
        return FALSE;
    g_autoptr(Sample) sample = sample_new();
    for (int i = 0; i < FIGURES; i++)
        figures_add(sample->figures, &(Figure){"", "some-metric", "s", FALSE, g_random_double()});

    gint64 start = g_get_monotonic_time();
    for (int number = 1; number <= PAIRS; number++) {
        SamplePair pair = {.number = number, .purpose = "probe", .samples = {sample, sample}};
        gint64 context = store_context(store, &(Context){"a", "b", "c", "d"}, error);
        for (int side = 0; side < 2; side++)
            if (!context || !store_add_sample(store, job->id, context, &pair, side, error))
                return FALSE;
    }
    printf("%.0f pairs a second\n", PAIRS * 1e6 / (double)(g_get_monotonic_time() - start));
    return TRUE;
}

int main(void)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *folder = g_dir_make_tmp(NULL, &error);
    if (folder) {
        g_setenv("PERFBISECT_HOME", folder, TRUE);
        store_many(&error);
        paths_remove(folder);
    }
    if (error)
        fprintf(stderr, "%s\n", error->message);
    return error != NULL;
}
