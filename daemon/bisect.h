/* Bisections as jobs. Their options:
 *
 *   explain       say why, after the verdict
 *   older_is_bad  the user called the older end bad, so marks in between read the other way round
 *   budget        the measuring time in all, once `resume` has added to it
 *   good, bad     the ends as marked so far
 *   typed         its command came from the command line, not from the config file */
#pragma once

#include "model/job.h"
#include "repo/repo.h"

/* Sets the job's ends, whichever of the two is the older. It is an error if they are the same, or
 * share no history. */
gboolean bisect_set_ends(Job *job, Repo *repo, const CommitId *good, const CommitId *bad,
                         GError **error);

/* In percent. */
double bisect_threshold(const Job *job);
/* Lets an inconclusive job measure for `seconds` more; with 0, for as long again as it was given.
 */
void bisect_extend_budget(Job *job, double seconds);
