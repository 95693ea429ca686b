/* Answers kept for as long as the database stays at one version. Any thread may use it. */
#pragma once

#include <glib.h>

typedef struct Cache Cache;

Cache *cache_new(void);
void cache_free(Cache *cache);

/* The caller's reference to the answer, or NULL. Asking for another version empties the cache. */
GBytes *cache_get(Cache *cache, gint64 version, const char *key);
/* Keeps an answer that was made after cache_get() had none, unless the version has moved on. */
void cache_put(Cache *cache, gint64 version, const char *key, GBytes *answer);
