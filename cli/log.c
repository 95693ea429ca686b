/* perfbisect log: what a job built and measured. */
#include "cli/bisection.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "model/error.h"
#include "model/text.h"
#include "store/jobs.h"
#include "store/samples.h"

static void print_builds(json_object *builds)
{
    for (size_t i = 0; i < json_length(builds); i++) {
        json_object *build = json_at(builds, i);
        g_autofree char *duration = text_duration(json_number(build, "seconds"));
        const char *failure = json_text(build, "failure"), *variant = json_text(build, "variant");
        say("build         %.8s  ", json_text(build, "commit"));
        if (json_int(build, "offset"))
            say("offset %d, ", (int)json_int(build, "offset"));
        say("%s%s%s%s\n", variant, *variant ? ", " : "", failure ? "failed: " : "",
            failure                     ? failure
            : json_int(build, "cached") ? "cached"
                                        : duration);
    }
}

/* The figure that the job follows, as far as a sample alone can tell. */
static char *describe_sample(const Sample *sample, const Benchmark *benchmark)
{
    if (!sample || sample->failure)
        return g_strdup(sample ? sample->failure : "not run");
    for (guint i = 0; i < sample->figures->len; i++) {
        const Figure *figure = &g_array_index(sample->figures, Figure, i);
        if (!benchmark || ((!benchmark->metric || g_str_equal(benchmark->metric, figure->metric)) &&
                           (!benchmark->figure || g_str_equal(benchmark->figure, figure->name))))
            return text_quantity(figure->value, figure->unit);
    }
    return g_strdup("unavailable");
}

static void print_pair(const SamplePair *pair, const Config *config)
{
    say("%-13s", pair->purpose);
    for (int side = 0; side < 2; side++) {
        g_autofree char *value =
            describe_sample(pair->samples[side], config_find_benchmark(config, pair->benchmark));
        if (pair->samples[side])
            say(" %.8s  %-10s", pair->commits[side].hex, value);
    }
    say(" %s", pair->benchmark);
    if (pair->offset)
        say(", offset %d", pair->offset);
    say("\n");
}

/* The output of whatever failed at one commit. */
static gboolean print_failures(const CommitId *commit, json_object *builds, const GPtrArray *pairs,
                               GError **error)
{
    int shown = 0;
    for (size_t i = 0; i < json_length(builds); i++) {
        json_object *build = json_at(builds, i);
        if (json_get(build, "log") && g_str_equal(json_text(build, "commit"), commit->hex) &&
            ++shown)
            say("%s\n", json_text(build, "log"));
    }
    for (guint i = 0; i < pairs->len * 2; i++) {
        const SamplePair *pair = pairs->pdata[i / 2];
        const Sample *sample = pair->samples[i % 2];
        if (sample && sample->log && commit_id_equal(&pair->commits[i % 2], commit) && ++shown)
            say("%s %s:\n%s\n", pair->benchmark, sample->failure, sample->log);
    }
    return shown || fail(error, PB_ERROR_NOT_FOUND,
                         "Nothing failed at %.8s in this job, so no output was kept.", commit->hex);
}

static void print_json(const Job *job, const GArray *marks, json_object *builds,
                       const GPtrArray *pairs)
{
    g_autoptr(json_object) json = json_object_new_object();
    json_set_int(json, "job", job->id);
    json_object *list = json_set_array(json, "marks");
    for (guint i = 0; i < marks->len; i++) {
        json_object *entry = json_add_object(list);
        json_set_text(entry, "commit", g_array_index(marks, Mark, i).commit.hex);
        json_set_text(entry, "kind", g_array_index(marks, Mark, i).kind);
    }
    json_object_object_add(json, "builds", json_object_get(builds));
    list = json_set_array(json, "pairs");
    for (guint i = 0; i < pairs->len; i++)
        json_object_array_add(list, sample_pair_to_json(pairs->pdata[i]));
    say_json(json);
}

int command_log(int argc, char **argv, GError **error)
{
    gint64 id = 0;
    const Syntax syntax = {.usage = "[REV]",
                           .summary = "Lists the marks, builds and pairs of the bisection. With a "
                                      "revision, prints the output of what failed there.",
                           .max_operands = 1,
                           .options = (GOptionEntry[]){BISECTION_JOB_OPTION(&id), {0}},
                           .json = TRUE,
                           .repo = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    g_autoptr(Store) store = arguments ? store_open(error) : NULL;
    g_autoptr(Job) job = store ? bisection_find(store, arguments->repo, id, error) : NULL;
    g_autoptr(GArray) marks = job ? store_marks(store, job->id, error) : NULL;
    g_autoptr(json_object) builds = marks ? store_builds(store, job->id, error) : NULL;
    g_autoptr(GPtrArray) pairs =
        builds ? store_pairs(store, &(PairFilter){.job = job->id}, error) : NULL;
    if (!pairs)
        return EXIT_ERROR;

    CommitId commit;
    if (arguments->operands[0])
        return repo_resolve(arguments->repo, arguments->operands[0], &commit, error) &&
                       print_failures(&commit, builds, pairs, error)
                   ? EXIT_ANSWERED
                   : EXIT_ERROR;
    if (arguments->json) {
        print_json(job, marks, builds, pairs);
        return EXIT_ANSWERED;
    }
    for (guint i = 0; i < marks->len; i++)
        say("%-13s %.8s\n", g_array_index(marks, Mark, i).kind,
            g_array_index(marks, Mark, i).commit.hex);
    print_builds(builds);
    for (guint i = 0; i < pairs->len; i++)
        print_pair(pairs->pdata[i], job->config);
    return EXIT_ANSWERED;
}
