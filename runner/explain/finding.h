/* Findings, and the detectors that make them.
 *
 * A detector looks for a problem that the slow side has and the fast side lacks, in hot code that
 * differs. Whether the commit brought it in or cured it follows from which side is the later. */
#pragma once

#include "runner/explain/evidence.h"

/* What accounts for less of a change is not offered as its cause. */
#define FINDING_LEAST_SHARE 0.1

typedef void Detector(Evidence *evidence);
Detector detect_store_forwarding, detect_lost_tail_call, detect_lost_inlining,
    detect_register_spill, detect_lost_specialization, detect_hot_function, detect_counter;

typedef enum {
    STRENGTH_BY_SHARE,
    STRENGTH_WEAK,
    STRENGTH_MODERATE,
    STRENGTH_STRONG,
} Strength;

typedef struct {
    const char *kind;
    double share; /* of the change; NAN where that cannot be told */
    Strength strength;
    const char *summary, *support; /* a sentence on what was seen, and one on why it is the cause */
    const GPtrArray *matches;      /* of Match, in which it was seen, hottest first; may be NULL */
} Finding;

/* Returns its JSON, which `evidence` owns. */
json_object *finding_add(Evidence *evidence, const Finding *finding);
/* Points a finding at an instruction. `width` is 0 where it has none. */
void finding_add_site(Evidence *evidence, json_object *finding, const char *role, int side,
                      Place place, int width);

/* `introduced` if the later side is the slow one, else `cured`. */
const char *finding_pick(const Evidence *evidence, const char *introduced, const char *cured);
/* "f", or "f and 3 other functions". The caller frees it. */
char *finding_subject(const GPtrArray *matches);
/* The part of the change that these functions gained, or the unchanged code just after them. */
double finding_share(const Evidence *evidence, const GPtrArray *matches);

/* Runs the detectors that apply, and sorts their findings. */
void findings_detect(Evidence *evidence);
