/* perfbisect explain: says why two revisions differ. */
#include "cli/commands.h"
#include "cli/comparison.h"
#include "model/error.h"

int command_explain(int argc, char **argv, GError **error)
{
    gboolean markdown = FALSE;
    const GOptionEntry options[] = {
        {"markdown", 0, 0, G_OPTION_ARG_NONE, &markdown, "Print Markdown, for a pull request",
         NULL},
        {0},
    };
    const Syntax syntax = {
        .usage = "A [B]",
        .summary =
            "Measures A and B, which is the working tree if left out, and says why they differ.",
        .min_operands = 1,
        .max_operands = 2,
        .options = options,
        .json = TRUE,
        .repo = TRUE,
        .measures = TRUE,
    };
    g_autoptr(Arguments) arguments = arguments_parse(&syntax, argc, argv, error);
    if (arguments && arguments->no_explain) {
        g_set_error(error, PB_ERROR, PB_ERROR_INVALID,
                    "To measure without explaining, use `perfbisect compare --no-explain`.");
        return EXIT_ERROR;
    }
    g_autoptr(Job) job = arguments ? comparison_job(arguments, "explain", error) : NULL;
    if (!job || !comparison_run(arguments, job, markdown, error))
        return EXIT_ERROR;
    return comparison_status(job->report, FALSE);
}
