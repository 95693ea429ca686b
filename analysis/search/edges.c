/* Groups the pairs by the nodes that they compare, and sums each group up for steering. */
#include "analysis/search/state.h"

#include <math.h>

/* Pairs are sorted into kinds by how slow the machine was, since that decides their scatter. Until
 * a kind has been seen, it is taken to scatter as on a shared virtual machine. */
enum {
    KINDS = 3
};
static const double KIND_SLOWNESS[KINDS - 1] = {0.04, 0.15};
static const double KIND_NOISE[KINDS] = {0.03, 0.06, 0.12};

/* Keeps exact figures from dividing by zero. It is far below any threshold. */
#define MIN_NOISE 1e-5

/* Beyond this slowness an effect may be diluted, by up to the slowdown itself. */
#define DILUTING_SLOWNESS 0.25
#define MAX_DILUTING_SLOWNESS 0.9

/* A run cut short before it took this many times its partner's time says too little to steer by. */
#define TELLING_CUT 4

/* An offset stands out from the others once it is this many standard errors off their middle. */
#define SCATTER_Z 3
/* From this many, and with two pairs at every offset, it needs no second one to bear it out. */
#define LONE_SCATTER_Z 8

static void edge_clear(gpointer data)
{
    Edge *edge = data;
    g_array_unref(edge->pairs);
    g_array_unref(edge->confirmations);
    g_array_unref(edge->slowness);
}

const Edge *edges_find(const Search *search, guint a, guint b)
{
    for (guint i = search->edges->len; i-- > 0;)
        if (search_edge(search, i)->a == a && search_edge(search, i)->b == b)
            return search_edge(search, i);
    return NULL;
}

bool edges_can_relink(const Search *search, guint a, guint b)
{
    return !search->input->nodes[a].fixed_placement && !search->input->nodes[b].fixed_placement;
}

static void add_station(Search *search, guint node)
{
    if (search->station_of[node] != NO_NODE)
        return;
    search->station_of[node] = search->stations->len;
    Station station = {.node = node, .best = INFINITY, .run_seconds = INFINITY};
    g_array_append_val(search->stations, station);
}

static Edge *find_or_add(Search *search, guint a, guint b)
{
    const Edge *found = edges_find(search, a, b);
    if (found)
        return (Edge *)found;

    add_station(search, a);
    add_station(search, b);
    Edge edge = {
        .a = a,
        .b = b,
        .pairs = g_array_new(FALSE, FALSE, sizeof(Pair)),
        .confirmations = g_array_new(FALSE, FALSE, sizeof(Pair)),
        .slowness = g_array_new(FALSE, FALSE, sizeof(Slowness)),
    };
    g_array_append_val(search->edges, edge);
    return search_edge(search, search->edges->len - 1);
}

/* A value as a logarithm that is lower for better; INFINITY if it says nothing of the machine. */
static double badness(const Search *search, double value, bool cut)
{
    if (cut || value <= 0)
        return INFINITY;
    return search->input->higher_is_better ? -log(value) : log(value);
}

static void note_run(Search *search, guint node, int offset, const SearchRun *run)
{
    Station *station = search_station(search, node);
    double value = badness(search, run->value, run->status == SEARCH_RUN_CUT);
    if (offset == 0)
        station->best = MIN(station->best, value);
    station->best_at[offset] =
        station->runs_at[offset]++ ? MIN(station->best_at[offset], value) : value;
    station->run_seconds = MIN(station->run_seconds, run->seconds);
}

static void add_pair(Search *search, Edge *edge, const SearchPair *measured)
{
    Pair pair = {
        .a = measured->a.value,
        .b = measured->b.value,
        .a_cut = measured->a.status == SEARCH_RUN_CUT,
        .b_cut = measured->b.status == SEARCH_RUN_CUT,
        .offset = measured->probe.offset,
    };
    if (pair.a_cut && pair.b_cut) {
        edge->both_cut++;
        return;
    }
    note_run(search, edge->a, pair.offset, &measured->a);
    note_run(search, edge->b, pair.offset, &measured->b);
    g_array_append_val(edge->pairs, pair);
    if (measured->probe.confirmation)
        g_array_append_val(edge->confirmations, pair);
}

static void group_pairs(Search *search)
{
    const SearchInput *input = search->input;
    Edge *edge = find_or_add(search, search->older, search->newer);
    for (guint i = 0; i < input->pair_count; i++) {
        const SearchPair *pair = &input->pairs[i];
        if (pair->probe.a != edge->a || pair->probe.b != edge->b)
            edge = find_or_add(search, pair->probe.a, pair->probe.b);
        search->spent_seconds += pair->a.seconds + pair->b.seconds;
        if (pair->a.status != SEARCH_RUN_FAILED && pair->b.status != SEARCH_RUN_FAILED)
            add_pair(search, edge, pair);
    }
}

/* Adds an edge between each built node and the previous one that is the same program. */
static void link_same_programs(Search *search)
{
    g_autoptr(GHashTable) latest = g_hash_table_new(g_int64_hash, g_int64_equal);
    const SearchNode *nodes = search->input->nodes;
    for (guint v = 0; v < search->input->node_count; v++) {
        if (nodes[v].state != SEARCH_NODE_BUILT || !nodes[v].identity)
            continue;
        const SearchNode *same = g_hash_table_lookup(latest, &nodes[v].identity);
        if (same)
            find_or_add(search, (guint)(same - nodes), v);
        g_hash_table_insert(latest, (gpointer)&nodes[v].identity, (gpointer)&nodes[v]);
    }
}

/* What a quiet machine gives at `offset`, at best. That another offset is faster says nothing of
 * the machine, but offset 0 has the longest record. */
static double best_at(const Station *station, int offset)
{
    return fmin(station->best, station->best_at[offset]);
}

/* One run does not tell a slow offset from a spike. */
static double usual_at(const Station *station, int offset)
{
    return offset > 0 && station->runs_at[offset] > 1 ? station->best_at[offset]
                                                      : best_at(station, offset);
}

static double beyond(double value, double best)
{
    return isinf(value) ? 0 : value - best;
}

static void rate_slowness(const Search *search, Edge *edge)
{
    const Station *at_a = search_station(search, edge->a), *at_b = search_station(search, edge->b);
    g_array_set_size(edge->slowness, edge->pairs->len);
    for (guint i = 0; i < edge->pairs->len; i++) {
        const Pair *pair = &g_array_index(edge->pairs, Pair, i);
        double a = badness(search, pair->a, pair->a_cut), b = badness(search, pair->b, pair->b_cut);
        double both =
            fmin(beyond(a, best_at(at_a, pair->offset)), beyond(b, best_at(at_b, pair->offset)));
        double own =
            fmax(beyond(a, usual_at(at_a, pair->offset)), beyond(b, usual_at(at_b, pair->offset)));
        g_array_index(edge->slowness, Slowness, i) = (Slowness){both, fmax(both, own)};
    }
}

static int kind_of(const Edge *edge, guint pair)
{
    int kind = 0;
    while (kind < KINDS - 1 &&
           g_array_index(edge->slowness, Slowness, pair).either > KIND_SLOWNESS[kind])
        kind++;
    return kind;
}

/* Estimates each kind's scatter from successive pairs that measure the same thing. Averaging the
 * square roots of their differences is robust, and falls quickly to zero for exact figures. */
static void estimate_noise(Search *search, double noise[KINDS])
{
    /* For normal noise, the squared mean root of a difference is 0.956 standard deviations. */
    const double to_deviation = 1 / 0.956;
    double roots[KINDS] = {0}, counts[KINDS] = {0}, pairs[KINDS] = {0};
    for (guint e = 0; e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        const Pair *previous[KINDS][PAIRED_OFFSETS] = {{0}};
        for (guint i = 0; i < edge->pairs->len; i++) {
            const Pair *pair = &g_array_index(edge->pairs, Pair, i);
            int kind = kind_of(edge, i);
            const Pair *last = previous[kind][pair->offset];
            if (last) {
                roots[kind] += sqrt(fabs(pair_log_ratio(pair) - pair_log_ratio(last)));
                counts[kind]++;
            }
            previous[kind][pair->offset] = pair;
            pairs[kind]++;
        }
    }

    double precision = 0, total = 0;
    for (int kind = 0; kind < KINDS; kind++) {
        double root = (roots[kind] + sqrt(KIND_NOISE[kind])) / (counts[kind] + 1);
        noise[kind] = fmax(root * root * to_deviation, kind ? noise[kind - 1] : MIN_NOISE);
        precision += pairs[kind] / (noise[kind] * noise[kind]);
        total += pairs[kind];
    }
    search->quiet_noise = noise[0];
    search->noise = total ? sqrt(total / precision) : noise[0];
}

/* One pair, ready for averaging. */
typedef struct {
    double change, precision, dilution;
    int offset;
} Reading;

typedef struct {
    double change, error, dilution;
} Summary;

static guint read_pairs(const Edge *edge, const double noise[KINDS], Reading *readings)
{
    guint count = 0;
    for (guint i = 0; i < edge->pairs->len; i++) {
        const Pair *pair = &g_array_index(edge->pairs, Pair, i);
        double change = pair_log_ratio(pair);
        if ((pair->a_cut || pair->b_cut) && fabs(change) < log(TELLING_CUT))
            continue;
        /* Undoes half of the possible dilution, and leaves the other half as doubt. */
        double slowness = g_array_index(edge->slowness, Slowness, i).both;
        double dilution =
            slowness > DILUTING_SLOWNESS ? MIN(slowness, MAX_DILUTING_SLOWNESS) / 2 : 0;
        double deviation = noise[kind_of(edge, i)] * (1 + dilution);
        readings[count++] = (Reading){
            .change = change * (1 + dilution),
            .precision = 1 / (deviation * deviation),
            .dilution = dilution,
            .offset = pair->offset,
        };
    }
    return count;
}

/* The centre of the readings at `offset` (or at all, for -1) under Student's t distribution. */
static Summary summarise(const Reading *readings, guint count, int offset)
{
    const double freedom = 3;
    const int passes = 4;
    Summary summary = {.error = INFINITY};
    for (int pass = 0; pass < passes; pass++) {
        double total = 0, sum = 0, dilution = 0;
        for (guint i = 0; i < count; i++) {
            if (offset >= 0 && readings[i].offset != offset)
                continue;
            double miss = pass ? readings[i].change - summary.change : 0;
            double weight =
                readings[i].precision * freedom / (freedom + miss * miss * readings[i].precision);
            total += weight;
            sum += weight * readings[i].change;
            dilution += weight * readings[i].dilution;
        }
        if (total == 0)
            break;
        summary = (Summary){sum / total, 1 / sqrt(total), dilution / total};
    }
    return summary;
}

/* An offset that was not measured may be off by as much as placement has been seen to do. */
static Summary average_offsets(const Search *search, const Edge *edge, double dilution)
{
    double sum = 0, variance = 0, count = 0;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        if (isinf(edge->error_at_offset[offset]))
            continue;
        sum += edge->at_offset[offset];
        variance += pow(edge->error_at_offset[offset], 2);
        count++;
    }
    if (count == 0 || (count < PAIRED_OFFSETS && search->scatter == 0))
        return (Summary){.error = INFINITY};
    double unseen = pow(search->scatter, 2) * (1 / count - 1.0 / PAIRED_OFFSETS);
    return (Summary){sum / count, sqrt(variance / (count * count) + unseen), dilution};
}

/* Moving code is faster at one offset and slower at another. One alone may be a stray pair. */
static double scatter_of(const Edge *edge)
{
    double sum = 0, least = INFINITY, most = -INFINITY;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        sum += edge->at_offset[offset];
        least = fmin(least, edge->at_offset[offset]);
        most = fmax(most, edge->at_offset[offset]);
    }
    double middle = (sum - least - most) / (PAIRED_OFFSETS - 2), excess = 0;
    bool repeated = edge->confirmations->len >= 2 * PAIRED_OFFSETS;
    int standing_out = 0;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        double miss = edge->at_offset[offset] - middle, error = edge->error_at_offset[offset];
        excess += miss * miss - error * error;
        standing_out += fabs(miss) > SCATTER_Z * error;
        standing_out += repeated && fabs(miss) > LONE_SCATTER_Z * error;
    }
    return standing_out > 1 && excess > 0 ? sqrt(excess / (PAIRED_OFFSETS - 1)) : 0;
}

/* The change at offset 0. It borrows from the other offsets as far as they agree with each other
 * (a random-effects estimate). */
static Summary at_offset_zero(const Edge *edge, Summary pooled)
{
    double excess = 0, offsets = 0;
    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        if (isinf(edge->error_at_offset[offset]))
            continue;
        excess += pow(edge->at_offset[offset] - pooled.change, 2) -
                  pow(edge->error_at_offset[offset], 2) + pooled.error * pooled.error;
        offsets++;
    }
    if (offsets < 2 || excess <= 0)
        return pooled;

    double between = excess / (offsets - 1), own = pow(edge->error_at_offset[0], 2);
    double trust = between / (between + own);
    return (Summary){
        .change = trust * edge->at_offset[0] + (1 - trust) * pooled.change,
        .error = sqrt((1 - trust) * (between + pooled.error * pooled.error)),
        .dilution = pooled.dilution,
    };
}

static void summarise_edge(const Search *search, Edge *edge, const double noise[KINDS])
{
    g_autofree Reading *readings = g_new(Reading, edge->pairs->len);
    guint count = read_pairs(edge, noise, readings);
    Summary summary = summarise(readings, count, -1);

    for (int offset = 0; offset < PAIRED_OFFSETS; offset++) {
        Summary at = summarise(readings, count, offset);
        edge->at_offset[offset] = isinf(at.error) ? summary.change : at.change;
        edge->error_at_offset[offset] = at.error;
    }

    edge->scatter = scatter_of(edge);

    const SearchNode *nodes = search->input->nodes;
    bool relinked = edges_can_relink(search, edge->a, edge->b);
    if (nodes[edge->a].identity && nodes[edge->a].identity == nodes[edge->b].identity)
        summary = (Summary){.error = MIN_NOISE};
    else if (search->averaged && relinked)
        summary = average_offsets(search, edge, summary.dilution);
    else if (relinked)
        summary = at_offset_zero(edge, summary);
    else
        summary = (Summary){edge->at_offset[0], edge->error_at_offset[0], summary.dilution};
    edge->change = summary.change;
    edge->error = summary.error;
    edge->dilution = summary.dilution * fabs(summary.change);
}

void edges_summarise(Search *search)
{
    for (guint e = 0; e < search->edges->len; e++)
        rate_slowness(search, search_edge(search, e));
    double noise[KINDS];
    estimate_noise(search, noise);
    for (guint e = 0; e < search->edges->len; e++)
        summarise_edge(search, search_edge(search, e), noise);
    search->scatter = search->sure_scatter = 0;
    for (guint e = 0; e < search->edges->len; e++) {
        double scatter = search_edge(search, e)->scatter;
        search->sure_scatter = fmax(search->sure_scatter, fmin(search->scatter, scatter));
        search->scatter = fmax(search->scatter, scatter);
    }
}

/* A node that ran only in slow spells is known to do better through its partners. */
static void share_best_values(Search *search)
{
    const double caution = 3; /* standard errors; too low a best would make every pair look slow */
    for (guint pass = 0; pass < 2 * search->edges->len; pass++) {
        guint count = search->edges->len;
        const Edge *edge = search_edge(search, pass < count ? count - 1 - pass : pass - count);
        Station *a = search_station(search, edge->a), *b = search_station(search, edge->b);
        double change = search->input->higher_is_better ? -edge->change : edge->change;
        double margin = caution * edge->error + edge->dilution;
        b->best = fmin(b->best, a->best + change + margin);
        a->best = fmin(a->best, b->best - change + margin);
    }
}

void edges_load(Search *search)
{
    search->edges = g_array_new(FALSE, FALSE, sizeof(Edge));
    g_array_set_clear_func(search->edges, edge_clear);
    search->stations = g_array_new(FALSE, FALSE, sizeof(Station));
    search->station_of = g_new(guint, search->input->node_count);
    for (guint v = 0; v < search->input->node_count; v++)
        search->station_of[v] = NO_NODE;

    group_pairs(search);
    link_same_programs(search);
    edges_summarise(search);
    share_best_values(search);
}
