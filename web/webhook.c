/* Push webhooks from GitHub and GitLab. */
#include "web/webhook.h"

#include "store/requests.h"
#include "web/access.h"

#define GITHUB_SIGNATURE "x-hub-signature-256"
/* GitLab sends either the secret itself, or a signature as Standard Webhooks defines it. */
#define GITLAB_TOKEN "x-gitlab-token"
#define GITLAB_SIGNATURE "webhook-signature"
#define GITLAB_KEY_PREFIX "whsec_"

#define SHA256_BYTES 32

static gboolean refuse_secret(GError **error)
{
    return refuse(error, HTTP_UNAUTHORIZED,
                  "The webhook's secret is missing or wrong. Give the forge the webhook-secret of "
                  "daemon.yml.");
}

static GHmac *start_gitlab_signature(const Request *request, const char *key_text)
{
    gsize size;
    g_autofree guchar *key = g_base64_decode(key_text, &size);
    GHmac *signature = g_hmac_new(G_CHECKSUM_SHA256, key, size);
    const char *signed_headers[] = {"webhook-id", "webhook-timestamp"};
    for (size_t i = 0; i < G_N_ELEMENTS(signed_headers); i++) {
        const char *value = request_header(request, signed_headers[i]);
        g_hmac_update(signature, (const guchar *)(value ? value : ""), -1);
        g_hmac_update(signature, (const guchar *)".", 1);
    }
    return signature;
}

gboolean webhook_admit(Request *request, GError **error)
{
    const char *secret = request->site->webhook_secret;
    if (!secret || !*secret)
        return refuse(error, HTTP_FORBIDDEN, "Webhooks are off. Set webhook-secret in daemon.yml.");
    if (request_header(request, GITHUB_SIGNATURE) ||
        access_matches(request_header(request, GITLAB_TOKEN), secret))
        request->signature = g_hmac_new(G_CHECKSUM_SHA256, (const guchar *)secret, strlen(secret));
    else if (request_header(request, GITLAB_SIGNATURE) &&
             g_str_has_prefix(secret, GITLAB_KEY_PREFIX))
        request->signature = start_gitlab_signature(request, secret + strlen(GITLAB_KEY_PREFIX));
    return request->signature || refuse_secret(error);
}

static gboolean has_gitlab_signature(const Request *request)
{
    guint8 digest[SHA256_BYTES];
    g_hmac_get_digest(request->signature, digest, &(gsize){sizeof digest});
    g_autofree char *encoded = g_base64_encode(digest, sizeof digest);
    g_autofree char *expected = g_strconcat("v1,", encoded, NULL);
    g_auto(GStrv) signatures = g_strsplit(request_header(request, GITLAB_SIGNATURE), " ", -1);
    for (char **signature = signatures; *signature; signature++)
        if (access_matches(*signature, expected))
            return TRUE;
    return FALSE;
}

static gboolean is_genuine(const Request *request)
{
    const char *github = request_header(request, GITHUB_SIGNATURE);
    if (github) {
        g_autofree char *expected =
            g_strconcat("sha256=", g_hmac_get_string(request->signature), NULL);
        return access_matches(github, expected);
    }
    return access_matches(request_header(request, GITLAB_TOKEN), request->site->webhook_secret) ||
           has_gitlab_signature(request);
}

json_object *api_webhook(Request *request, GError **error)
{
    if (!is_genuine(request)) {
        refuse_secret(error);
        return NULL;
    }
    /* GitHub's ping comes as the webhook is made, and so shows a wrong project at once. */
    const char *github = request_header(request, "x-github-event");
    gboolean push = g_strcmp0(github, "push") == 0 || g_strcmp0(github, "ping") == 0 ||
                    g_strcmp0(request_header(request, "x-gitlab-event"), "Push Hook") == 0;
    if (push && !store_request_check(request_store(request), request->id, error))
        return NULL;
    json_object *json = json_object_new_object();
    json_set_flag(json, "queued", push);
    request->reply.status = push ? HTTP_ACCEPTED : HTTP_OK;
    return json;
}
