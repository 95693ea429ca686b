/* Who may ask what: Host and Origin, the token, and the cookie. */
#pragma once

#include "web/http.h"

/* Refuses a request that a foreign page could have made a browser send, by DNS rebinding or across
 * sites. Otherwise sets its `signed_in`. */
gboolean access_check(Request *request, GError **error);

/* Compares in a time that tells nothing of `secret`. FALSE where `shown` is NULL. */
gboolean access_matches(const char *shown, const char *secret);

/* Makes the reply sign the browser in or out. */
void access_set_cookie(Request *request, gboolean signed_in);
