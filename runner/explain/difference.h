/* The difference of two profiles, by function, by source line and by call stack. */
#pragma once

#include "runner/explain/evidence.h"

/* Adds "profile". */
void difference_report(Evidence *evidence);
