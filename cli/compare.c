/* perfbisect compare: measures two revisions, or build settings of one. */
#include "cli/commands.h"
#include "cli/comparison.h"
#include "daemon/vary.h"
#include "model/error.h"

static gboolean check(const Arguments *arguments, gboolean varies, gboolean markdown,
                      GError **error)
{
    guint operands = arguments->operands ? g_strv_length(arguments->operands) : 0;
    if (markdown && arguments->json)
        return fail(error, PB_ERROR_INVALID, "Give either --json or --markdown, not both.");
    if (!varies && !operands)
        return fail(error, PB_ERROR_INVALID,
                    "Name the revision to compare with, as in `perfbisect compare main`.");
    if (varies && (operands > 1 || (operands && strstr(arguments->operands[0], ".."))))
        return fail(
            error, PB_ERROR_INVALID,
            "--vary compares builds of one revision. Name one, or none for the working tree.");
    return TRUE;
}

int command_compare(int argc, char **argv, GError **error)
{
    gboolean markdown = FALSE;
    g_auto(GStrv) vary = NULL;
    const GOptionEntry options[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Print Markdown, for a pull request",
         NULL},
        {"vary", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &vary,
         "Compare builds of A with these values of a variable; repeatable", "NAME=a,b,c"},
        {0},
    };
    const Syntax syntax = {
        .usage = "A [B]",
        .summary =
            "Measures every benchmark on A and on B, which is the working tree if left out.\n"
            "Exits 1 if B is slower for a reason other than where its code was placed.",
        .max_operands = 2,
        .options = options,
        .json = TRUE,
        .repo = TRUE,
        .measures = TRUE,
    };
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    if (!arguments || !check(arguments, vary != NULL, markdown, error))
        return EXIT_ERROR;
    g_autoptr(json_object) settings = vary ? vary_parse((const char *const *)vary, error) : NULL;
    g_autoptr(Job) job = vary && !settings ? NULL : comparison_job(arguments, "compare", error);
    if (!job)
        return EXIT_ERROR;
    if (vary) {
        job->newer = job->older;
        json_set_flag(job->options, "working_tree", !arguments->operands || !*arguments->operands);
        json_object_object_add(job->options, "vary", g_steal_pointer(&settings));
    }
    if (!comparison_run(arguments, job, markdown, error))
        return EXIT_ERROR;
    return comparison_status(job->report, !vary);
}
