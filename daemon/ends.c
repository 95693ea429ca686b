/* The checks on the two revisions that a job starts from. */
#include "daemon/ends.h"

#include "model/error.h"
#include "model/text.h"
#include "runner/events.h"
#include "runner/workload.h"

#define SHOWN_LOG_BYTES 600
#define UNAVAILABLE "unavailable on this machine (`perfbisect doctor` says why)"
/* One end may be a thousand times slower than the other. Its warm-up is cut short at this many
 * times the other's, but never before the floor. */
#define CUT_FACTOR 20
#define CUT_FLOOR_SECONDS 3.0

void ends_free(Ends *ends)
{
    if (!ends)
        return;
    build_free(ends->builds[0]);
    build_free(ends->builds[1]);
    g_free(ends);
}

/* The end of `log` as indented lines, each led by a newline. */
static char *quote_log(const char *log)
{
    g_autofree char *end = text_end(log, strlen(log), SHOWN_LOG_BYTES);
    GString *text = g_string_new(*end ? "\n" : "");
    g_string_append(text, end);
    g_string_replace(text, "\n", "\n    ", 0);
    return g_string_free(text, FALSE);
}

static Build *build_end(Session *session, const BuildRequest *request, GError **error)
{
    if (!session_step(session, error, "building %.8s", request->commit.hex))
        return NULL;
    g_autoptr(Build) build = session_build(session, request, error);
    if (!build || build->ok)
        return g_steal_pointer(&build);
    g_autofree char *log = build_log_end(build, SHOWN_LOG_BYTES);
    g_autofree char *quoted = quote_log(log);
    g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                "%.8s does not build: %s (log: %s). Try another revision, or set --build.%s",
                request->commit.hex, build->failure, build->log, quoted);
    return NULL;
}

gboolean ends_try_debug(Session *session, BuildRequest requests[2], GError **error)
{
    if (requests[0].debug || requests[1].debug)
        runner_prefetch(session->runner, &requests[1]);
    for (int side = 0; side < 2; side++) {
        if (!requests[side].debug)
            continue;
        if (!session_step(session, error, "building %.8s", requests[side].commit.hex))
            return FALSE;
        g_autoptr(Build) build = session_build(session, &requests[side], error);
        if (!build)
            return FALSE;
        if (!build->ok) {
            requests[0].debug = requests[1].debug = FALSE;
            runner_stop_prefetching(session->runner);
        }
    }
    return TRUE;
}

Ends *ends_build(Session *session, const BuildRequest requests[2], GError **error)
{
    BuildRequest fresh[] = {requests[0], requests[1]};
    fresh[0].retry = fresh[1].retry = TRUE;
    runner_prefetch(session->runner, &fresh[1]);
    g_autoptr(Ends) ends = g_new0(Ends, 1);
    for (int side = 0; side < 2; side++) {
        if (!(ends->builds[side] = build_end(session, &fresh[side], error)))
            return NULL;
        workload_drop_products(session->snapshot, ends->builds[side]);
    }
    return g_steal_pointer(&ends);
}

static const Footprint *warm_up_end(Session *session, const Build *build,
                                    const Benchmark *benchmark, double cut_after, GError **error)
{
    const Footprint *footprint = session_warm_up(
        session, build, benchmark, benchmark_is_timed(benchmark) ? cut_after : 0, error);
    if (!footprint || !footprint->sample->log)
        return footprint;
    const Sample *sample = footprint->sample;
    const char *advice =
        sample->status == SAMPLE_TIMED_OUT ? "Give it less work, or raise --timeout."
        : session->job->config->build
            ? "It runs in the root of a fresh checkout: check the command and --build. If its "
              "files are missing at this revision, name them with --suite."
            : "It runs in the root of a fresh checkout, and nothing was built there: check the "
              "command, or set --build.";
    g_autofree char *quoted = quote_log(sample->log);
    g_set_error(error, PB_ERROR, PB_ERROR_INVALID, "The benchmark `%s` %s at %.8s. %s%s",
                benchmark->run, sample->failure, build->commit.hex, advice, quoted);
    return NULL;
}

/* Ends with one whole run at least. Nobody knows beforehand which end is the quick one. */
static gboolean warm_up(Session *session, const Ends *ends, const Benchmark *benchmark,
                        const Footprint *footprints[2], GError **error)
{
    double cut_after = CUT_FLOOR_SECONDS;
    for (int turn = 0; turn < 4; turn++) {
        int side = turn % 2;
        footprints[side] =
            warm_up_end(session, ends->builds[side], benchmark, turn == 2 ? 0 : cut_after, error);
        if (!footprints[side])
            return FALSE;
        const Sample *sample = footprints[side]->sample;
        if (sample->status == SAMPLE_OK)
            cut_after = MAX(cut_after, CUT_FACTOR * sample->seconds);
        if (turn == 1 &&
            (sample->status == SAMPLE_OK || footprints[0]->sample->status == SAMPLE_OK))
            break;
    }
    return TRUE;
}

/* What a benchmark took from the checkouts of the ends. */
typedef struct {
    gboolean built, tracked, changed;
} Use;

static void note_use(Session *session, const Ends *ends, const Benchmark *benchmark,
                     const char *file, Use *use)
{
    if (workload_holds(session->snapshot, file) || g_strcmp0(file, benchmark->output) == 0)
        return;
    CommitId ids[2] = {0};
    for (int side = 0; side < 2; side++)
        repo_entry_id(session->repo, &ends->builds[side]->commit, file, &ids[side]);
    use->built |= !*ids[0].hex && !*ids[1].hex;
    use->tracked |= *ids[0].hex || *ids[1].hex;
    use->changed |= !commit_id_equal(&ids[0], &ids[1]);
}

/* A workload is what the command names, or what a compiled program reads. The other files that a
 * script reads are more likely the program under test. */
static void note_changed_workload(Session *session, const Ends *ends, const Benchmark *benchmark,
                                  char **files, gboolean compiled)
{
    g_auto(GStrv) named = workload_benchmark_words(benchmark);
    for (int notes = 0; *files && notes < 3; files++) {
        Use use = {0};
        note_use(session, ends, benchmark, *files, &use);
        if (!use.changed || !(compiled || g_strv_contains((const char **)named, *files)))
            continue;
        session_note(session,
                     "%s differs between the ends. If it is the workload, the revisions do not do "
                     "the same work: add --suite %s to run your copy on all of them.",
                     *files, *files);
        notes++;
    }
}

/* Whether the command names a program that the user compiled, and that no end built. */
static gboolean runs_users_build(Session *session, const Footprint *footprint, const Build *build)
{
    for (char **file = footprint->files; *file; file++) {
        g_autofree char *path = g_build_filename(build->root, *file, NULL);
        if (workload_holds(session->snapshot, *file) && footprint_is_binary(path))
            return TRUE;
    }
    return FALSE;
}

static gboolean check_use(Session *session, const Ends *ends, const Benchmark *benchmark,
                          const Footprint *footprints[2], GError **error)
{
    if (!footprints[0]->files || !footprints[1]->files)
        return TRUE;
    Use use = {0};
    for (int side = 0; side < 2; side++)
        for (char **file = footprints[side]->files; *file; file++)
            note_use(session, ends, benchmark, *file, &use);

    gboolean compiled = ends->builds[1]->linked;
    gboolean ignores_build = compiled || runs_users_build(session, footprints[1], ends->builds[1]);
    if (!use.built && (!use.tracked || (ignores_build && !use.changed)))
        return fail(error, PB_ERROR_INVALID,
                    "`%s` uses nothing that is built in the checkout or changes in it, so both "
                    "sides would run one program. Name the revision's own program by a relative "
                    "path, as in ./program, and build it with --build.",
                    benchmark->run);
    note_changed_workload(session, ends, benchmark, footprints[1]->files, compiled && use.built);
    return TRUE;
}

static const Sample *whole_sample(Session *session, const Ends *ends, const Benchmark *benchmark)
{
    const Sample *older = runner_footprint(session->runner, ends->builds[0], benchmark)->sample;
    return older->status == SAMPLE_OK
               ? older
               : runner_footprint(session->runner, ends->builds[1], benchmark)->sample;
}

/* Whether the user picked that figure: by its name, or by a part of it that is no figure's name. */
static gboolean is_picked(const Benchmark *benchmark, const GArray *all, const Figure *figure)
{
    const char *wanted = benchmark->figure;
    if (!wanted || g_str_equal(wanted, figure->name))
        return TRUE;
    return strstr(figure->name, wanted) && !figures_find(all, wanted, figure->metric);
}

GArray *ends_figures(Session *session, const Ends *ends, const Benchmark *benchmark)
{
    const GArray *all = whole_sample(session, ends, benchmark)->figures;
    GArray *figures = figures_new();
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < all->len; i++) {
        const Figure *figure = &g_array_index(all, Figure, i);
        /* What is printed comes first, and each name's main metric before its others. */
        gboolean is_about_process = !*figure->name && figures->len > 0;
        if (!is_about_process &&
            (!benchmark->metric || g_str_equal(benchmark->metric, figure->metric)) &&
            is_picked(benchmark, all, figure) && g_hash_table_add(names, figure->name))
            figures_add(figures, figure);
    }
    return figures;
}

static gboolean fail_no_figure(const Benchmark *benchmark, const GArray *all, GError **error)
{
    g_autofree char *event = benchmark->metric ? events_encode(benchmark->metric) : NULL;
    g_autoptr(GPtrArray) known = g_ptr_array_new_null_terminated(all->len, NULL, TRUE);
    gboolean named = !benchmark->figure;
    for (guint i = 0; i < all->len; i++)
        named |= is_picked(benchmark, all, &g_array_index(all, Figure, i));
    for (guint i = 0; i < all->len; i++) {
        const Figure *figure = &g_array_index(all, Figure, i);
        char *word = named ? figure->metric : figure->name;
        if ((*word || known->len == 0) && known->len < 20 &&
            !g_ptr_array_find_with_equal_func(known, word, g_str_equal, NULL))
            g_ptr_array_add(known, word);
    }
    if (!named)
        return fail(error, PB_ERROR_INVALID,
                    "The output of `%s` has no benchmark \"%s\". Did you mean \"%s\"?",
                    benchmark->run, benchmark->figure,
                    text_nearest(benchmark->figure, (const char **)known->pdata));
    g_autofree char *list = g_strjoinv(", ", (char **)known->pdata);
    return fail(error, PB_ERROR_INVALID, "The metric \"%s\" is %s. Choose one of: %s.",
                benchmark->metric, event ? UNAVAILABLE : "unknown", list);
}

static void note_missing_events(Session *session, const GArray *all)
{
    for (char **name = session->job->config->events; name && *name; name++) {
        g_autofree char *event = events_encode(*name);
        if (!figures_find(all, "", *name))
            session_note(session, "The counter \"%s\" is %s, so it is not recorded.", *name,
                         event ? UNAVAILABLE : "not known for this CPU");
    }
}

gboolean ends_check(Session *session, const Ends *ends, const Benchmark *benchmark, GError **error)
{
    const Footprint *footprints[2];
    if (!session_step(session, error, "warming up %s", benchmark->name) ||
        !warm_up(session, ends, benchmark, footprints, error) ||
        !check_use(session, ends, benchmark, footprints, error))
        return FALSE;
    const GArray *all = whole_sample(session, ends, benchmark)->figures;
    note_missing_events(session, all);
    g_autoptr(GArray) figures = ends_figures(session, ends, benchmark);
    return figures->len > 0 || fail_no_figure(benchmark, all, error);
}

char *ends_figure_name(const Benchmark *benchmark, const Figure *figure)
{
    return g_strjoin("/", benchmark->name, *figure->name ? figure->name : NULL, NULL);
}
