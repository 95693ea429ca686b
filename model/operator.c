/* daemon.yml, and the token. */
#include "model/operator.h"

#include "model/error.h"
#include "model/fields.h"
#include "model/paths.h"

#include <sys/file.h>
#include <sys/random.h>
#include <unistd.h>

#define DEFAULT_LISTEN "127.0.0.1:8377"
#define DEFAULT_POLL (5 * 60)
#define TOKEN_BYTES 32
/* An operator may write a token of their own, but not one that can be guessed. */
#define TOKEN_PATTERN "^[A-Za-z0-9_-]{20,200}$"

static const Field notify_fields[] = {
    {"webhook", FIELD_LIST, offsetof(Notify, webhooks), NULL},
    {"command", FIELD_TEXT, offsetof(Notify, command), NULL},
    {"fixed", FIELD_FLAG, offsetof(Notify, fixed), NULL},
    {0},
};

static gboolean is_web_address(const char *text)
{
    return g_regex_match_simple("^https?://[^/\\s]+\\S*$", text, G_REGEX_CASELESS, 0);
}

static gboolean read_notify(Document *document, yaml_node_t *value, void *record, GError **error)
{
    Notify *notify = &((Operator *)record)->notify;
    if (!fields_read(notify_fields, document, value, notify, error))
        return FALSE;
    for (char **address = notify->webhooks; *address; address++)
        if (!is_web_address(*address))
            return document_fail(document, value, error,
                                 "a webhook's address starts with https:// or http://.");
    return TRUE;
}

static gboolean read_slurm(Document *document, yaml_node_t *value, void *record, GError **error)
{
    return (((Operator *)record)->slurm = slurm_read(document, value, error)) != NULL;
}

static const Field operator_fields[] = {
    {"listen", FIELD_TEXT, offsetof(Operator, listen), NULL},
    {"url", FIELD_TEXT, offsetof(Operator, url), NULL},
    {"public-reads", FIELD_FLAG, offsetof(Operator, public_reads), NULL},
    {"webhook-secret", FIELD_TEXT, offsetof(Operator, webhook_secret), NULL},
    {"repositories", FIELD_LIST, offsetof(Operator, repositories), NULL},
    {"poll", FIELD_DURATION, offsetof(Operator, poll), NULL},
    {"explain", FIELD_FLAG, offsetof(Operator, explain), NULL},
    {"sandbox", FIELD_FLAG, offsetof(Operator, sandbox), NULL},
    {"network", FIELD_FLAG, offsetof(Operator, network), NULL},
    {"readable", FIELD_LIST, offsetof(Operator, readable), NULL},
    {"notify", FIELD_CUSTOM, 0, read_notify},
    {"slurm", FIELD_CUSTOM, 0, read_slurm},
    {0},
};

static gboolean check(const Operator *settings, const char *path, GError **error)
{
    if (settings->url && !is_web_address(settings->url))
        return fail(error, PB_ERROR_INVALID, "%s: \"url\" starts with https:// or http://.", path);
    if (settings->webhook_secret && !*settings->webhook_secret)
        return fail(error, PB_ERROR_INVALID, "%s: \"webhook-secret\" is empty. Set or remove it.",
                    path);
    for (char **folder = settings->readable; *folder; folder++)
        if (!g_path_is_absolute(*folder))
            return fail(error, PB_ERROR_INVALID, "%s: \"readable\" needs absolute paths, not %s.",
                        path, *folder);
    for (char **location = settings->repositories; *location; location++)
        if (!g_path_is_absolute(*location) && !strchr(*location, ':'))
            return fail(error, PB_ERROR_INVALID,
                        "%s: \"repositories\" needs absolute paths or URLs, not %s.", path,
                        *location);
    return TRUE;
}

Operator *operator_load(GError **error)
{
    Operator defaults = {
        .listen = g_strdup(DEFAULT_LISTEN),
        .repositories = g_new0(char *, 1),
        .poll = DEFAULT_POLL,
        .explain = TRUE,
        .sandbox = TRUE,
        .readable = g_new0(char *, 1),
        .notify.webhooks = g_new0(char *, 1),
    };
    g_autoptr(Operator) settings = g_memdup2(&defaults, sizeof defaults);
    g_autofree char *path = paths_state(OPERATOR_FILE);
    g_autofree char *text = NULL;
    gsize length = 0;
    if (g_file_test(path, G_FILE_TEST_EXISTS) &&
        !(g_file_get_contents(path, &text, &length, error) &&
          fields_parse(operator_fields, path, text, length, settings, error) &&
          check(settings, path, error)))
        return NULL;
    return g_steal_pointer(&settings);
}

void operator_free(Operator *settings)
{
    if (!settings)
        return;
    fields_clear(notify_fields, &settings->notify);
    slurm_free(settings->slurm);
    fields_clear(operator_fields, settings);
    g_free(settings);
}

static gboolean create_token(const char *path, GError **error)
{
    guchar bytes[TOKEN_BYTES];
    if (getentropy(bytes, sizeof bytes) != 0)
        return fail_errno(error, "find random bytes for", path);
    g_autofree char *token = g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
    return g_file_set_contents_full(
        path, token, -1, G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_DURABLE, 0600, error);
}

char *operator_token(GError **error)
{
    g_autofree char *folder = paths_state("");
    g_autofree char *path = paths_state("token");
    g_autofree char *lock_path = paths_state("open.lock");
    int lock = paths_make_folder(folder, error) ? paths_lock(lock_path, LOCK_EX, error) : -1;
    if (lock < 0)
        return NULL;
    g_autofree char *token = NULL;
    gboolean ok = (g_file_test(path, G_FILE_TEST_EXISTS) || create_token(path, error)) &&
                  g_file_get_contents(path, &token, NULL, error);
    close(lock);
    if (ok && !g_regex_match_simple(TOKEN_PATTERN, g_strstrip(token), 0, 0))
        ok = fail(error, PB_ERROR_INVALID,
                  "%s is no token of 20 or more letters and digits. Remove it to get a new one.",
                  path);
    return ok ? g_steal_pointer(&token) : NULL;
}
