/* The disassembly of both builds of a function, side by side. */
#pragma once

#include "runner/explain/evidence.h"

/* Adds "disassembly" for `matches`, with the sites of the findings marked. */
void listing_report(Evidence *evidence, const GPtrArray *matches);
