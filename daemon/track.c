/* The driver of a track job: measures a branch's tip, or fills in a range of its history. */
#include "daemon/track.h"

#include "daemon/drivers.h"
#include "daemon/suspicions.h"
#include "runner/workload.h"

static void subject_free(gpointer data)
{
    Subject *subject = data;
    for (int stage = 0; stage < STAGES; stage++)
        g_clear_pointer(&subject->results[stage], g_ptr_array_unref);
    g_free(subject);
}

static gboolean is_filling(const Tracker *tracker)
{
    return json_flag(tracker->session->job->options, "fill");
}

/* Sets `subject->reference`, or leaves it 0 where the commit has its point already. */
static gboolean plan_subject(const Tracker *tracker, gint64 start, Subject *subject, GError **error)
{
    Standing standing;
    if (!store_standing(tracker->session->store, tracker->branch->id, subject->benchmark->name,
                        subject->context, tracker->position, &standing, error))
        return FALSE;
    gboolean filling = is_filling(tracker);
    gboolean done = filling ? standing.covered
                            : standing.newest > tracker->position ||
                                  (standing.newest == tracker->position && standing.current);
    subject->previous = standing.newest;
    subject->fresh = !standing.reference || !(filling || standing.current);
    gint64 before = standing.newest ? standing.newest : start;
    subject->reference = done                 ? 0
                         : !subject->fresh    ? standing.reference
                         : before && !filling ? MIN(before, tracker->position)
                                              : tracker->position;
    return TRUE;
}

/* Of Subject: the benchmarks that still lack their point. */
static GPtrArray *plan(const Tracker *tracker, GError **error)
{
    Session *session = tracker->session;
    gint64 start;
    if (!store_position(session->store, tracker->branch->id, &tracker->branch->start, &start,
                        error))
        return NULL;
    g_autoptr(GPtrArray) subjects = g_ptr_array_new_with_free_func(subject_free);
    for (guint i = 0; i < session->job->config->benchmarks->len; i++) {
        Subject subject = {.benchmark = session->job->config->benchmarks->pdata[i]};
        if (!(subject.context = session_context(session, subject.benchmark, error)) ||
            !plan_subject(tracker, start, &subject, error))
            return NULL;
        if (subject.reference)
            g_ptr_array_add(subjects, g_memdup2(&subject, sizeof subject));
    }
    return g_steal_pointer(&subjects);
}

/* Runs it once, and sees whether a tip is the same program as the one before. */
static gboolean warm_up(const Tracker *tracker, Subject *subject, GError **error)
{
    Session *session = tracker->session;
    BuildRequest request = {0};
    const Footprint *now = NULL;
    if (!session_step(session, error, "warming up %s", subject->benchmark->name) ||
        !(now = session_warm_up(session, tracker->build, subject->benchmark, 0, error)) ||
        !store_commit_at(session->store, tracker->branch->id, subject->previous, &request.commit,
                         error))
        return FALSE;
    g_autoptr(Build) build = !is_filling(tracker) && !subject->fresh && *request.commit.hex
                                 ? runner_find_build(session->runner, &request)
                                 : NULL;
    if (!build || !build->ok || now->sample->status != SAMPLE_OK)
        return TRUE;
    const Footprint *before = session_warm_up(session, build, subject->benchmark, 0, error);
    subject->repeats = before && before->identity == now->identity;
    return before != NULL;
}

/* A new definition may name a file that came with it. A run without that file need not fail, and
 * would be different work. */
static gboolean drop_unfit_reference(const Tracker *tracker, Subject *subject, GError **error)
{
    const Session *session = tracker->session;
    CommitId reference, id;
    if (!subject->fresh)
        return TRUE;
    if (!store_commit_at(session->store, tracker->branch->id, subject->reference, &reference,
                         error))
        return FALSE;
    g_auto(GStrv) words = workload_benchmark_words(subject->benchmark);
    for (char **word = words; *word; word++)
        if (repo_entry_id(session->repo, &tracker->commit, *word, &id) &&
            !repo_entry_id(session->repo, &reference, *word, &id) &&
            !workload_holds(session->snapshot, *word))
            subject->reference = tracker->position;
    return TRUE;
}

static gboolean measure(Tracker *tracker, GPtrArray *subjects, GError **error)
{
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (!drop_unfit_reference(tracker, subject, error) || !warm_up(tracker, subject, error))
            return FALSE;
        subject->against = subject->repeats ? 0 : subject->reference;
    }
    if (!track_compare_subjects(tracker, subjects, AGAINST_REFERENCE, error))
        return FALSE;
    /* Where it is the reference that does not build or run, a new segment starts here. */
    for (guint i = 0; i < subjects->len; i++) {
        Subject *subject = subjects->pdata[i];
        if (!subject->repeats && !subject->results[AGAINST_REFERENCE] &&
            subject->reference != tracker->position) {
            subject->against = subject->reference = tracker->position;
            subject->fresh = TRUE;
        }
    }
    return track_compare_subjects(tracker, subjects, AGAINST_REFERENCE, error) &&
           (is_filling(tracker) || track_recheck(tracker, subjects, error));
}

/* While it was measured, a push may have dropped the commit, or another job given it its point. */
static gboolean drop_outdated(const Tracker *tracker, GPtrArray *subjects, GError **error)
{
    gint64 position;
    if (!store_position(tracker->session->store, tracker->branch->id, &tracker->commit, &position,
                        error))
        return FALSE;
    for (guint i = subjects->len; i-- > 0;) {
        Subject now = *(Subject *)subjects->pdata[i];
        if (!plan_subject(tracker, 0, &now, error))
            return FALSE;
        if (!now.reference || position != tracker->position)
            g_ptr_array_remove_index(subjects, i);
    }
    return TRUE;
}

static gboolean record(const Tracker *tracker, GPtrArray *subjects, json_object *report,
                       GError **error)
{
    Store *store = tracker->session->store;
    g_autoptr(Transaction) transaction = store_begin(store, error);
    if (!transaction || !drop_outdated(tracker, subjects, error))
        return FALSE;
    gboolean any = FALSE;
    for (guint i = 0; i < subjects->len; i++) {
        const Subject *subject = subjects->pdata[i];
        const GPtrArray *results = subject->results[AGAINST_REFERENCE];
        any |= subject->repeats || results;
        if (subject->repeats &&
            !store_repeat_points(store, tracker->branch->id, subject->benchmark->name,
                                 subject->previous, tracker->position, error))
            return FALSE;
        for (guint j = 0; is_filling(tracker) && results && j < results->len; j++)
            if (!track_record(tracker, subject, results->pdata[j], FALSE, error))
                return FALSE;
    }
    const char *count = any ? "measured" : subjects->len ? "failed" : "known";
    json_set_int(report, count, json_int(report, count) + 1);
    return (is_filling(tracker) || track_conclude(tracker, subjects, report, error)) &&
           transaction_commit(transaction, error);
}

/* Also sets `tracker->build`. */
static Build *build(Tracker *tracker, GError **error)
{
    Session *session = tracker->session;
    BuildRequest request = {.commit = tracker->commit, .retry = !is_filling(tracker)};
    g_autoptr(Build) build = session_step(session, error, "building %.8s", tracker->commit.hex)
                                 ? session_build(session, &request, error)
                                 : NULL;
    if (!build || !store_set_build_failure(session->store, tracker->branch->id, &tracker->commit,
                                           build->failure, error))
        return NULL;
    if (!build->ok && !is_filling(tracker))
        session_note(session, "%.8s does not build: %s.", tracker->commit.hex, build->failure);
    tracker->build = build;
    return g_steal_pointer(&build);
}

/* Adds one to the report's "measured", "failed" or "known". */
static gboolean track_commit(Tracker tracker, json_object *report, GError **error)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    tracker.kept = kept;
    g_autoptr(GPtrArray) subjects = plan(&tracker, error);
    if (!subjects)
        return FALSE;
    /* A tip that has its points may have been interrupted before its fixes were looked for. */
    gboolean filling = is_filling(&tracker);
    g_autoptr(Build) built = NULL;
    if ((subjects->len > 0 || !filling) && !(built = build(&tracker, error)))
        return FALSE;
    gboolean ok = built && built->ok;
    return (!ok || measure(&tracker, subjects, error)) &&
           record(&tracker, subjects, report, error) &&
           (!ok || filling || track_fixes(&tracker, error));
}

/* The positions from `older` to `newer`: the ends, the middle, the quarters and so on. */
static GArray *coarse_to_fine(gint64 older, gint64 newer)
{
    GArray *order = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_array_append_vals(order, (gint64[]){newer, older}, older < newer ? 2 : 1);
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(gint64));
    g_array_append_vals(gaps, (gint64[]){older, newer}, 2);
    for (guint next = 0; next < gaps->len; next += 2) {
        gint64 low = g_array_index(gaps, gint64, next),
               high = g_array_index(gaps, gint64, next + 1);
        gint64 middle = low + (high - low) / 2;
        if (high - low < 2)
            continue;
        g_array_append_val(order, middle);
        g_array_append_vals(gaps, (gint64[]){middle, high, low, middle}, 4);
    }
    return order;
}

static gboolean track_positions(Tracker tracker, const GArray *positions, json_object *report,
                                GError **error)
{
    Session *session = tracker.session;
    for (guint i = 0; i < positions->len; i++) {
        tracker.position = g_array_index(positions, gint64, i);
        if (is_filling(&tracker))
            json_set_int(session_progress(session), "candidates", positions->len - i);
        if (!store_commit_at(session->store, tracker.branch->id, tracker.position, &tracker.commit,
                             error) ||
            (*tracker.commit.hex && !track_commit(tracker, report, error)))
            return FALSE;
    }
    return TRUE;
}

gboolean track_run(Session *session, GError **error)
{
    const Job *job = session->job;
    g_autoptr(TrackedBranch) branch = store_job_branch(session->store, job, error);
    gint64 older, newer;
    if (!branch || !store_position(session->store, branch->id, &job->older, &older, error) ||
        !store_position(session->store, branch->id, &job->newer, &newer, error))
        return FALSE;
    Tracker tracker = {session, branch, .threshold = suspicions_threshold(job->config)};
    g_autoptr(json_object) report = json_object_new_object();
    json_set_array(report, "changes");
    g_autoptr(GArray) positions = coarse_to_fine(is_filling(&tracker) ? older : newer, newer);
    if (!newer)
        session_note(session, "%.8s is no longer on %s.", job->newer.hex, branch->name);
    else if (!track_positions(tracker, positions, report, error))
        return FALSE;

    gboolean open = json_int(report, "failed") > 0 || !newer;
    json_object *results = json_get(report, "results");
    for (size_t i = 0; i < json_length(results); i++)
        open |= g_strcmp0(json_text(json_at(results, i), "verdict"), "inconclusive") == 0;
    if (!is_filling(&tracker) && !json_get(report, "verdict"))
        json_set_text(report, "verdict", open ? "inconclusive" : "no-change");
    return session_publish(session, g_steal_pointer(&report), error);
}
