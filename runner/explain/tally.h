/* How often each place in the code was seen. */
#pragma once

#include "runner/explain/image.h"

typedef struct {
    double total;
    GHashTable *functions; /* Function to its sum, a double */
    GHashTable *places;    /* Place to a double */
} Tally;

Tally *tally_new(void);
void tally_free(Tally *tally);
void tally_add(Tally *tally, Place place, double weight);
double tally_at(const Tally *tally, Place place);
/* Zero for NULL. */
double tally_in(const Tally *tally, const Function *function);

/* Adds to the double under `key` in `table`, which frees its values. Returns whether the key is
 * new, and so now the table's. */
gboolean sums_add(GHashTable *table, gconstpointer key, double weight);
