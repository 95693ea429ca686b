/* Fits one level to each station by weighted least squares, so that every edge has its say on
 * how much of the gap between the ends is still unexplained. */
#include "analysis/search/state.h"

#include <math.h>

/* A faint pull towards zero keeps stations that no usable edge reaches solvable. */
#define FAINT_PRECISION 1e-3

/* A settled step explains all of its own edge, however vague its size is. */
#define EXPLAINED_VARIANCE 1e-10

/* The size of a settled step. The edge of a merge also spans the steps on its branch. */
static double size_of(const Search *search, const Settled *step)
{
    double size = step->edge->change;
    for (guint i = 0; i < search->settled->len; i++) {
        const Settled *other = &g_array_index(search->settled, Settled, i);
        if (other->node < step->node &&
            zones_span(search, search->zone_of[other->node], step->edge))
            size -= size_of(search, other);
    }
    return size;
}

double levels_residual(const Search *search, const Edge *edge, double *variance)
{
    double residual = edge->change;
    *variance = edge->error * edge->error;
    for (guint i = 0; i < search->settled->len; i++) {
        const Settled *step = &g_array_index(search->settled, Settled, i);
        if (step->edge == edge) {
            *variance = EXPLAINED_VARIANCE;
            return 0;
        }
        int span = zones_span(search, search->zone_of[step->node], edge);
        if (span == 0 || isinf(step->edge->error))
            continue;
        residual -= span * size_of(search, step);
        /* Dilution cannot fake a change, but it can spoil the difference of two. */
        *variance += pow(step->edge->error, 2) + pow(step->edge->dilution + edge->dilution, 2);
    }
    return residual;
}

/* Solves the symmetric system in place, leaving the solution in `right`. Returns the variance of
 * the last unknown. */
static double solve(double *matrix, double *right, gsize size)
{
    for (gsize pivot = 0; pivot < size; pivot++)
        for (gsize row = pivot + 1; row < size; row++) {
            double factor = matrix[row * size + pivot] / matrix[pivot * size + pivot];
            if (factor == 0)
                continue;
            for (gsize column = pivot; column < size; column++)
                matrix[row * size + column] -= factor * matrix[pivot * size + column];
            right[row] -= factor * right[pivot];
        }
    for (gsize row = size; row-- > 0;) {
        for (gsize column = row + 1; column < size; column++)
            right[row] -= matrix[row * size + column] * right[column];
        right[row] /= matrix[row * size + row];
    }
    return 1 / matrix[size * size - 1];
}

void levels_fit(Search *search)
{
    /* The older end is station 0 and has level 0. The others are the unknowns, in reverse order so
     * that the newer end, station 1, comes last. */
    gsize size = search->stations->len - 1;
    g_autofree double *matrix = g_new0(double, size *size);
    g_autofree double *right = g_new0(double, size);
    for (gsize i = 0; i < size; i++)
        matrix[i * size + i] = FAINT_PRECISION;

    for (guint e = 0; e < search->edges->len; e++) {
        const Edge *edge = search_edge(search, e);
        double variance;
        double residual = levels_residual(search, edge, &variance);
        gsize ends[2] = {size - search->station_of[edge->a], size - search->station_of[edge->b]};
        for (int i = 0; i < 2; i++) {
            if (ends[i] == size)
                continue;
            right[ends[i]] += (i ? residual : -residual) / variance;
            matrix[ends[i] * size + ends[i]] += 1 / variance;
            if (ends[!i] != size)
                matrix[ends[i] * size + ends[!i]] -= 1 / variance;
        }
    }

    search->gap_error = sqrt(solve(matrix, right, size));
    search->gap = right[size - 1];
    for (gsize i = 0; i < size; i++)
        g_array_index(search->stations, Station, size - i).level = right[i];
}
