/* The weights that commits get from the hot lines of a range's ends. */
#include "daemon/bisect_weights.h"
#include "runner/explain/hot.h"
#include "tests/unit/repositories.h"

#define OLD_LINE "total += old_way(i);"
#define NEW_LINE "check_everything(i);"
/* c2 changes the old hot line, c4 writes the new one far from it, and c5 edits a cold line of
 * their file. The others touch another file. */
#define HISTORY                                                                                    \
    "new r; (echo '" OLD_LINE "'; seq 40) > hot.c; save c0; save c1;"                              \
    "sed -i s/old_way/other_way/ hot.c; save c2; save c3; echo '" NEW_LINE "' >> hot.c; save c4;"  \
    "sed -i 's/^20$/cold/' hot.c; save c5; save c6"

enum {
    COUNT = 7
};

/* Either line may be NULL, for an end without a profile. */
static void weigh(const char *older_line, const char *newer_line, SearchNode nodes[COUNT])
{
    static const guint parents[COUNT] = {0, 0, 1, 2, 3, 4, 5};
    g_autoptr(Repo) repo = opened("r");
    CommitId ids[COUNT];
    for (guint v = 0; v < COUNT; v++) {
        g_autofree char *name = g_strdup_printf("c%u", v);
        ids[v] = resolved(repo, name);
        nodes[v] = (SearchNode){.parents = &parents[v], .parent_count = v > 0, .weight = 1};
    }
    g_autoptr(GArray) older = g_array_new(FALSE, FALSE, sizeof(HotLine));
    g_autoptr(GArray) newer = g_array_new(FALSE, FALSE, sizeof(HotLine));
    g_array_append_vals(older, &(HotLine){"hot.c", (char *)older_line, 0.9}, 1);
    g_array_append_vals(newer, &(HotLine){"hot.c", (char *)newer_line, 0.9}, 1);
    bisect_weigh(repo, &(Graph){.count = COUNT, .ids = ids, .nodes = nodes},
                 (GArray *[]){older_line ? older : NULL, newer_line ? newer : NULL}, 60, nodes);
}

TEST(commits_that_change_or_write_a_hot_line_weigh_most)
{
    sh(HISTORY);
    SearchNode nodes[COUNT];
    weigh(OLD_LINE, NEW_LINE, nodes);
    assert_true(nodes[2].weight > 4 * nodes[5].weight);
    assert_true(nodes[4].weight > 4 * nodes[5].weight);
    assert_true(nodes[5].weight > nodes[3].weight);
    assert_true(nodes[3].weight > 0);
}

TEST(an_end_without_a_profile_has_no_say)
{
    sh(HISTORY);
    SearchNode nodes[COUNT];
    weigh(NULL, NEW_LINE, nodes);
    assert_true(nodes[4].weight > 4 * nodes[2].weight);
    weigh(NULL, NULL, nodes);
    for (guint v = 0; v < COUNT; v++)
        assert_true(nodes[v].weight == 1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        IN_SCRATCH(commits_that_change_or_write_a_hot_line_weigh_most),
        IN_SCRATCH(an_end_without_a_profile_has_no_say),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
