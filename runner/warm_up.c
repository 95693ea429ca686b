/* A build's first run, which shows what the benchmark uses. */
#include "runner/private.h"

#include "runner/machine.h"
#include "runner/workload.h"

typedef struct {
    char *folder;
    CommitId commit;
    Footprint *footprint;
    gboolean borrowed; /* the footprint is that of an earlier build of the same program */
} WarmUp;

static void warm_up_free(gpointer data)
{
    WarmUp *warm_up = data;
    if (!warm_up->borrowed)
        footprint_free(warm_up->footprint);
    g_free(warm_up->folder);
    g_free(warm_up);
}

static GPtrArray *warm_ups_of(const Runner *runner, const Benchmark *benchmark)
{
    if (!g_hash_table_contains(runner->warm_ups, benchmark->name))
        g_hash_table_insert(runner->warm_ups, g_strdup(benchmark->name),
                            g_ptr_array_new_with_free_func(warm_up_free));
    return g_hash_table_lookup(runner->warm_ups, benchmark->name);
}

const Footprint *runner_footprint(const Runner *runner, const Build *build,
                                  const Benchmark *benchmark)
{
    const GPtrArray *warm_ups = warm_ups_of(runner, benchmark);
    for (guint i = warm_ups->len; i-- > 0;) {
        const WarmUp *warm_up = warm_ups->pdata[i];
        if (g_str_equal(warm_up->folder, build->folder))
            return warm_up->footprint;
    }
    return NULL;
}

const char *const *warm_up_files(const Runner *runner, const CommitId *commit,
                                 const Benchmark *benchmark)
{
    const GPtrArray *warm_ups = warm_ups_of(runner, benchmark);
    for (guint i = warm_ups->len; i-- > 0;) {
        const WarmUp *warm_up = warm_ups->pdata[i];
        if (commit_id_equal(&warm_up->commit, commit))
            return (const char *const *)warm_up->footprint->files;
    }
    return NULL;
}

gboolean warm_up_was_serial(const Runner *runner, const CommitId *commit,
                            const Benchmark *benchmark)
{
    gboolean seen = FALSE;
    const GPtrArray *warm_ups = warm_ups_of(runner, benchmark);
    for (guint i = 0; i < warm_ups->len; i++) {
        const WarmUp *warm_up = warm_ups->pdata[i];
        if (commit_id_equal(&warm_up->commit, commit)) {
            if (warm_up->footprint->parallel)
                return FALSE;
            seen |= warm_up->footprint->sample->status == SAMPLE_OK;
        }
    }
    return seen;
}

/* A program can also look at whether a file is there, without opening it. So the names in the
 * commit are part of its identity. */
static guint64 identity_over(const Runner *runner, const Build *build, char **files)
{
    g_autofree char *layout = repo_layout_hash(runner->repo, &build->commit);
    return footprint_identity(build->root, (const char *const *)files,
                              layout ? layout : build->folder);
}

static gboolean is_whole(const Footprint *footprint)
{
    return footprint->files && footprint->sample->status == SAMPLE_OK;
}

/* A run opens the same files as an earlier one for as long as they hold the same. */
static Footprint *find_same_program(const Runner *runner, const Build *build,
                                    const Benchmark *benchmark)
{
    char **hashed = NULL;
    guint64 identity = 0;
    const GPtrArray *warm_ups = warm_ups_of(runner, benchmark);
    for (guint i = 0; i < warm_ups->len; i++) {
        const WarmUp *other = warm_ups->pdata[i];
        char **files = other->footprint->files;
        if (other->borrowed || !is_whole(other->footprint))
            continue;
        if (!hashed || !g_strv_equal((const char **)hashed, (const char **)files))
            identity = identity_over(runner, build, hashed = files);
        if (identity == other->footprint->identity)
            return other->footprint;
    }
    return NULL;
}

static Footprint *watch_run(Runner *runner, const Build *build, const Benchmark *benchmark,
                            double cut_after, GError **error)
{
    Footprint *footprint = measure_first_run(runner, build, benchmark, cut_after, error);
    if (!footprint)
        return NULL;
    footprint->identity = is_whole(footprint)
                              ? identity_over(runner, build, footprint->files)
                              : footprint_identity(build->root, NULL, build->folder);
    return footprint;
}

const Footprint *runner_warm_up(Runner *runner, const Build *build, const Benchmark *benchmark,
                                double cut_after, GError **error)
{
    /* A failure may have been chance, and a run that was cut short may now have more time. */
    const Footprint *known = runner_footprint(runner, build, benchmark);
    if (known && (known->sample->status == SAMPLE_OK ||
                  (known->sample->status == SAMPLE_CUT && cut_after > 0 &&
                   cut_after <= 2 * known->sample->seconds)))
        return known;

    int lock = machine_lock(runner->cancellable, error);
    if (lock < 0)
        return NULL;
    gboolean installed = workload_install(runner->snapshot, build, error);
    WarmUp warm_up = {.commit = build->commit,
                      .footprint = installed ? find_same_program(runner, build, benchmark) : NULL};
    close(lock);
    warm_up.borrowed = warm_up.footprint != NULL;
    if (installed && !warm_up.borrowed)
        warm_up.footprint = watch_run(runner, build, benchmark, cut_after, error);
    if (!warm_up.footprint)
        return NULL;
    warm_up.folder = g_strdup(build->folder);
    g_ptr_array_add(warm_ups_of(runner, benchmark), g_memdup2(&warm_up, sizeof warm_up));
    return warm_up.footprint;
}

gboolean runner_offset_works(const Runner *runner, const Build *build, const Build *moved,
                             const Benchmark *benchmark)
{
    const Footprint *footprint = runner_footprint(runner, build, benchmark);
    if (!moved->ok || !moved->linked || !footprint)
        return FALSE;
    return !footprint->files ||
           footprint_code_differs(build->root, moved->root, (const char *const *)footprint->files);
}
