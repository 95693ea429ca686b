/* Tells people of regressions, by webhook and by command. */
#include "daemon/notify.h"

#include "model/error.h"
#include "model/text.h"
#include "store/notifications.h"
#include "store/regressions.h"

#include <curl/curl.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#define TIMEOUT_SECONDS 30
/* These last about a week. */
#define MAX_ATTEMPTS 180

G_DEFINE_AUTOPTR_CLEANUP_FUNC(CURL, curl_easy_cleanup)

/* A webhook's address is a secret, so the database and the log name it by this. */
static char *target_key(const char *target)
{
    return g_compute_checksum_for_string(G_CHECKSUM_SHA256, target, -1);
}

static GStrv list_targets(const Notify *notify)
{
    g_autoptr(GStrvBuilder) targets = g_strv_builder_new();
    g_strv_builder_addv(targets, (const char **)notify->webhooks);
    if (notify->command)
        g_strv_builder_add(targets, notify->command);
    return g_strv_builder_end(targets);
}

static char *summarize(json_object *regression, gboolean fixed)
{
    GString *text = g_string_new(fixed ? "Fixed: " : "");
    g_autofree char *ratio = text_ratio(json_number(regression, "ratio"));
    g_string_append_printf(text, "%s (%s): %s got worse by %s", json_text(regression, "project"),
                           json_text(regression, "branch"), json_text(regression, "benchmark"),
                           ratio + strspn(ratio, "+-"));
    json_object *changes = json_get(regression, "changes");
    size_t count = json_length(changes);
    if (count > 1)
        g_string_append_printf(text, ", with %zu more benchmark%s,", count - 1,
                               count > 2 ? "s" : "");
    if (json_text(regression, "culprit"))
        g_string_append_printf(text, " at %.8s \"%s\" by %s", json_text(regression, "culprit"),
                               json_text(regression, "subject"), json_text(regression, "author"));
    else
        g_string_append_printf(text, " somewhere in %.8s..%.8s", json_text(regression, "older"),
                               json_text(regression, "newer"));
    size_t suspects = count ? json_length(json_get(json_at(changes, 0), "commits")) : 0;
    if (suspects > 1)
        g_string_append_printf(text, ", or at one of %zu before it that could not be measured",
                               suspects - 1);
    return g_string_free(text, FALSE);
}

/* Slack shows "text", in which a commit's subject must not turn into a link or a mention. */
static json_object *compose(const Notifier *notifier, json_object *row, json_object *regression)
{
    const char *event = json_text(row, "event");
    g_autofree char *summary = summarize(regression, g_str_equal(event, "fixed"));
    g_autofree char *url = g_strdup_printf("%s/regressions/%" G_GINT64_FORMAT, notifier->url,
                                           json_int(regression, "id"));
    chore_log("%s. %s", summary, url);
    g_autoptr(GString) text = g_string_new(summary);
    g_string_replace(text, "&", "&amp;", 0);
    g_string_replace(text, "<", "&lt;", 0);
    g_string_replace(text, ">", "&gt;", 0);
    g_string_append_printf(text, ". %s", url);

    json_object *body = json_object_new_object();
    json_set_int(body, "id", json_int(row, "id"));
    json_set_text(body, "event", event);
    json_set_text(body, "text", text->str);
    json_set_text(body, "summary", summary);
    json_set_text(body, "url", url);
    json_object_object_add(body, "regression", json_object_get(regression));
    return body;
}

static gboolean address(Store *store, const Notifier *notifier, json_object *row, GError **error)
{
    g_autoptr(json_object) regression = store_regression(store, json_int(row, "regression"), error);
    if (!regression)
        return FALSE;
    g_autoptr(json_object) body = compose(notifier, row, regression);
    gboolean wanted = notifier->targets->fixed || !g_str_equal(json_text(row, "event"), "fixed");
    g_auto(GStrv) targets = list_targets(notifier->targets);
    g_autoptr(GPtrArray) keys = g_ptr_array_new_null_terminated(1, g_free, TRUE);
    for (char **target = targets; wanted && *target; target++)
        g_ptr_array_add(keys, target_key(*target));
    return store_address_notification(store, json_int(row, "id"), (const char **)keys->pdata,
                                      json_dump(body), error);
}

static size_t discard(char *bytes G_GNUC_UNUSED, size_t size, size_t count,
                      void *data G_GNUC_UNUSED)
{
    return size * count;
}

static int check_stopping(void *stopping, curl_off_t to_get G_GNUC_UNUSED,
                          curl_off_t got G_GNUC_UNUSED, curl_off_t to_send G_GNUC_UNUSED,
                          curl_off_t sent G_GNUC_UNUSED)
{
    return g_cancellable_is_cancelled(stopping);
}

static gboolean post(const char *url, const char *body, GCancellable *stopping, GError **error)
{
    g_autoptr(CURL) curl = curl_easy_init();
    struct curl_slist *headers = curl_slist_append(NULL, "Content-Type: application/json");
    curl_easy_setopt(curl, CURLOPT_URL, url);
    curl_easy_setopt(curl, CURLOPT_HTTPHEADER, headers);
    curl_easy_setopt(curl, CURLOPT_USERAGENT, "perfbisect/" PERFBISECT_VERSION);
    curl_easy_setopt(curl, CURLOPT_POSTFIELDS, body);
    curl_easy_setopt(curl, CURLOPT_TIMEOUT, (long)TIMEOUT_SECONDS);
    curl_easy_setopt(curl, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(curl, CURLOPT_WRITEFUNCTION, discard);
    curl_easy_setopt(curl, CURLOPT_XFERINFOFUNCTION, check_stopping);
    curl_easy_setopt(curl, CURLOPT_XFERINFODATA, stopping);
    curl_easy_setopt(curl, CURLOPT_NOPROGRESS, 0L);
    CURLcode code = curl_easy_perform(curl);
    curl_slist_free_all(headers);
    long status = 0;
    curl_easy_getinfo(curl, CURLINFO_RESPONSE_CODE, &status);
    if (code != CURLE_OK)
        return fail(error, PB_ERROR_FAILED, "%s", curl_easy_strerror(code));
    return status / 100 == 2 || fail(error, PB_ERROR_FAILED, "it answered with status %ld", status);
}

static void end_command(GCancellable *stopping G_GNUC_UNUSED, gpointer process)
{
    g_subprocess_send_signal(process, SIGTERM);
}

static gboolean run_command(const char *command, const char *body, GCancellable *stopping,
                            GError **error)
{
    g_autoptr(GSubprocessLauncher) launcher =
        g_subprocess_launcher_new(G_SUBPROCESS_FLAGS_STDOUT_SILENCE);
    /* Unlike a pipe, this is whole before the command starts, whatever becomes of the daemon. */
    int input = memfd_create("notification", MFD_CLOEXEC);
    g_subprocess_launcher_take_stdin_fd(launcher, input);
    if (input < 0 || dprintf(input, "%s\n", body) < 0 || lseek(input, 0, SEEK_SET) < 0)
        return fail_errno(error, "write", "its input");
    /* timeout(1) ends the command's children too, also when it is told to end. */
    g_autoptr(GSubprocess) process =
        g_subprocess_launcher_spawn(launcher, error, "timeout", "--kill-after=1",
                                    G_STRINGIFY(TIMEOUT_SECONDS), "sh", "-c", command, NULL);
    if (!process)
        return FALSE;
    gulong handler = g_cancellable_connect(stopping, G_CALLBACK(end_command), process, NULL);
    gboolean ok = g_subprocess_wait_check(process, NULL, error);
    g_cancellable_disconnect(stopping, handler);
    return ok;
}

static gboolean deliver(Store *store, const Notify *notify, json_object *row,
                        GCancellable *stopping, GError **error)
{
    g_auto(GStrv) targets = list_targets(notify);
    g_autoptr(GError) cause = NULL;
    guint index = 0;
    for (; targets[index]; index++) {
        g_autofree char *key = target_key(targets[index]);
        if (g_str_equal(key, json_text(row, "target")))
            break;
    }
    /* What was for a target that the operator has since removed is dropped. */
    gboolean webhook = index < g_strv_length(notify->webhooks);
    if (targets[index])
        (webhook ? post : run_command)(targets[index], json_text(row, "body"), stopping, &cause);

    gint64 id = json_int(row, "id"), attempts = json_int(row, "attempts") + 1;
    if (!cause)
        return store_remove_notification(store, id, error);
    int wait = chore_backoff(attempts - 1);
    g_autofree char *name =
        webhook ? g_strdup_printf("webhook %u", index + 1) : g_strdup("the notify command");
    chore_log("Cannot notify %s: %s. %s", name, cause->message,
              attempts < MAX_ATTEMPTS ? "It will be tried again." : "Giving up after a week.");
    return attempts < MAX_ATTEMPTS ? store_delay_notification(store, id, wait, error)
                                   : store_remove_notification(store, id, error);
}

gboolean notify_step(Store *store, GCancellable *stopping, void *data, double *wait, GError **error)
{
    const Notifier *notifier = data;
    g_autoptr(json_object) rows = store_next_notification(store, error);
    if (json_length(rows) == 0)
        return rows != NULL;
    json_object *row = json_at(rows, 0);
    if (json_int(row, "wait") > 0) {
        *wait = (double)json_int(row, "wait");
        return TRUE;
    }
    if (!(json_text(row, "target") ? deliver(store, notifier->targets, row, stopping, error)
                                   : address(store, notifier, row, error)))
        return FALSE;
    *wait = 0;
    return TRUE;
}
