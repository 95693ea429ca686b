/* perfbisect import: stores the results that another tool measured. */
#include "cli/arguments.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "daemon/projects.h"
#include "model/error.h"
#include "model/formats/formats.h"
#include "store/imports.h"

typedef struct {
    char *revision;
    char *machine;
    Benchmark reading; /* how to read the file, and the benchmark that wrote it */
} Options;

static void options_clear(Options *options)
{
    g_free(options->revision);
    g_free(options->machine);
    g_free(options->reading.name);
    g_free(options->reading.format);
    g_free(options->reading.pattern);
    g_free(options->reading.metric);
    g_free(options->reading.unit);
    g_free(options->reading.better);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Options, options_clear)

static Arguments *parse(Options *options, int argc, char **argv, GError **error)
{
    Benchmark *reading = &options->reading;
    const GOptionEntry entries[] = {
        {"rev", 0, 0, G_OPTION_ARG_FILENAME, &options->revision, "The revision that was measured",
         "REV"},
        {"format", 0, 0, G_OPTION_ARG_FILENAME, &reading->format,
         "The file's format (default: detected)", "NAME"},
        {"pattern", 0, 0, G_OPTION_ARG_FILENAME, &reading->pattern,
         "A regular expression whose first group is the figure", "REGEX"},
        {"benchmark", 0, 0, G_OPTION_ARG_FILENAME, &reading->name,
         "The configured benchmark that gives these results", "NAME"},
        {"metric", 0, 0, G_OPTION_ARG_FILENAME, &reading->metric,
         "The metric that --unit and --better are for", "NAME"},
        {"unit", 0, 0, G_OPTION_ARG_FILENAME, &reading->unit, "The unit, where the file has none",
         "UNIT"},
        {"better", 0, 0, G_OPTION_ARG_FILENAME, &reading->better,
         "The direction, where the file has none", "higher|lower"},
        {"machine", 0, 0, G_OPTION_ARG_FILENAME, &options->machine,
         "Where it was measured; a change starts a new segment", "NAME"},
        G_OPTION_ENTRY_NULL,
    };
    const Syntax syntax = {
        .usage = "FILE --rev REV",
        .summary =
            "Stores another tool's results for a revision. FILE may be - for standard input.",
        .min_operands = 1,
        .max_operands = 1,
        .options = entries,
        .json = TRUE,
        .repo = TRUE};
    return arguments_parse(&syntax, argc, argv, error);
}

static gboolean check_options(const Options *options, GError **error)
{
    if (!options->revision)
        return fail(error, PB_ERROR_INVALID, "Say with --rev which revision was measured.");
    Benchmark reading = options->reading;
    reading.run = "import";
    return benchmark_check(&reading, error);
}

/* Reads one byte past the limit at most, which is enough to be refused. */
static gboolean read_figures(const char *path, const Benchmark *reading, GArray *figures,
                             GPtrArray *notes, GError **error)
{
    gboolean piped = g_str_equal(path, "-");
    FILE *file = piped ? stdin : fopen(path, "re");
    if (!file)
        return fail_errno(error, "read", path);
    g_autofree char *text = g_malloc(FORMATS_MAX_BYTES + 1);
    size_t length = fread(text, 1, FORMATS_MAX_BYTES + 1, file);
    gboolean ok = !ferror(file) || fail_errno(error, "read", path);
    if (!piped)
        fclose(file);
    if (ok && !formats_read_noting(reading, text, length, figures, notes, error)) {
        g_prefix_error(error, "Nothing was imported from %s. ", piped ? "standard input" : path);
        return FALSE;
    }
    return ok;
}

static void show(const Import *import, int branches, const GPtrArray *notes, gboolean json)
{
    if (json) {
        g_autoptr(json_object) result = json_object_new_object();
        json_set_text(result, "commit", import->commit.hex);
        json_object_object_add(result, "figures", figures_to_json(import->figures));
        json_set_int(result, "branches", branches);
        json_object *left_out = json_set_array(result, "left_out");
        for (guint i = 0; i < notes->len; i++)
            json_add_text(left_out, notes->pdata[i]);
        say_json(result);
        return;
    }
    guint count = import->figures->len;
    say("Imported %u figure%s for %.8s.\n", count, count == 1 ? "" : "s", import->commit.hex);
    for (guint i = 0; i < notes->len; i++)
        say("Left out: %s\n", (char *)notes->pdata[i]);
    if (branches == 0)
        say("No tracked branch has that commit among its first parents, so no chart shows it "
            "yet.\n");
}

int command_import(int argc, char **argv, GError **error)
{
    g_auto(Options) options = {0};
    g_autoptr(Arguments) arguments = parse(&options, argc, argv, error);
    g_autoptr(GArray) figures = figures_new();
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    Import import = {
        .benchmark = options.reading.name, .machine = options.machine, .figures = figures};
    if (!arguments || !check_options(&options, error) ||
        !repo_resolve(arguments->repo, options.revision, &import.commit, error) ||
        !read_figures(arguments->operands[0], &options.reading, figures, notes, error))
        return EXIT_ERROR;

    g_autoptr(Store) store = store_open(error);
    int branches;
    if (!store || !(import.project = projects_watch(store, arguments->repo, error)) ||
        !store_import(store, &import, &branches, error))
        return EXIT_ERROR;
    show(&import, branches, notes, arguments->json);
    return EXIT_ANSWERED;
}
