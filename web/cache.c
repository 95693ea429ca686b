/* Answers kept for as long as the database stays at one version. */
#include "web/cache.h"

#include <string.h>

/* Room for a hundred pages of a series. A full cache starts again. */
#define MAX_BYTES (12 << 20)
/* What the table and the allocator take for each entry, roughly. */
#define ENTRY_BYTES 128

struct Cache {
    GMutex lock;
    GHashTable *answers;
    gint64 version;
    size_t bytes;
};

Cache *cache_new(void)
{
    Cache *cache = g_new0(Cache, 1);
    g_mutex_init(&cache->lock);
    cache->answers =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_bytes_unref);
    return cache;
}

void cache_free(Cache *cache)
{
    g_mutex_clear(&cache->lock);
    g_hash_table_unref(cache->answers);
    g_free(cache);
}

static void empty(Cache *cache)
{
    g_hash_table_remove_all(cache->answers);
    cache->bytes = 0;
}

GBytes *cache_get(Cache *cache, gint64 version, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    if (version != cache->version)
        empty(cache);
    cache->version = version;
    GBytes *answer = g_hash_table_lookup(cache->answers, key);
    return answer ? g_bytes_ref(answer) : NULL;
}

void cache_put(Cache *cache, gint64 version, const char *key, GBytes *answer)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    size_t bytes = g_bytes_get_size(answer) + strlen(key) + ENTRY_BYTES;
    if (version != cache->version || bytes > MAX_BYTES)
        return;
    if (cache->bytes + bytes > MAX_BYTES)
        empty(cache);
    cache->bytes += bytes;
    g_hash_table_replace(cache->answers, g_strdup(key), g_bytes_ref(answer));
}
