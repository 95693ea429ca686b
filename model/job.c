/* A piece of work on one repository, and what it has recorded. */
#include "model/job.h"

#include "model/error.h"
#include "model/paths.h"

#include <fcntl.h>
#include <unistd.h>

const char *const job_state_names[] = {"open", "queued", "running",   "interrupted",
                                       "done", "failed", "cancelled", NULL};

Job *job_new(const char *repository, const char *kind, Config *config)
{
    Job *job = g_new0(Job, 1);
    job->repository = g_strdup(repository);
    job->kind = g_strdup(kind);
    job->config = config;
    job->options = json_object_new_object();
    job->snapshot = g_uuid_string_random();
    job->seed = g_random_int();
    return job;
}

void job_free(Job *job)
{
    if (!job)
        return;
    g_free(job->repository);
    g_free(job->kind);
    config_free(job->config);
    json_object_put(job->options);
    g_free(job->snapshot);
    json_object_put(job->progress);
    json_object_put(job->report);
    g_free(job->error);
    g_free(job);
}

/* A job's lock is its byte of one file. Unlike flock(2), these can be tested without taking them,
 * so that asking never gets in the way of the process that wants to run the job. */
static struct flock byte_of(gint64 id)
{
    return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = id, .l_len = 1};
}

int job_hold(gint64 id, GError **error)
{
    g_autofree char *path = paths_state("jobs.lock");
    int fd = open(path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        fail_errno(error, "open", path);
        return -1;
    }
    struct flock lock = byte_of(id);
    if (fcntl(fd, F_OFD_SETLK, &lock) == 0)
        return fd;
    close(fd);
    g_set_error(error, PB_ERROR, PB_ERROR_BUSY,
                "Job %" G_GINT64_FORMAT " is running in another process. Follow it with "
                "`perfbisect status`, or stop it there first.",
                id);
    return -1;
}

gboolean job_is_held(gint64 id)
{
    g_autofree char *path = paths_state("jobs.lock");
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    struct flock lock = byte_of(id);
    gboolean held = fcntl(fd, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
    close(fd);
    return held;
}

void sample_pair_free(SamplePair *pair)
{
    if (!pair)
        return;
    g_free(pair->benchmark);
    g_free(pair->purpose);
    sample_free(pair->samples[0]);
    sample_free(pair->samples[1]);
    g_free(pair);
}

json_object *sample_pair_to_json(const SamplePair *pair)
{
    json_object *json = json_object_new_object();
    json_set_int(json, "pair", pair->number);
    json_set_text(json, "benchmark", pair->benchmark);
    json_set_text(json, "purpose", pair->purpose);
    json_set_int(json, "offset", pair->offset);
    for (int side = 0; side < 2; side++) {
        const Sample *sample = pair->samples[side];
        if (!sample)
            continue;
        json_object *entry = sample_to_json(sample);
        json_set_text(entry, "commit", pair->commits[side].hex);
        json_object_array_add(json_set_array(json, "samples"), entry);
    }
    return json;
}
