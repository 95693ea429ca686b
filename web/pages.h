/* The dashboard's files, which are embedded in the program, and signing in. */
#pragma once

#include "web/http.h"

/* The dashboard's one page, whichever view the path names. */
gboolean pages_dashboard(Request *request, GError **error);
/* The file that the path's last part names. */
gboolean pages_file(Request *request, GError **error);

/* Follows the sign-in link, takes the form, or shows it. */
gboolean pages_sign_in(Request *request, GError **error);
/* Makes the reply the form, which leads on to the page at `next`. */
void pages_ask_for_token(Request *request, const char *next, const char *complaint);
