/* Opening repositories, and reading their history, files, diffs and branches. */
#include "repo/diff.h"
#include "repo/history.h"
#include "repo/refs.h"
#include "tests/unit/repositories.h"

/* a - b - c - m - d     main
 *  \         /
 *   s ----- t           side */
#define MERGED                                                                                     \
    "new r; save a; git checkout -qb side; save s other; save t other; git checkout -q main;"      \
    "save b; save c; git merge -q side -m m; git tag m; save d; cd ..;"
#define LINEAR "new r; for n in a b c d e; do save $n; done; cd ..;"

static void append_subject(GString *text, Repo *repo, const CommitId *id)
{
    g_autoptr(CommitInfo) info = repo_commit(repo, id, NULL);
    assert_non_null(info);
    g_string_append(text, info->subject);
}

static int by_text(const void *a, const void *b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* `expected` has a word for each node, sorted: its subject, then those of its parents. */
static void expect_history(const char *location, const char *from, const char *to,
                           const char *expected)
{
    g_autoptr(Repo) repo = opened(location);
    CommitId older = resolved(repo, from), newer = resolved(repo, to);
    GError *error = NULL;
    g_autoptr(History) history = repo_history(repo, &older, &newer, &error);
    expect_no_error(error);
    assert_int_equal(history_find(history, &older), 0);
    assert_int_equal(history_find(history, &newer), history->count - 1);
    g_auto(GStrv) words = g_new0(char *, history->count + 1);
    for (int node = 0; node < history->count; node++) {
        GString *word = g_string_new(NULL);
        append_subject(word, repo, &history->ids[node]);
        for (int i = history->first_parent[node]; i < history->first_parent[node + 1]; i++) {
            assert_true(history->parents[i] < node);
            append_subject(word, repo, &history->ids[history->parents[i]]);
        }
        words[node] = g_string_free(word, FALSE);
    }
    qsort(words, history->count, sizeof *words, by_text);
    g_autofree char *actual = g_strjoinv(" ", words);
    assert_string_equal(actual, expected);
}

static void expect_commits(Repo *repo, GArray *ids, const char *expected)
{
    g_autoptr(GString) actual = g_string_new(NULL);
    for (guint i = 0; i < ids->len; i++)
        append_subject(actual, repo, &g_array_index(ids, CommitId, i));
    g_array_unref(ids);
    assert_string_equal(actual->str, expected);
}

static void expect_text(char *actual, const char *expected)
{
    assert_string_equal(actual ? actual : "(none)", expected);
    g_free(actual);
}

TEST(every_way_in_gives_one_location)
{
    sh(LINEAR "mkdir -p r/sub/deep; ln -s r link");
    const char *ways[] = {"r", "r/", "r/sub/deep", "r/.git", "link/sub"};
    g_autofree char *root = realpath("r", NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(ways); i++) {
        g_autoptr(Repo) repo = opened(ways[i]);
        assert_string_equal(repo_location(repo), root);
        assert_string_equal(repo_work_tree(repo), root);
    }
}

TEST(what_cannot_be_opened_says_why)
{
    sh("mkdir plain; git init -q --object-format=sha256 wide");
    GError *error = NULL;
    assert_null(repo_open("plain", &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "not in a git repository");
    assert_null(repo_open("wide", &error));
    expect_error(&error, PB_ERROR_INVALID, "SHA-256");
    g_autofree char *url = file_url("absent");
    assert_null(repo_open(url, &error));
    expect_error(&error, PB_ERROR_FAILED, "Cannot fetch");
}

TEST(another_users_repository_needs_the_trust_that_git_asks)
{
    if (geteuid() != 0)
        skip();
    sh(LINEAR "chown -R 12345 r");
    GError *error = NULL;
    assert_null(repo_open("r", &error));
    expect_error(&error, PB_ERROR_INVALID, "--add safe.directory");
    sh("git config --global safe.directory '*'");
    expect_checkout("r", "b", "cat file; git describe --tags", "b\nb");
}

TEST(revisions_resolve_as_in_git)
{
    sh(LINEAR "git -C r tag -am note annotated b");
    g_autoptr(Repo) repo = opened("r");
    const char *same[] = {"annotated", "HEAD~3", "@~3", "main^^^", ":/^b"};
    for (size_t i = 0; i < G_N_ELEMENTS(same); i++)
        assert_string_equal(resolved(repo, same[i]).hex, resolved(repo, "b").hex);
    GError *error = NULL;
    CommitId id;
    assert_false(repo_resolve(repo, "nothing", &id, &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "\"nothing\"");
    assert_false(repo_resolve(repo, "HEAD:file", &id, &error));
    expect_error(&error, PB_ERROR_INVALID, "is a blob");
}

TEST(history_holds_the_range_and_its_parents)
{
    sh(MERGED);
    expect_history("r", "a", "d", "a ba cb dm mct sa ts");
    expect_history("r", "b", "d", "b cb dm mct s ts");
    expect_history("r", "b", "b", "b");

    g_autoptr(Repo) repo = opened("r");
    CommitId c = resolved(repo, "c"), t = resolved(repo, "t"), d = resolved(repo, "d"), base;
    GError *error = NULL;
    assert_null(repo_history(repo, &c, &t, &error));
    expect_error(&error, PB_ERROR_INVALID, "not an ancestor");
    assert_null(repo_history(repo, &d, &c, &error));
    expect_error(&error, PB_ERROR_INVALID, "not an ancestor");
    assert_true(repo_is_ancestor(repo, &t, &d));
    assert_false(repo_is_ancestor(repo, &t, &c));
    assert_true(repo_merge_base(repo, &c, &t, &base));
    assert_string_equal(base.hex, resolved(repo, "a").hex);

    expect_commits(repo, repo_first_parents(repo, &d, NULL, 0, NULL), "dmcba");
    expect_commits(repo, repo_first_parents(repo, &d, NULL, 2, NULL), "dm");
    expect_commits(repo, repo_first_parents(repo, &d, &t, 0, NULL), "dmcb");
    expect_commits(repo, repo_expand(repo, "a..c", NULL), "cb");
    expect_commits(repo, repo_expand(repo, "t", NULL), "t");
}

TEST(a_shallow_clone_works_inside_what_it_has)
{
    sh(LINEAR "git clone -q --depth 3 \"file://$PWD/r\" shallow");
    expect_history("shallow", "HEAD~2", "HEAD", "c dc ed");
    expect_checkout("shallow", "HEAD~1", "git log --format=%s", "d\nc");

    g_autoptr(Repo) repo = opened("shallow");
    CommitId tip = resolved(repo, "HEAD"), end = resolved(repo, "HEAD~2"), id;
    end.hex[8] = '\0';
    resolved(repo, end.hex);
    expect_commits(repo, repo_first_parents(repo, &tip, NULL, 0, NULL), "edc");
    GError *error = NULL;
    assert_false(repo_resolve(repo, "HEAD~3", &id, &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "git fetch --unshallow");
}

TEST(replace_refs_and_grafts_count)
{
    sh(LINEAR "cd r; git commit-graph write --reachable; git replace --graft d b");
    expect_history("r", "a", "e", "a ba db ed");
    g_autoptr(Repo) repo = opened("r");
    g_autofree char *short_form = g_strdup_printf("%.8s~1", resolved(repo, "d").hex);
    assert_string_equal(resolved(repo, short_form).hex, resolved(repo, "b").hex);

    sh("cd r; git replace -f d b");
    expect_checkout("r", "d", "cat file; git status --short", "b");
    sh("cd r; git config core.useReplaceRefs false; echo $(git rev-parse e b) > .git/info/grafts");
    expect_history("r", "a", "e", "a ba eb");

    sh("cd r; git config core.useReplaceRefs true; git replace a:file b:file");
    GError *error = NULL;
    assert_null(repo_open("r", &error));
    expect_error(&error, PB_ERROR_INVALID, "replace ref");
}

TEST(files_and_layouts_are_read_from_commits)
{
    sh("new r; mkdir d; ln -s ../file d/link; echo '*.o' > .gitignore; save a; save b;"
       "chmod +x file; save c");
    g_autoptr(Repo) repo = opened("r");
    CommitId a = resolved(repo, "a"), b = resolved(repo, "b"), c = resolved(repo, "c"), one, other;
    g_autoptr(GBytes) content = repo_read_file(repo, &a, "./d/link", NULL);
    assert_string_equal(g_bytes_get_data(content, NULL), "a\n");
    GError *error = NULL;
    assert_null(repo_read_file(repo, &a, "d", &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "no file d");

    assert_true(repo_entry_id(repo, &a, "d/", &one) && repo_entry_id(repo, &b, "d", &other));
    assert_true(commit_id_equal(&one, &other));
    assert_false(repo_entry_id(repo, &a, "d/absent", &one));
    assert_true(repo_is_ignored(repo, "d/x.o"));
    assert_false(repo_is_ignored(repo, "d/x.c"));

    g_autofree char *layout = repo_layout_hash(repo, &a);
    g_autofree char *executable = repo_layout_hash(repo, &c);
    expect_text(repo_layout_hash(repo, &b), layout);
    assert_string_not_equal(executable, layout);
}

TEST(diffs_give_files_and_hunks_within_a_limit)
{
    sh("new r; (echo 'int f()'; seq 20) > f.c; seq 50 > old; save a;"
       "sed -i s/^10$/ten/ f.c; git mv old renamed; save b");
    g_autoptr(Repo) repo = opened("r");
    CommitId a = resolved(repo, "a"), b = resolved(repo, "b");
    g_auto(GStrv) paths = repo_changed_paths(repo, &a, &b, NULL);
    expect_text(g_strjoinv(" ", paths), "f.c file old renamed");

    g_autoptr(GArray) files = repo_diff(repo, &a, &b, 1000, NULL);
    assert_int_equal(files->len, 3);
    const DiffHunk *hunk = &g_array_index(g_array_index(files, DiffFile, 0).hunks, DiffHunk, 0);
    assert_int_equal(hunk->new_start, 8);
    assert_string_equal(hunk->function, "int f()");
    assert_string_equal(hunk->text, " 7\n 8\n 9\n-10\n+ten\n 11\n 12\n 13\n");
    assert_string_equal(g_array_index(files, DiffFile, 2).old_path, "old");

    g_autoptr(GArray) cut = repo_diff(repo, &a, &b, 10, NULL);
    assert_true(g_array_index(cut, DiffFile, 0).truncated);
    assert_false(g_array_index(cut, DiffFile, 1).truncated);

    g_autoptr(GArray) hunks = diff_texts("a\nb\nc\n", "a\nx\ny\nc\n");
    assert_int_equal(hunks->len, 1);
    assert_int_equal(g_array_index(hunks, DiffHunk, 0).old_start, 2);
    assert_int_equal(g_array_index(hunks, DiffHunk, 0).new_lines, 2);
}

TEST(diffs_agree_with_git_whatever_the_index)
{
    sh("new r; git config core.repositoryFormatVersion 1; git config extensions.objectFormat sha1;"
       "mkdir -p same d/e gone; for f in same/f d/e/f 'd/[x]' gone/f kind d.c tool; do"
       " echo \"$f\" > \"$f\"; done; save a; rm -r gone kind; mkdir kind; seq 3 > kind/f;"
       "seq 4 > gone; echo new > 'd/[x]'; chmod +x tool; save b d/e/f");
    const char *indexes[] = {"git -C r update-index --split-index",
                             "git -C r update-index --no-split-index;"
                             "git -C r sparse-checkout set --sparse-index same"};
    for (size_t i = 0; i < G_N_ELEMENTS(indexes); i++) {
        sh(indexes[i]);
        g_autoptr(Repo) repo = opened("r");
        CommitId a = resolved(repo, "a"), b = resolved(repo, "b");
        g_auto(GStrv) paths = repo_changed_paths(repo, &a, &b, NULL);
        g_autofree char *listing = g_strjoinv("\n", paths);
        expect_output("git -C r diff --name-only --no-renames a b", listing);
        GError *error = NULL;
        g_autoptr(GArray) files = repo_diff(repo, &a, &b, 1000, &error);
        expect_no_error(error);
        assert_int_equal(files->len, g_strv_length(paths));
    }
}

TEST(a_commit_that_libgit2_cannot_parse_is_named_and_can_be_replaced)
{
    sh("new r; save a; save b; git tag odd $(git cat-file commit b |"
       " sed 's/^author .*/author nobody 1 +0000/' | git hash-object -t commit -w --literally "
       "--stdin)");
    g_autoptr(Repo) repo = opened("r");
    CommitId id;
    GError *error = NULL;
    assert_false(repo_resolve(repo, "odd~", &id, &error));
    expect_error(&error, PB_ERROR_INVALID, "signature");

    sh("git -C r replace odd b");
    g_autoptr(Repo) mended = opened("r");
    assert_string_equal(resolved(mended, "odd~").hex, resolved(mended, "a").hex);
}

TEST(a_mirror_follows_its_url_when_fetched)
{
    sh(LINEAR "cd r; git branch -m trunk; git branch doomed b");
    g_autofree char *url = file_url("r");
    g_autoptr(Repo) repo = opened(url);
    assert_string_equal(repo_location(repo), url);
    assert_null(repo_work_tree(repo));
    expect_text(repo_default_branch(repo), "trunk");

    sh("cd r; save f; git branch -qD doomed");
    assert_true(repo_fetch(repo, NULL));
    g_autoptr(GArray) branches = repo_branches(repo, NULL);
    assert_int_equal(branches->len, 1);
    assert_string_equal(g_array_index(branches, Branch, 0).tip.hex, resolved(repo, "f").hex);
    expect_checkout(url, "HEAD", "cat file", "f");
}

TEST(hooks_and_forge_links_follow_the_settings)
{
    sh(LINEAR "cd r; git config core.hooksPath tools/hooks");
    const char *links[][2] = {
        {"git@example.org:a/b.git", "https://example.org/a/b"},
        {"ssh://git@example.org:22/a/b", "https://example.org/a/b"},
        {"https://me:secret@example.org:8443/a/b.git/", "https://example.org:8443/a/b"},
        {"file:///srv/b.git", "(none)"},
        {"/srv/b.git", "(none)"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(links); i++) {
        g_autofree char *script =
            g_strconcat("git -C r config remote.origin.url ", links[i][0], NULL);
        sh(script);
        g_autoptr(Repo) repo = opened("r");
        expect_text(repo_web_url(repo), links[i][1]);
    }
    g_autoptr(Repo) repo = opened("r");
    g_autofree char *hooks = g_build_filename(repo_work_tree(repo), "tools/hooks", NULL);
    expect_text(repo_hooks_folder(repo), hooks);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(every_way_in_gives_one_location),
        IN_SCRATCH(what_cannot_be_opened_says_why),
        IN_SCRATCH(another_users_repository_needs_the_trust_that_git_asks),
        IN_SCRATCH(revisions_resolve_as_in_git),
        IN_SCRATCH(history_holds_the_range_and_its_parents),
        IN_SCRATCH(a_shallow_clone_works_inside_what_it_has),
        IN_SCRATCH(replace_refs_and_grafts_count),
        IN_SCRATCH(files_and_layouts_are_read_from_commits),
        IN_SCRATCH(diffs_give_files_and_hunks_within_a_limit),
        IN_SCRATCH(diffs_agree_with_git_whatever_the_index),
        IN_SCRATCH(a_commit_that_libgit2_cannot_parse_is_named_and_can_be_replaced),
        IN_SCRATCH(a_mirror_follows_its_url_when_fetched),
        IN_SCRATCH(hooks_and_forge_links_follow_the_settings),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
