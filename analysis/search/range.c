/* The shape of the history: its ends, its candidates, and what hides behind what. */
#include "analysis/search/state.h"

/* Sets `inside` for the ancestors of every node that has it set. */
static void mark_ancestors(const SearchInput *input, bool *inside)
{
    for (guint v = input->node_count; v-- > 0;)
        for (guint i = 0; inside[v] && i < input->nodes[v].parent_count; i++)
            inside[input->nodes[v].parents[i]] = true;
}

static bool same_program_as_a_parent(const SearchInput *input, const SearchNode *node)
{
    for (guint i = 0; node->identity && i < node->parent_count; i++)
        if (input->nodes[node->parents[i]].identity == node->identity)
            return true;
    return false;
}

void range_load(Search *search)
{
    const SearchInput *input = search->input;
    guint count = input->node_count;

    search->newer = count - 1;
    for (guint v = count - 1; v > 0; v--)
        if (input->nodes[v].mark == SEARCH_MARK_LIKE_NEWER && node_can_run(&input->nodes[v]))
            search->newer = v;
    g_autofree bool *inside = g_new0(bool, count);
    inside[search->newer] = true;
    mark_ancestors(input, inside);

    g_autofree bool *cleared = g_new0(bool, count);
    cleared[0] = true;
    for (guint v = 0; v < count; v++) {
        if (input->nodes[v].mark != SEARCH_MARK_LIKE_OLDER)
            continue;
        cleared[v] = true;
        if (inside[v] && v < search->newer && node_can_run(&input->nodes[v]))
            search->older = v;
    }
    mark_ancestors(input, cleared);

    search->prior = g_new0(double, count);
    for (guint v = 0; v < count; v++)
        if (inside[v] && !cleared[v] && !same_program_as_a_parent(input, &input->nodes[v]))
            search->prior[v] = input->nodes[v].weight;
}

static gint compare_nodes(gconstpointer left, gconstpointer right)
{
    guint a = *(const guint *)left, b = *(const guint *)right;
    return (a > b) - (a < b);
}

Suspect suspect_of(const Search *search, guint node)
{
    const SearchNode *nodes = search->input->nodes;
    Suspect suspect = {
        .commits = g_array_new(FALSE, FALSE, sizeof(guint)),
        .bases = g_array_new(FALSE, FALSE, sizeof(guint)),
    };
    g_autofree bool *seen = g_new0(bool, node + 1);

    g_array_append_val(suspect.commits, node);
    for (guint next = 0; next < suspect.commits->len; next++) {
        const SearchNode *commit = &nodes[g_array_index(suspect.commits, guint, next)];
        for (guint i = 0; i < commit->parent_count; i++) {
            guint parent = commit->parents[i];
            if (!seen[parent])
                g_array_append_val(node_can_run(&nodes[parent]) ? suspect.bases : suspect.commits,
                                   parent);
            seen[parent] = true;
        }
    }
    if (suspect.bases->len == 0) {
        guint base = search->older < node ? search->older : 0;
        g_array_append_val(suspect.bases, base);
    }
    g_array_sort(suspect.commits, compare_nodes);
    return suspect;
}

void suspect_clear(Suspect *suspect)
{
    g_clear_pointer(&suspect->commits, g_array_unref);
    g_clear_pointer(&suspect->bases, g_array_unref);
}
