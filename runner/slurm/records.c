/* What is sent to a node and what comes back. */
#include "runner/slurm/records.h"

json_object *record_build_request(const BuildRequest *request, const char *key)
{
    json_object *json = json_object_new_object();
    json_set_text(json, "key", key);
    json_set_text(json, "commit", request->commit.hex);
    json_set_int(json, "offset", request->offset);
    json_set_flag(json, "debug", request->debug);
    json_set_flag(json, "retry", request->retry);
    json_set_texts(json, "env", request->env);
    return json;
}

json_object *record_task(const Task *task)
{
    json_object *json = json_object_new_object();
    for (int side = 0; side < 2 && task->pair.builds[side]; side++) {
        g_autofree char *key = g_path_get_basename(task->pair.builds[side]->folder);
        json_add_text(json_set_array(json, "builds"), key);
    }
    json_set_int(json, "first", task->pair.first);
    json_set_number(json, "cut_after", task->pair.options.cut_after);
    json_set_texts(json, "events", task->pair.options.events);
    json_set_texts(json, "tool", task->pair.options.tool);
    json_set_text(json, "scratch", task->pair.options.scratch);
    json_set_flag(json, "pin", task->pin);
    json_set_texts(json, "used", task->used);
    json_set_flag(json, "watch", task->watch);
    json_set_text(json, "command", task->command);
    return json;
}

gboolean record_finish_task(Task *task, json_object *result, GError **error)
{
    task->files = json_texts(result, "files");
    task->parallel = json_flag(result, "parallel");
    task->text = g_strdup(json_text(result, "text"));
    json_object *samples = json_get(result, "samples");
    for (size_t turn = 0; turn < json_length(samples); turn++)
        if (!task->pair.sink(task->pair.first ^ (int)turn, sample_from_json(json_at(samples, turn)),
                             task->pair.data, error))
            return FALSE;
    return TRUE;
}
