/* Push webhooks from GitHub and GitLab. One only has the daemon look at the project, so nothing in
 * its body is trusted, parsed or kept. */
#pragma once

#include "web/api.h"

/* Refuses a webhook whose headers cannot be right, or else prepares the request's `signature`. */
gboolean webhook_admit(Request *request, GError **error);
ApiHandler api_webhook;
