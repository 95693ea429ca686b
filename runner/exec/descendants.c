/* The processes below this one. */
#include "runner/exec/descendants.h"

#include <dirent.h>
#include <limits.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static FILE *open_task_file(pid_t pid, const char *task, const char *name)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "/proc/%d/task/%s/%s", pid, task, name);
    return fopen(path, "re");
}

static bool is_running(pid_t pid, const char *task)
{
    FILE *file = open_task_file(pid, task, "stat");
    if (!file)
        return false;
    char line[128] = "";
    const char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    return name_end && strncmp(name_end, ") R", 3) == 0;
}

/* Sends `signal` (0 for none) to all below `pid`. Returns the running threads of `pid` and them. */
static int visit(pid_t pid, int signal)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task", pid);
    DIR *tasks = opendir(path);
    if (!tasks)
        return 0;
    int running = 0;
    for (struct dirent *task; (task = readdir(tasks));) {
        FILE *children =
            *task->d_name == '.' ? NULL : open_task_file(pid, task->d_name, "children");
        if (!children)
            continue;
        running += is_running(pid, task->d_name);
        for (char child[16]; fscanf(children, "%15s", child) == 1;) {
            kill(atoi(child), signal);
            running += visit(atoi(child), signal);
        }
        fclose(children);
    }
    closedir(tasks);
    return running;
}

int descendants_running(void)
{
    return visit(getpid(), 0) - 1;
}

void descendants_end(void)
{
    /* Each death may hand us orphans that the last pass did not see. */
    for (pid_t reaped; (reaped = waitpid(-1, NULL, WNOHANG)) >= 0;)
        if (reaped == 0) {
            visit(getpid(), SIGKILL);
            usleep(200);
        }
}
