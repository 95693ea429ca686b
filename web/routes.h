/* The table of routes, and the steps that every request takes. */
#pragma once

#include "web/http.h"

#define MAX_HEADER_BYTES (32 << 10)

/* Looks at a request's line and headers. FALSE means that its reply is a refusal, to be sent
 * without reading the body. */
gboolean routes_admit(Request *request);
/* Takes a part of an admitted request's body. */
void routes_receive(Request *request, const char *part, size_t size);
/* Fills in the reply, once the body is whole. */
void routes_answer(Request *request);
