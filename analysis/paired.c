/* The sign test by betting, and the interval that inverting it gives.
 *
 * To show that the log ratio exceeds some bound, a gambler starts with 1 and stakes a share of it
 * on each pair landing above the bound. If that is no likelier than a coin toss, the game is fair,
 * and the chance of ever holding 1/p is at most p (Ville's inequality). */
#include "analysis/paired.h"

#include <glib.h>
#include <math.h>

/* The chance of a false PAIRED_CHANGED. Nine pairs that agree are enough to get below it. */
#define FALSE_ALARM 0.01

/* A pair this close to the best level seen (in log units) was measured on a quiet machine. On the
 * recorded noise, such pairs scatter about five times less than the others. */
#define QUIET_MARGIN 0.06
#define SLOW_PAIR_WEIGHT 0.1

/* Slow spells of about twice the time have been seen to halve an effect. Beyond this factor the
 * level says more about the benchmark than about the machine. */
#define MAX_DILUTION 2.5
#define SLOW_SPELL_DILUTION 1.3

/* Stands in for the ratio to a value of zero. */
#define ZERO_RATIO 1e6

/* The starting capital is split among these gamblers, since the best stake depends on the size of
 * the effect. The boldest gets half, so that a clear change is settled in the fewest pairs. */
static const struct {
    double capital, quiet_stake, slow_stake;
} GAMBLERS[] = {
    {0.50, 0.96, 0.96}, {0.09, 0.85, 0.45}, {0.08, 0.60, 0.60},
    {0.08, 0.60, 0.22}, {0.07, 0.35, 0.35}, {0.07, 0.35, 0.10},
    {0.05, 0.18, 0.18}, {0.04, 0.18, 0.03}, {0.02, 0.07, 0.07},
};

/* What one pair says about the log ratio on a quiet machine. */
typedef struct {
    double value;
    double least, most; /* allowing for dilution and for runs cut short */
    double weight;
    bool quiet; /* judged by the earlier pairs only, as a stake must be */
} Toss;

typedef struct {
    Toss *tosses;
    size_t count;
    size_t diluted;
} Game;

double pair_log_ratio(const Pair *pair)
{
    if (pair->a == pair->b)
        return 0;
    if (pair->a <= 0 || pair->b <= 0)
        return pair->a <= 0 ? log(ZERO_RATIO) : -log(ZERO_RATIO);
    return log(pair->b / pair->a);
}

/* How slow the machine was, up to a constant. It is the same in either order of the runs, so
 * stakes that depend on it keep the game fair. INFINITY where the pair does not tell. */
static double level_of(const Pair *pair, bool higher_is_better)
{
    if (pair->a_cut || pair->b_cut || pair->a <= 0 || pair->b <= 0)
        return INFINITY;
    return log(pair->a * pair->b) / (higher_is_better ? -2 : 2);
}

static Toss toss_of(const Pair *pair, double slowness)
{
    double value = pair_log_ratio(pair);
    double undiluted = value * fmin(exp(slowness), MAX_DILUTION);
    bool open_above = pair->b_cut || (pair->a <= 0 && pair->b > 0);
    bool open_below = pair->a_cut || (pair->b <= 0 && pair->a > 0);
    return (Toss){
        .value = value,
        .least = open_below ? -INFINITY : MIN(value, undiluted),
        .most = open_above ? INFINITY : MAX(value, undiluted),
        .weight = slowness <= QUIET_MARGIN ? 1 : SLOW_PAIR_WEIGHT,
    };
}

static int compare_tosses(const void *left, const void *right)
{
    double a = ((const Toss *)left)->value, b = ((const Toss *)right)->value;
    return (a > b) - (a < b);
}

/* Turns the pairs into tosses, sorted by value. The caller frees them. */
static Game game_of(const Pair *pairs, size_t count, const PairedOptions *options)
{
    Pair hint = {.a = options->quiet_value, .b = options->quiet_value};
    double best_so_far = level_of(&hint, options->higher_is_better);
    double best = best_so_far;
    g_autofree double *levels = g_new(double, count);
    for (size_t i = 0; i < count; i++) {
        levels[i] = level_of(&pairs[i], options->higher_is_better);
        best = MIN(best, levels[i]);
    }

    Game game = {.tosses = g_new(Toss, count + 1)};
    for (size_t i = 0; i < count; i++) {
        if (pairs[i].a_cut && pairs[i].b_cut)
            continue;
        best_so_far = MIN(best_so_far, levels[i]);
        double slowness = isinf(levels[i]) ? 0 : levels[i] - best;
        Toss toss = toss_of(&pairs[i], slowness);
        toss.quiet = isinf(levels[i]) || levels[i] - best_so_far <= QUIET_MARGIN;
        game.diluted += slowness > log(SLOW_SPELL_DILUTION);
        game.tosses[game.count++] = toss;
    }
    qsort(game.tosses, game.count, sizeof(Toss), compare_tosses);
    return game;
}

/* The edge of a toss that bets in `direction` (+1 up, -1 down) must clear, mirrored upwards. */
static double edge_of(const Toss *toss, int direction)
{
    return direction > 0 ? toss->least : -toss->most;
}

/* The gamblers' wealth after betting that the mirrored log ratio exceeds `bound`. A tie loses. */
static double wealth(const Game *game, int direction, double bound)
{
    double outcomes[2][2] = {{0}}; /* [quiet][won] */
    for (size_t i = 0; i < game->count; i++)
        outcomes[game->tosses[i].quiet][edge_of(&game->tosses[i], direction) > bound]++;

    double total = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(GAMBLERS); i++) {
        double quiet = GAMBLERS[i].quiet_stake, slow = GAMBLERS[i].slow_stake;
        total += GAMBLERS[i].capital *
                 exp(outcomes[1][1] * log(1 + quiet) + outcomes[1][0] * log(1 - quiet) +
                     outcomes[0][1] * log(1 + slow) + outcomes[0][0] * log(1 - slow));
    }
    return total;
}

/* The least mirrored log ratio that the bets in `direction` do not rule out. Wealth falls as the
 * bound rises, and only at the tosses' edges, so this narrows down on those. */
static double interval_end(const Game *game, int direction)
{
    const double needed = 2 / (1 - PAIRED_CONFIDENCE);
    double ruled_out = -INFINITY, possible = INFINITY;
    if (wealth(game, direction, ruled_out) < needed)
        return -INFINITY;

    /* A stride that is prime to the count visits the sorted tosses in a scattered order. */
    const size_t stride = 2654435761U;
    for (size_t i = 0; i < game->count; i++) {
        double edge = edge_of(&game->tosses[(i + 1) * stride % game->count], direction);
        if (edge <= ruled_out || edge >= possible)
            continue;
        if (wealth(game, direction, edge) >= needed)
            ruled_out = edge;
        else
            possible = edge;
    }
    return possible;
}

static PairedEstimate estimate_of(const Game *game)
{
    PairedEstimate estimate = {.ratio = 1, .high = INFINITY, .pairs = game->count};
    if (game->count == 0)
        return estimate;

    double half = 0;
    for (size_t i = 0; i < game->count; i++)
        half += game->tosses[i].weight / 2;
    const Toss *middle = game->tosses;
    double below = middle->weight;
    while (below < half - SLOW_PAIR_WEIGHT / 4)
        below += (++middle)->weight;
    bool between = below < half + SLOW_PAIR_WEIGHT / 4;

    estimate.ratio = exp(between ? (middle[0].value + middle[1].value) / 2 : middle->value);
    estimate.low = fmin(exp(interval_end(game, +1)), estimate.ratio);
    estimate.high = fmax(exp(-interval_end(game, -1)), estimate.ratio);
    estimate.censored = isinf(middle->least) || isinf(middle->most);
    estimate.slow_spell = game->diluted * 2 > game->count;
    return estimate;
}

static bool side_includes(const PairedOptions *options, double log_ratio)
{
    bool worse = (log_ratio > 0) != options->higher_is_better;
    return options->side == PAIRED_EITHER || worse == (options->side == PAIRED_WORSE);
}

bool paired_of_interest(const PairedOptions *options, double log_ratio)
{
    /* Lets a figure of exactly the threshold's size reach it despite rounding. */
    const double rounding = 1e-9;
    return fabs(log_ratio) > rounding && fabs(log_ratio) >= log1p(options->threshold) - rounding &&
           side_includes(options, log_ratio);
}

bool paired_rules_out(const PairedOptions *options, const PairedEstimate *estimate)
{
    return !paired_of_interest(options, log(estimate->low)) &&
           !paired_of_interest(options, log(estimate->high));
}

PairedResult paired_test(const Pair *pairs, size_t count, const PairedOptions *options)
{
    Game game = game_of(pairs, count, options);
    PairedResult result = {.estimate = estimate_of(&game)};

    double change = log(result.estimate.ratio);
    double sides = options->side == PAIRED_EITHER ? 2 : 1;
    double needed = sides * (double)MAX(options->tests, 1) / FALSE_ALARM;
    if (paired_of_interest(options, change) && wealth(&game, change > 0 ? 1 : -1, 0) >= needed)
        result.verdict = PAIRED_CHANGED;
    else if (paired_rules_out(options, &result.estimate))
        result.verdict = PAIRED_RULED_OUT;
    g_free(game.tosses);
    return result;
}
