/* One attempt at running a job. */
#include "daemon/session.h"

#include "runner/machine.h"
#include "runner/workload.h"
#include "store/jobs.h"
#include "store/samples.h"

#define KEPT_LOG_BYTES (32 << 10)
#define WARM_UP_TRIES 4
/* While the step stays the same, its progress is stored no more often than this. */
#define PROGRESS_MICROSECONDS 250000

Session *session_open(Store *store, Job *job, const Site *site, const Observer *observer,
                      GCancellable *cancellable, GError **error)
{
    g_autoptr(Session) session = g_new0(Session, 1);
    *session = (Session){.store = store,
                         .job = job,
                         .cancellable = cancellable,
                         .observer = observer ? *observer : (Observer){0},
                         .notes = json_object_new_array(),
                         .charged = g_get_monotonic_time(),
                         .snapshot = workload_folder(job->snapshot),
                         .prefetched = g_array_new(FALSE, FALSE, sizeof(BuildRequest))};
    if (!(session->next_pair = store_next_pair(store, job->id, error)) ||
        !(session->repo = repo_open(job->repository, error)))
        return NULL;
    session->runner = runner_open(&(RunnerOptions){session->repo, job->config, session->snapshot,
                                                   site ? *site : (Site){0}, cancellable},
                                  error);
    return session->runner ? g_steal_pointer(&session) : NULL;
}

static void charge(Session *session)
{
    gint64 now = g_get_monotonic_time();
    session->job->seconds += (double)(now - session->charged) / G_USEC_PER_SEC;
    session->charged = now;
}

void session_close(Session *session)
{
    if (!session)
        return;
    runner_close(session->runner);
    charge(session);
    g_clear_pointer(&session->repo, repo_close);
    json_object_put(session->notes);
    g_free(session->snapshot);
    g_array_unref(session->prefetched);
    g_free(session);
}

static gboolean record_build(Session *session, const BuildRequest *request, const Build *build,
                             GError **error)
{
    g_autofree char *settings = request->env ? g_strjoinv(" ", (char **)request->env) : NULL;
    g_autofree char *variant = g_strjoin(" ", request->debug ? "debug" : "", settings, NULL);
    g_autofree char *log = build->ok ? NULL : build_log_end(build, KEPT_LOG_BYTES);
    return store_add_build(session->store, session->job->id,
                           &(BuildRecord){request->commit, request->offset, g_strstrip(variant),
                                          build->cached, build->seconds, build->failure, log},
                           error);
}

Build *session_build(Session *session, const BuildRequest *request, GError **error)
{
    g_autoptr(Build) build = runner_build(session->runner, request, error);
    return build && record_build(session, request, build, error) ? g_steal_pointer(&build) : NULL;
}

void session_prefetch(Session *session, const BuildRequest *request)
{
    runner_prefetch(session->runner, request);
    g_array_append_vals(session->prefetched, request, 1);
}

/* Background builds cost the user time even where they turned out not to be needed. */
static gboolean record_prefetched(Session *session, GError **error)
{
    for (guint i = 0; i < session->prefetched->len; i++) {
        const BuildRequest *request = &g_array_index(session->prefetched, BuildRequest, i);
        g_autoptr(Build) build = runner_find_build(session->runner, request);
        if (build && !build->cached && !record_build(session, request, build, error))
            return FALSE;
    }
    return TRUE;
}

gint64 session_context(Session *session, const Benchmark *benchmark, GError **error)
{
    g_autofree char *definition = runner_definition(session->runner, benchmark);
    return store_context(session->store,
                         &(Context){benchmark->name, definition, runner_machine(session->runner),
                                    runner_toolchain(session->runner)},
                         error);
}

const Footprint *session_warm_up(Session *session, const Build *build, const Benchmark *benchmark,
                                 double cut_after, GError **error)
{
    const Footprint *footprint = NULL;
    for (int tries = 0; tries < WARM_UP_TRIES; tries++) {
        footprint = runner_warm_up(session->runner, build, benchmark, cut_after, error);
        if (!footprint || footprint->sample->status != SAMPLE_FAILED)
            break;
    }
    if (!footprint || !footprint->sample->log)
        return footprint;
    SamplePair lone = {.number = session->next_pair++,
                       .purpose = "warm-up",
                       .offset = build->offset,
                       .commits = {build->commit},
                       .samples = {footprint->sample}};
    gint64 context = session_context(session, benchmark, error);
    return context && store_add_sample(session->store, session->job->id, context, &lone, 0, error)
               ? footprint
               : NULL;
}

typedef struct {
    Session *session;
    gint64 context;
    SamplePair *pair;
} Recording;

static gboolean record_sample(int side, Sample *sample, void *data, GError **error)
{
    Recording *recording = data;
    recording->pair->samples[side] = sample;
    return store_add_sample(recording->session->store, recording->session->job->id,
                            recording->context, recording->pair, side, error);
}

GPtrArray *session_measure_all(Session *session, const PairRequest *requests, guint count,
                               const char *purpose, GError **error)
{
    if (machine_is_busy() &&
        !session_step(session, error, "waiting for another job that is measuring"))
        return NULL;
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)sample_pair_free);
    g_autofree PairRequest *filled = g_memdup2(requests, count * sizeof *requests);
    g_autofree Recording *recordings = g_new(Recording, count);
    for (guint i = 0; i < count; i++) {
        const PairRequest *request = &requests[i];
        SamplePair pair = {.number = session->next_pair++,
                           .benchmark = g_strdup(request->benchmark->name),
                           .purpose = g_strdup(purpose),
                           .offset = request->builds[0]->offset,
                           .commits = {request->builds[0]->commit, request->builds[1]->commit}};
        g_ptr_array_add(pairs, g_memdup2(&pair, sizeof pair));
        recordings[i] = (Recording){session, session_context(session, request->benchmark, error),
                                    pairs->pdata[i]};
        if (!recordings[i].context)
            return NULL;
        filled[i].first = g_random_boolean();
        filled[i].sink = record_sample;
        filled[i].data = &recordings[i];
    }
    return runner_run_pairs(session->runner, filled, count, error) ? g_steal_pointer(&pairs) : NULL;
}

SamplePair *session_measure(Session *session, const Build *const builds[2],
                            const Benchmark *benchmark, const char *purpose,
                            const RunOptions *options, GError **error)
{
    PairRequest request = {.builds = {builds[0], builds[1]},
                           .benchmark = benchmark,
                           .options = options ? *options : (RunOptions){0}};
    g_autoptr(GPtrArray) pairs = session_measure_all(session, &request, 1, purpose, error);
    return pairs ? g_ptr_array_steal_index(pairs, 0) : NULL;
}

GPtrArray *session_replay(Session *session, const Benchmark *benchmark, GError **error)
{
    PairFilter filter = {.job = session->job->id,
                         .context = session_context(session, benchmark, error)};
    GPtrArray *pairs = filter.context ? store_pairs(session->store, &filter, error) : NULL;
    for (guint i = pairs ? pairs->len : 0; i-- > 0;) {
        const SamplePair *pair = pairs->pdata[i];
        if (!pair->samples[0] || !pair->samples[1])
            g_ptr_array_remove_index(pairs, i);
    }
    return pairs;
}

json_object *session_progress(Session *session)
{
    if (!session->job->progress)
        session->job->progress = json_object_new_object();
    return session->job->progress;
}

gboolean session_step(Session *session, GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *step = g_strdup_vprintf(format, arguments);
    va_end(arguments);

    json_object *progress = session_progress(session);
    charge(session);
    if (g_strcmp0(step, json_text(progress, "step")) == 0 &&
        session->charged - session->stored < PROGRESS_MICROSECONDS)
        return TRUE;
    session->stored = session->charged;
    json_set_text(progress, "step", step);
    if (!store_save_progress(session->store, session->job, error))
        return FALSE;
    if (session->observer.progress)
        session->observer.progress(session->job, session->observer.data);
    return TRUE;
}

void session_note(Session *session, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (size_t i = 0; i < json_length(session->notes); i++)
        if (g_str_equal(json_object_get_string(json_at(session->notes, i)), note))
            return;
    json_add_text(session->notes, note);
}

gboolean session_publish(Session *session, json_object *report, GError **error)
{
    Job *job = session->job;
    if (report != job->report)
        json_object_put(job->report);
    job->report = report;
    json_object *cost =
        record_prefetched(session, error) ? store_cost(session->store, job->id, error) : NULL;
    if (!cost)
        return FALSE;
    charge(session);
    json_set_number(cost, "seconds", job->seconds);
    json_object_object_add(report, "cost", cost);
    json_object_object_add(report, "notes", json_object_get(session->notes));
    json_set_int(report, "job", job->id);
    json_set_text(report, "older", job->older.hex);
    json_set_text(report, "newer", job->newer.hex);
    if (!store_save_progress(session->store, job, error))
        return FALSE;
    if (session->observer.report)
        session->observer.report(job, session->observer.data);
    return TRUE;
}

json_object *session_describe(Session *session, const CommitId *commit)
{
    json_object *json = json_object_new_object();
    json_set_text(json, "id", commit->hex);
    g_autoptr(CommitInfo) info = repo_commit(session->repo, commit, NULL);
    if (info) {
        json_set_text(json, "subject", info->subject);
        json_set_text(json, "author", info->author);
        json_set_int(json, "time", info->time);
    }
    return json;
}
