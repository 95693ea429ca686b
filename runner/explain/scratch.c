/* Makes scratch folders. */
#include "runner/explain/scratch.h"

#include "model/error.h"
#include "model/paths.h"

char *scratch_make(GError **error)
{
    g_autofree char *parent = paths_cache("scratch");
    g_autofree char *folder = g_build_filename(parent, "XXXXXX", NULL);
    gboolean made = paths_make_folder(parent, error) &&
                    (g_mkdtemp(folder) || fail_errno(error, "create", folder));
    return made ? g_steal_pointer(&folder) : NULL;
}
