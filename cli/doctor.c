/* perfbisect doctor: checks counters, permissions, tools and noise, and gives the fix for each. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "daemon/service.h"
#include "model/error.h"
#include "model/paths.h"
#include "runner/events.h"
#include "runner/machine.h"
#include "runner/process.h"
#include "runner/slurm/status.h"
#include "store/branches.h"
#include "store/notifications.h"
#include "store/upkeep.h"

#include <math.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

/* Noise comes in spells of seconds, so a shorter look would say little. */
#define NOISE_SECONDS 2.0
#define NOISE_ROUNDS 4000000
/* A run this much slower than the best was disturbed. */
#define SLOW_RATIO 1.3
/* With more than this, a change of 1% takes minutes to show. */
#define QUIET_SPREAD 0.02
#define QUIET_SLOW_SHARE 0.1
#define ENOUGH_DISK_BYTES 2e9

/* A warning costs speed or detail. A failure keeps something from working. */
#define OK "ok"
#define WARNING "warning"
#define FAILED "failed"

G_GNUC_PRINTF(5, 6)
static void note(json_object *checks, const char *name, const char *status, const char *fix,
                 const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *detail = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_object *check = json_add_object(checks);
    json_set_text(check, "check", name);
    json_set_text(check, "status", status);
    json_set_text(check, "detail", detail);
    json_set_text(check, "fix", g_str_equal(status, OK) ? NULL : fix);
}

/* Our errors end with their own fix. */
static void note_result(json_object *checks, const char *name, const GError *error,
                        const char *good)
{
    note(checks, name, error ? FAILED : OK, NULL, "%s", error ? error->message : good);
}

static void check_tools(json_object *checks)
{
    static const struct {
        const char *program, *package, *without;
    } tools[] = {
        {"git", "git", "hooks, URLs and partial clones do not work"},
        {"cc", "gcc", "C projects do not build"},
        {"make", "make", "most projects do not build"},
        {"ccache", "ccache", "every build starts from nothing"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_find_program_in_path(tools[i].program);
        g_autofree char *fix = g_strdup_printf("Install the package %s.", tools[i].package);
        note(checks, tools[i].program, path ? OK : WARNING, fix, "%s%s",
             path ? path : "Missing, so ", path ? "" : tools[i].without);
    }
}

static void check_counters(json_object *checks)
{
    g_autoptr(GPtrArray) events = g_ptr_array_new_with_free_func(g_free);
    g_ptr_array_add(events, events_encode("task-clock"));
    g_ptr_array_add(events, events_encode("instructions"));
    g_autoptr(GError) error = NULL;
    g_autoptr(GCancellable) never = g_cancellable_new();
    g_auto(GStrv) env = g_get_environ();
    Launch launch = {.command = "true",
                     .folder = "/",
                     .env = env,
                     .limit = 10,
                     .keep = 1000,
                     .events = events,
                     .cancellable = never};
    g_autoptr(Process) process = process_run(&launch, &error);
    note_result(checks, "supervisor", error, "It starts and times commands");
    if (!process)
        return;
    gboolean allowed = process->outcome.counted[0], hardware = process->outcome.counted[1];
    note(checks, "perf events", allowed ? OK : WARNING,
         "Run `sudo sysctl kernel.perf_event_paranoid=2`. In a container, allow perf_event_open.",
         allowed ? "Allowed" : "Not allowed, so explanations have no profile and no counters");
    if (allowed)
        note(checks, "counters", hardware ? OK : WARNING,
             "For counter tables, use real hardware or give the virtual machine a PMU.",
             hardware ? "Hardware counters can be read"
                      : "No hardware counters. Verdicts rest on time, and need none");
}

static int compare_numbers(gconstpointer a, gconstpointer b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double time_fixed_work(void)
{
    gint64 start = g_get_monotonic_time();
    volatile guint64 lanes[8] = {0};
    for (guint64 i = 0; i < NOISE_ROUNDS; i++)
        for (size_t lane = 0; lane < G_N_ELEMENTS(lanes); lane++)
            lanes[lane] += i;
    return (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC;
}

static void check_noise(json_object *checks)
{
    if (machine_is_busy()) {
        note(checks, "noise", WARNING, "Ask again when it has ended.",
             "Not measured, since that would disturb a job");
        return;
    }
    g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(double));
    g_autoptr(GArray) gaps = g_array_new(FALSE, FALSE, sizeof(double));
    for (double total = 0; total < NOISE_SECONDS;) {
        double pair[] = {time_fixed_work(), time_fixed_work()};
        double gap = fabs(log(pair[1] / pair[0]));
        g_array_append_vals(times, pair, 2);
        g_array_append_val(gaps, gap);
        total += pair[0] + pair[1];
    }
    g_array_sort(times, compare_numbers);
    g_array_sort(gaps, compare_numbers);
    double spread = g_array_index(gaps, double, gaps->len / 2), slow = 0;
    for (guint i = 0; i < times->len; i++)
        slow += g_array_index(times, double, i) > SLOW_RATIO * g_array_index(times, double, 0);
    slow /= times->len;
    note(checks, "noise", spread < QUIET_SPREAD && slow < QUIET_SLOW_SHARE ? OK : WARNING,
         "Verdicts stay right, but take longer. Stop other work, or use a machine of its own.",
         "Runs made back to back typically differ by %.1f%%, and %.0f%% of %u runs were slow",
         100 * spread, 100 * slow, times->len);
}

static void check_governor(json_object *checks)
{
    g_autofree char *governor = NULL;
    if (!g_file_get_contents("/sys/devices/system/cpu/cpu0/cpufreq/scaling_governor", &governor,
                             NULL, NULL))
        return;
    g_strstrip(governor);
    note(checks, "clock", g_str_equal(governor, "performance") ? OK : WARNING,
         "For a steady clock, run `sudo cpupower frequency-set -g performance`.",
         "The governor is \"%s\"", governor);
}

static void check_slurm(json_object *checks, const Slurm *slurm)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(json_object) status = slurm_status(slurm, &error);
    note_result(checks, "slurm", error, "The cluster answers");
    json_object *nodes = json_get(status, "nodes"), *jobs = json_get(status, "jobs");
    for (size_t i = 0; i < json_length(nodes); i++) {
        json_object *node = json_at(nodes, i);
        const char *state = json_text(node, "state");
        gboolean usable = g_regex_match_simple("^(idle|alloc|mix|comp)[a-z]*[~#]?$", state, 0, 0);
        note(checks, "slurm node", usable ? OK : WARNING, "`sinfo -R` says why.",
             "%s is %s, with %s CPUs", json_text(node, "name"), state, json_text(node, "cpus"));
    }
    for (size_t i = 0; i < json_length(jobs); i++) {
        json_object *job = json_at(jobs, i);
        gboolean placed = *json_text(job, "node") != '\0';
        note(checks, "slurm job", OK, NULL, "%s (%s) is %s%s%s", json_text(job, "id"),
             json_text(job, "name"), json_text(job, "state"), placed ? " on " : ": ",
             json_text(job, placed ? "node" : "reason"));
    }
}

static void check_settings(json_object *checks)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Operator) settings = operator_load(&error);
    g_autofree char *path = paths_state(OPERATOR_FILE);
    note_result(checks, "settings", error,
                g_file_test(path, G_FILE_TEST_EXISTS) ? path : "The defaults");
    g_clear_error(&error);
    if (settings && !settings->sandbox)
        note(checks, "sandbox", WARNING, "Remove \"sandbox: false\" from " OPERATOR_FILE ".",
             "Off, so whoever can push can run commands as this user");
    else if (!sandbox_check(&error))
        note(checks, "sandbox", WARNING, error->message, "The daemon cannot run jobs");
    else
        note(checks, "sandbox", OK, NULL, "bubblewrap works");
    if (settings && settings->slurm)
        check_slurm(checks, settings->slurm);
}

static void check_files(json_object *checks)
{
    for (const char *const *name = (const char *[]){"token", OPERATOR_FILE, STORE_FILE, NULL};
         *name; name++) {
        g_autofree char *path = paths_state(*name);
        g_autofree char *fix = g_strdup_printf("Run `chmod 600 %s`.", path);
        struct stat status;
        if (stat(path, &status) == 0 && (status.st_mode & (S_IRWXG | S_IRWXO)))
            note(checks, "permissions", WARNING, fix, "%s is not private", *name);
    }
    g_autofree char *cache = paths_cache("");
    g_autoptr(GError) error = NULL;
    struct statvfs disk;
    if (!paths_make_folder(cache, &error)) {
        note_result(checks, "disk", error, NULL);
    } else if (statvfs(cache, &disk) == 0) {
        guint64 bytes = (guint64)disk.f_bavail * disk.f_frsize;
        g_autofree char *size = g_format_size(bytes);
        note(checks, "disk", (double)bytes < ENOUGH_DISK_BYTES ? WARNING : OK,
             "Run `perfbisect gc`, or lower PERFBISECT_CACHE_SIZE.", "%s free in %s", size, cache);
    }
}

static void check_project(json_object *checks, Store *store, json_object *project)
{
    const char *location = json_text(project, "location"), *problem = json_text(project, "problem");
    g_autoptr(json_object) branches = store_branches(store, json_int(project, "id"), NULL);
    for (size_t i = 0; !problem && i < json_length(branches); i++)
        problem = json_text(json_at(branches, i), "problem");
    if (!problem && json_length(branches) == 0)
        problem = "Push a branch, or mend \"branches\" in " CONFIG_FILE ".";
    note(checks, "repository", problem ? WARNING : OK, problem, "%s is %s", location,
         problem ? "not fully tracked" : "tracked");
}

static void check_notifications(json_object *checks, Store *store)
{
    gint64 failing;
    if (store_failing_notifications(store, &failing, NULL) && failing)
        note(checks, "notify", WARNING,
             "The daemon's log says why. Mend \"notify\" in " OPERATOR_FILE ", and restart it.",
             "%" G_GINT64_FORMAT " could not be delivered yet", failing);
}

static void check_service(json_object *checks)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Store) store = store_open(&error);
    g_autoptr(json_object) projects =
        store && store_verify(store, &error) ? store_watched_projects(store, &error) : NULL;
    g_autofree char *path = paths_state(STORE_FILE);
    note_result(checks, "database", error, path);
    g_autofree char *address = service_find();
    note(checks, "daemon", address || json_length(projects) == 0 ? OK : WARNING,
         "Start `perfbisect daemon`.", "%s%s", address ? "Running at " : "Not running",
         address ? address : "");
    for (size_t i = 0; i < json_length(projects); i++)
        check_project(checks, store, json_at(projects, i));
    if (projects)
        check_notifications(checks, store);
}

int command_doctor(int argc, char **argv, GError **error)
{
    static void (*const examinations[])(json_object * checks) = {
        check_tools,    check_counters, check_governor, check_noise,
        check_settings, check_service,  check_files};
    const Syntax syntax = {
        .usage = "", .summary = "Checks counters, permissions, tools and noise.", .json = TRUE};
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    if (!arguments)
        return EXIT_ERROR;
    g_autoptr(json_object) report = json_object_new_object();
    json_object *checks = json_set_array(report, "checks");
    for (size_t i = 0; i < G_N_ELEMENTS(examinations); i++)
        examinations[i](checks);

    int failures = 0;
    for (size_t i = 0; i < json_length(checks); i++) {
        json_object *check = json_at(checks, i);
        failures += g_str_equal(json_text(check, "status"), FAILED);
        if (arguments->json)
            continue;
        say("%-8s %-12s %s\n", json_text(check, "status"), json_text(check, "check"),
            json_text(check, "detail"));
        if (json_text(check, "fix"))
            say("%21s %s\n", "", json_text(check, "fix"));
    }
    if (arguments->json)
        say_json(report);
    if (failures)
        g_set_error(error, PB_ERROR, PB_ERROR_FAILED, "%d of the checks failed.", failures);
    return failures ? EXIT_ERROR : EXIT_ANSWERED;
}
