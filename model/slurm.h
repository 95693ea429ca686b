/* The "slurm" section of daemon.yml. */
#pragma once

#include "model/fields.h"

/* What is not set is NULL or 0, and left to the cluster. */
typedef struct {
    char *partition;
    char *constraint;
    int nodes;      /* how many builds, or pairs, run at once */
    int build_cpus; /* for each build */
    double time;    /* the limit of each Slurm job, in seconds */
    GStrv options;  /* further options for srun and salloc */
} Slurm;

Slurm *slurm_read(Document *document, yaml_node_t *section, GError **error);
void slurm_free(Slurm *slurm);
