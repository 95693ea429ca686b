/* What changed between two commits. */
#pragma once

#include "repo/repo.h"

typedef struct {
    int old_start, old_lines;
    int new_start, new_lines;
    char *function; /* the line that git shows after "@@"; "" where there is none */
    char *text;     /* its lines, each led by ' ', '+' or '-', as valid UTF-8 */
} DiffHunk;

typedef struct {
    char *path;         /* in the newer commit; of a deleted file, in the older */
    char *old_path;     /* differs only where it was renamed */
    char status;        /* as git has it: 'A', 'D', 'M', 'R' or 'T' */
    gboolean truncated; /* its hunks were left out, for the size limit */
    GArray *hunks;      /* of DiffHunk; empty for a binary file */
} DiffFile;

/* The paths that differ, a renamed file under both names. It reads no file, so it is cheap. */
GStrv repo_changed_paths(Repo *repo, const CommitId *older, const CommitId *newer, GError **error);
/* An array of DiffFile, which owns all that they hold. The hunks' text stays within `max_bytes`. */
GArray *repo_diff(Repo *repo, const CommitId *older, const CommitId *newer, size_t max_bytes,
                  GError **error);

/* An array of DiffHunk without context: the lines in which two texts differ. */
GArray *diff_texts(const char *older, const char *newer);
