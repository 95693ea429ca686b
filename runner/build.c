/* One revision, checked out and built. */
#include "runner/build.h"

#include "model/text.h"

#include <unistd.h>

char *build_log_end(const Build *build, size_t bytes)
{
    g_autofree char *log = NULL;
    gsize length = 0;
    g_file_get_contents(build->log, &log, &length, NULL);
    return g_strchomp(text_end(log ? log : "", length, bytes));
}

void build_free(Build *build)
{
    if (!build)
        return;
    if (build->lock >= 0)
        close(build->lock);
    g_free(build->failure);
    g_free(build->folder);
    g_free(build->root);
    g_free(build->log);
    g_free(build);
}
