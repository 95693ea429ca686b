/* Output for people. */
#include "cli/terminal.h"

#include "model/text.h"

#include <math.h>
#include <sys/ioctl.h>
#include <unistd.h>

static gboolean line_is_live;
static gint64 live_since; /* when the job would have started, had it never paused */
static char *last_step;

static gboolean is_terminal(FILE *stream)
{
    return isatty(fileno(stream)) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
}

void progress_end(void)
{
    if (line_is_live)
        fputs("\r\033[K", stderr);
    line_is_live = FALSE;
}

G_GNUC_PRINTF(3, 0)
static void print(FILE *stream, gboolean bold, const char *format, va_list arguments)
{
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    g_autofree char *safe = text_printable(text);
    progress_end();
    bold = bold && is_terminal(stream) && !g_getenv("NO_COLOR");
    fprintf(stream, bold ? "\033[1m%s\033[0m" : "%s", safe);
}

void say(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(stdout, FALSE, format, arguments);
    va_end(arguments);
}

void say_bold(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print(stdout, TRUE, format, arguments);
    va_end(arguments);
}

void complain(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fflush(stdout);
    print(stderr, FALSE, format, arguments);
    va_end(arguments);
}

void say_json(json_object *json)
{
    progress_end();
    puts(json_object_to_json_string_ext(json, JSON_C_TO_STRING_PRETTY | JSON_C_TO_STRING_SPACED |
                                                  JSON_C_TO_STRING_NOSLASHESCAPE));
}

char *progress_describe(const Job *job)
{
    GString *line = g_string_new(NULL);
    gint64 candidates = json_int(job->progress, "candidates");
    if (candidates)
        g_string_append_printf(line, "%" G_GINT64_FORMAT " candidate%s left: ", candidates,
                               candidates == 1 ? "" : "s");
    const char *step = json_text(job->progress, "step");
    g_string_append(line, step ? step : "starting");
    double left = json_number(job->progress, "seconds_left");
    if (left >= 1) {
        g_autofree char *duration = text_duration(round(left));
        g_string_append_printf(line, " (about %s to go)", duration);
    }
    return g_string_free(line, FALSE);
}

static void draw_live_line(void)
{
    double seconds = (double)(g_get_monotonic_time() - live_since) / G_USEC_PER_SEC;
    g_autofree char *line = g_strdup_printf("[%3.0f s] %s", seconds, last_step);
    g_autofree char *safe = g_strdelimit(text_printable(line), "\n\t", ' ');
    struct winsize size = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
    g_autofree char *fitted = g_utf8_substring(
        safe, 0, MIN(g_utf8_strlen(safe, -1), (size.ws_col ? size.ws_col : 80) - 1));
    complain("%s", fitted);
    line_is_live = TRUE;
}

void progress_tick(void)
{
    if (line_is_live)
        draw_live_line();
}

char *progress_describe_change(json_object *change)
{
    json_object *commits = json_get(change, "commits");
    size_t count = json_length(commits);
    return g_strdup_printf("%s got %s %s %.8s", json_text(change, "benchmark"),
                           json_text(change, "direction"), count > 1 ? "at or before" : "at",
                           json_object_get_string(json_at(commits, count - 1)));
}

/* The search for lesser changes can take far longer than that for the first. */
static void show_new_changes(const Job *job)
{
    static GHashTable *shown;
    if (!shown)
        shown = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    json_object *changes = json_get(job->progress, "changes");
    for (size_t i = 0; !job->report && i < json_length(changes); i++) {
        g_autofree char *change = progress_describe_change(json_at(changes, i));
        g_autofree char *ratio = text_ratio(json_number(json_at(changes, i), "ratio"));
        if (g_hash_table_add(shown, g_strdup(change)))
            complain("[%3.0f s] Confirmed: %s (%s, cause: %s)\n", job->seconds, change, ratio,
                     json_text(json_at(changes, i), "cause"));
    }
}

void progress_show(const Job *job)
{
    show_new_changes(job);
    g_autofree char *description = progress_describe(job);
    g_autofree char *previous = last_step;
    if (is_terminal(stderr)) {
        last_step = g_steal_pointer(&description);
        live_since = g_get_monotonic_time() - (gint64)(job->seconds * G_USEC_PER_SEC);
        draw_live_line();
        return;
    }
    last_step = g_strdup(json_text(job->progress, "step"));
    if (g_strcmp0(previous, last_step) != 0)
        complain("[%3.0f s] %s\n", job->seconds, description);
}
