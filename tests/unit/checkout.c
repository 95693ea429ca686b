/* Checkouts of every kind of repository, snapshots of working trees, and patches. */
#include "repo/diff.h"
#include "repo/unfold.h"
#include "tests/unit/repositories.h"

#define LINEAR "new r; mkdir d; echo deep > d/x; for n in a b c; do save $n; done; cd ..;"
/* r holds lib, which holds inner. Each of one, two moves all three. */
#define NESTED                                                                                     \
    "(new inner; save i1); (new lib; git_ submodule -q add ../inner; save l1);"                    \
    "(new r; git_ submodule -q add ../lib 'my lib'; save one);"                                    \
    "(cd inner; save i2); (cd lib; git -C inner pull -q; save l2);"                                \
    "(cd r; git -C 'my lib' pull -q; git commit -qam two; git tag two;"                            \
    " git_ submodule -q update --init --recursive);"
#define SHOW_NESTED "cat 'my lib/file' 'my lib/inner/file'; git status --short"
#define FINGERPRINT "find r -type f -exec cksum {} + | sort"

static CommitId snapshot(const char *location)
{
    g_autoptr(Repo) repo = opened(location);
    GError *error = NULL;
    CommitId id;
    repo_snapshot_work_tree(repo, &id, &error);
    expect_no_error(error);
    return id;
}

static void expect_unavailable(const char *location, const char *revision, const char *words)
{
    g_autoptr(Repo) repo = opened(location);
    CommitId id = resolved(repo, revision);
    GError *error = NULL;
    paths_remove("out");
    assert_false(repo_check_out(repo, &id, "out", &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, words);
}

TEST(a_checkout_is_the_commit_whatever_the_users_settings)
{
    sh("new r; echo '*.bat eol=crlf' > .gitattributes; echo x > ./-a.bat; ln -s file link;"
       "echo 'echo ran' > tool; chmod +x tool; save a; git tag -am release v1; save b; save c;"
       "git config --global core.autocrlf true; cd ..;" FINGERPRINT " > before");
    expect_checkout("r", "b",
                    "git diff-index --quiet HEAD; find . -name .git -prune -o -type f -printf "
                    "'%T@\\n' | uniq | wc -l",
                    "1");
    expect_checkout("r", "b", "./tool; cat link ./-a.bat; git describe --dirty | cut -c1-6",
                    "ran\nb\nx\r\nv1-1-g");
    expect_output("git -C out status --short;" FINGERPRINT " | diff before -", "");
}

TEST(bare_linked_sparse_and_shared_repositories_work)
{
    sh(LINEAR
       "git clone -q --bare r bare; git -C r worktree add -q ../linked b;"
       "git clone -q --shared r shared; echo \"$HOME\" >> shared/.git/objects/info/alternates;"
       "git clone -q --sparse r sparse;"
       "git -C sparse sparse-checkout set --sparse-index none; test ! -e sparse/d");
    const char *kinds[] = {"bare", "linked", "shared", "sparse"};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        expect_checkout(kinds[i], "a", "cat file d/x; git describe --tags", "a\ndeep\na");
    expect_checkout("linked", "HEAD", "cat file", "b");

    g_autoptr(Repo) shared = opened("shared");
    g_auto(GStrv) folders = repo_object_folders(shared);
    g_autofree char *lender = realpath("r/.git/objects", NULL);
    assert_true(g_strv_contains((const char *const *)folders, lender));
    assert_false(g_strv_contains((const char *const *)folders, g_getenv("HOME")));
}

TEST(partial_clones_fetch_what_they_lack)
{
    sh(LINEAR "git -C r config uploadpack.allowFilter true;"
              "git clone -q --filter=blob:none \"file://$PWD/r\" blobless;"
              "git clone -q --filter=blob:none \"file://$PWD/r\" diffed;"
              "git clone -q --filter=tree:0 \"file://$PWD/r\" treeless");
    expect_checkout("blobless", "a", "cat file", "a");
    expect_checkout("treeless", "a", "cat file d/x", "a\ndeep");

    g_autoptr(Repo) repo = opened("diffed");
    CommitId a = resolved(repo, "a"), b = resolved(repo, "b"), c = resolved(repo, "c");
    g_autoptr(GArray) files = repo_diff(repo, &b, &c, 100, NULL);
    assert_non_null(files);
    g_autoptr(GBytes) content = repo_read_file(repo, &a, "file", NULL);
    assert_string_equal(g_bytes_get_data(content, NULL), "a\n");

    sh("mv r gone");
    g_autoptr(Repo) cut_off = opened("blobless");
    GError *error = NULL;
    assert_false(repo_check_out(cut_off, &b, "other", &error));
    expect_error(&error, PB_ERROR_FAILED, "partial clone");
}

TEST(submodules_are_at_each_revisions_own_commit)
{
    sh(NESTED "git clone -q --bare r bare");
    expect_checkout("r", "one", SHOW_NESTED, "l1\ni1");
    expect_checkout("r", "two", SHOW_NESTED, "l2\ni2");

    /* Like git, we do not let a commit name a local folder. */
    expect_unavailable("bare", "one", "transport 'file' not allowed");
    sh("git config --global protocol.file.allow always");
    expect_checkout("bare", "one", SHOW_NESTED, "l1\ni1");

    sh("cd r; git rm -q 'my lib'; save three");
    expect_checkout("r", "two", SHOW_NESTED, "l2\ni2");
    sh("cd r; git checkout -q two; git update-index --cacheinfo 160000 $(git rev-parse one) 'my "
       "lib';"
       "git commit -qm lost");
    expect_unavailable("r", "HEAD", "submodule my lib");
}

TEST(a_move_of_a_submodule_unfolds_into_its_steps)
{
    sh(NESTED "(cd inner; save i3; save i4); (cd lib; git -C inner pull -q; git commit -qam bump);"
              "cd r; git -C 'my lib' pull -q; git commit -qam three; git tag three;"
              "git_ submodule -q update --recursive; save four; cd ..;" FINGERPRINT " > before");
    g_autoptr(Repo) repo = opened("r");
    CommitId one = resolved(repo, "one"), two = resolved(repo, "two");
    CommitId three = resolved(repo, "three"), four = resolved(repo, "four");
    GError *error = NULL;
    assert_null(repo_unfold(repo, &three, &four, &error));
    expect_no_error(error);
    assert_null(repo_unfold(repo, &two, &one, &error));
    expect_error(&error, PB_ERROR_INVALID, "not an ancestor");

    g_autoptr(Unfolding) outer = repo_unfold(repo, &one, &three, NULL);
    assert_string_equal(outer->path, "my lib");
    assert_int_equal(outer->steps, 2);

    g_autoptr(Unfolding) nested = repo_unfold(repo, &two, &three, NULL);
    assert_string_equal(nested->path, "my lib/inner");
    g_autofree char *middle = g_strconcat(nested->newer.hex, "~1", NULL);
    CommitId stand_in = resolved(repo, middle);
    assert_string_equal(unfolding_original(nested, &stand_in)->hex,
                        resolved(nested->repo, "i3").hex);
    expect_checkout("r", middle, SHOW_NESTED, "l2\ni3");
    expect_output(FINGERPRINT " | diff before -", "");
}

TEST(lfs_files_hold_their_content)
{
    sh("git lfs install --skip-repo; new r; git lfs track '*.bin'; save a data.bin; save b "
       "data.bin;"
       "git cat-file -p a:data.bin | grep -q ^oid; cd ..;"
       "GIT_LFS_SKIP_SMUDGE=1 git clone -q \"file://$PWD/r\" pointers;"
       "git -C pointers config lfs.fetchexclude '*'; git lfs uninstall --skip-repo");
    g_autofree char *url = file_url("r");
    const char *kinds[] = {"r", "pointers", url};
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
        expect_checkout(kinds[i], "a", "cat data.bin; git describe --tags --dirty", "a\na");
    sh("rm -r r/.git/lfs/objects");
    expect_unavailable("pointers", "b", "data.bin");
}

TEST(addresses_that_a_commit_gives_can_be_distrusted)
{
    sh("git config --global protocol.file.allow always; git lfs install --skip-repo;"
       "git config --global init.defaultBranch main;"
       "(new lib; git lfs track '*.bin'; git config -f .lfsconfig lfs.url \"file://$PWD\";"
       " save a data.bin); (new r; git submodule -q add ../lib; save b); git clone -q --bare r "
       "bare");
    g_autoptr(Repo) repo = opened("bare");
    repo_distrust_commits(repo);
    CommitId b = resolved(repo, "b");
    GError *error = NULL;
    assert_false(repo_check_out(repo, &b, "first", &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "from .gitmodules is not fetched");

    sh("git -C bare config submodule.lib.url \"$PWD/lib\"");
    assert_false(repo_check_out(repo, &b, "second", &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "from .lfsconfig is not fetched");

    sh("git -C state/cache/submodules/*/*/ config lfs.url \"file://$PWD/lib\"");
    repo_check_out(repo, &b, "third", &error);
    expect_no_error(error);
    expect_output("cat third/lib/data.bin", "a");
}

TEST(the_users_own_filters_run)
{
    sh("new r; git config filter.loud.clean 'tr A-Z a-z'; git config filter.loud.smudge 'tr a-z "
       "A-Z';"
       "echo 'file filter=loud' > .gitattributes; save a");
    expect_checkout("r", "a", "cat file", "A");

    sh("cd r; git config --unset filter.loud.smudge; git config filter.loud.process false");
    g_autoptr(Repo) repo = opened("r");
    CommitId a = resolved(repo, "a");
    GError *error = NULL;
    assert_false(repo_check_out(repo, &a, "failed", &error));
    expect_error(&error, PB_ERROR_NOT_FOUND, "content of file");
}

TEST(files_get_their_working_tree_encoding)
{
    sh("new r; echo 'wide working-tree-encoding=UTF-16LE' > .gitattributes;"
       "printf 'a\\0b\\0' > wide; save a");
    expect_checkout("r", "a", "cmp wide ../r/wide; git status --short", "");
}

TEST(a_snapshot_holds_the_working_tree_and_leaves_it_alone)
{
    sh(LINEAR "git -C r update-index --split-index");
    g_autoptr(Repo) repo = opened("r");
    assert_string_equal(snapshot("r").hex, resolved(repo, "c").hex);

    sh("cd r; echo edited > file; echo new > new; echo '*.o' > .gitignore; touch x.o; rm d/x;"
       "cd ..;" FINGERPRINT " > before");
    CommitId id = snapshot("r");
    assert_string_equal(snapshot("r").hex, id.hex);
    g_autoptr(CommitInfo) info = repo_commit(repo, &id, NULL);
    assert_string_equal(info->parents[0].hex, resolved(repo, "c").hex);
    expect_checkout("r", id.hex, "ls; cat file; git status --short", "file\nnew\nedited");
    expect_output(FINGERPRINT " | diff before -", "");
}

TEST(a_snapshot_keeps_what_a_sparse_checkout_hides)
{
    sh(LINEAR "cd r; git sparse-checkout set --sparse-index none; echo edited > file");
    expect_checkout("r", snapshot("r").hex, "cat file d/x", "edited\ndeep");
}

TEST(a_snapshot_holds_edits_inside_submodules)
{
    sh(NESTED "echo edited > 'r/my lib/inner/file'");
    expect_checkout("r", snapshot("r").hex, SHOW_NESTED, "l2\nedited");
}

static gboolean apply(const char *text, GError **error)
{
    g_autoptr(GBytes) patch = g_bytes_new(text, strlen(text));
    return repo_apply_patch("r", patch, error);
}

TEST(a_patch_applies_once_wherever_its_lines_are)
{
    sh("new r; seq 9 > file");
    const char *patch = "--- a/file\n+++ b/file\n@@ -20,4 +20,5 @@\n 4\n 5\n+fix\n 6\n 7\n";
    assert_true(apply(patch, NULL));
    assert_true(apply(patch, NULL));
    expect_output("echo $(cat r/file)", "1 2 3 4 5 fix 6 7 8 9");

    sh("seq 9 | sed s/4/four/ > r/file");
    assert_true(apply(patch, NULL));
    expect_output("echo $(cat r/file)", "1 2 3 four 5 fix 6 7 8 9");

    sh("seq 3 > r/file");
    GError *error = NULL;
    assert_false(apply(patch, &error));
    expect_error(&error, PB_ERROR_INVALID, "does not apply");
}

TEST(a_patch_may_be_saved_on_windows)
{
    sh("new r; seq 3 > file");
    assert_true(apply(
        "\xef\xbb\xbf--- a/file\r\n+++ b/file\r\n@@ -1,3 +1,3 @@\r\n 1\r\n-2\r\n+two\r\n 3\r\n",
        NULL));
    expect_output("cat r/file", "1\ntwo\n3");
}

static gpointer check_out_somewhere(gpointer repo)
{
    g_autofree char *folder = g_mkdtemp(g_strdup("out-XXXXXX"));
    CommitId id;
    return GINT_TO_POINTER(repo_resolve(repo, "two", &id, NULL) &&
                           repo_check_out(repo, &id, folder, NULL));
}

TEST(threads_share_one_repository)
{
    sh(NESTED "git clone -q --bare r bare; git config --global protocol.file.allow always");
    g_autoptr(Repo) repo = opened("bare");
    GThread *threads[6];
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        threads[i] = g_thread_new(NULL, check_out_somewhere, repo);
    for (size_t i = 0; i < G_N_ELEMENTS(threads); i++)
        assert_non_null(g_thread_join(threads[i]));
    expect_output("cat out-*/*/inner/file | grep -c i2", "6");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(a_checkout_is_the_commit_whatever_the_users_settings),
        IN_SCRATCH(bare_linked_sparse_and_shared_repositories_work),
        IN_SCRATCH(partial_clones_fetch_what_they_lack),
        IN_SCRATCH(submodules_are_at_each_revisions_own_commit),
        IN_SCRATCH(a_move_of_a_submodule_unfolds_into_its_steps),
        IN_SCRATCH(lfs_files_hold_their_content),
        IN_SCRATCH(addresses_that_a_commit_gives_can_be_distrusted),
        IN_SCRATCH(the_users_own_filters_run),
        IN_SCRATCH(files_get_their_working_tree_encoding),
        IN_SCRATCH(a_snapshot_holds_the_working_tree_and_leaves_it_alone),
        IN_SCRATCH(a_snapshot_keeps_what_a_sparse_checkout_hides),
        IN_SCRATCH(a_snapshot_holds_edits_inside_submodules),
        IN_SCRATCH(a_patch_applies_once_wherever_its_lines_are),
        IN_SCRATCH(a_patch_may_be_saved_on_windows),
        IN_SCRATCH(threads_share_one_repository),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
