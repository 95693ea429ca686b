/* What a program says of itself: its optimizer's remarks, and how often it ran each operation. */
#pragma once

#include "runner/explain/evidence.h"

/* Each runs the benchmark's command of that name on both builds, if it has one, and adds what
 * differs as "remarks" or "operations". */
gboolean remarks_report(Evidence *evidence, GError **error);
gboolean operations_report(Evidence *evidence, GError **error);
