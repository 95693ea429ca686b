/* The "slurm" section of daemon.yml. */
#include "model/slurm.h"

#define DEFAULT_NODES 4
#define MAX_NODES 256

static const Field slurm_fields[] = {
    {"partition", FIELD_TEXT, offsetof(Slurm, partition), NULL},
    {"constraint", FIELD_TEXT, offsetof(Slurm, constraint), NULL},
    {"nodes", FIELD_COUNT, offsetof(Slurm, nodes), NULL},
    {"build-cpus", FIELD_COUNT, offsetof(Slurm, build_cpus), NULL},
    {"time", FIELD_DURATION, offsetof(Slurm, time), NULL},
    {"options", FIELD_LIST, offsetof(Slurm, options), NULL},
    {0},
};

Slurm *slurm_read(Document *document, yaml_node_t *section, GError **error)
{
    Slurm *slurm = g_new0(Slurm, 1);
    slurm->nodes = DEFAULT_NODES;
    if (!fields_read(slurm_fields, document, section, slurm, error) ||
        ((slurm->nodes < 1 || slurm->nodes > MAX_NODES) &&
         !document_fail(document, section, error, "\"nodes\" is from 1 to %d.", MAX_NODES)))
        g_clear_pointer(&slurm, slurm_free);
    return slurm;
}

void slurm_free(Slurm *slurm)
{
    if (slurm)
        fields_clear(slurm_fields, slurm);
    g_free(slurm);
}
