/* Runs on this host, each a child process. */
#include "shell/output.h"
#include "shell/paths.h"
#include "shell/progress.h"
#include "shell/sweep/children.h"
#include "shell/sweep/sweep.h"

struct worker {
    struct child child;
    const char *folder;
    json_t *request; /* NULL while it has no run */
};

static bool start(struct worker *worker, uv_loop_t *loop, const char *folder, GError **error)
{
    worker->folder = folder;
    worker->request = read_json(folder, "request.json");
    if (!worker->request)
        return fail(error, "%s/request.json is missing or damaged", folder);
    g_autofree char *program = installed_path("bin/t3e");
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_strv_builder_add_many(words, program, "--json", "--threads", "1", NULL); /* the runs share the cores */
    const json_t *word;
    size_t i;
    json_array_foreach (json_object_get(worker->request, "arguments"), i, word)
        g_strv_builder_add(words, json_string_value(word));
    g_auto(GStrv) arguments = g_strv_builder_end(words);
    return child_start(&worker->child, loop, arguments, get_text(worker->request, "directory"), folder,
                       error);
}

static bool record(const struct worker *worker, GError **error)
{
    set_integer(worker->request, "status", worker->child.status);
    return write_json(worker->folder, "done.json", worker->request, error);
}

bool sweep_run_here(struct session *session, GPtrArray *folders, int jobs, GError **error)
{
    uv_loop_t loop;
    uv_loop_init(&loop);
    g_autofree struct worker *workers = g_new0(struct worker, jobs);
    unsigned started = 0, finished = 0;
    for (bool well = true; finished < started || (started < folders->len && well && !session->interrupted);) {
        for (struct worker *worker = workers; worker < workers + jobs; worker++) {
            bool going = well && !session->interrupted;
            if (worker->request && !worker->child.running) {
                well = well && (!(going || !worker->child.status) || record(worker, error));
                json_decref(g_steal_pointer(&worker->request));
                finished++;
            }
            if (!worker->request && going && well && started < folders->len) {
                well = start(worker, &loop, folders->pdata[started], error);
                started += worker->request != NULL;
            }
            if (!going)
                child_stop(&worker->child);
        }
        if (finished < started)
            children_wait(&loop);
        if (progress_is_due()) {
            g_autofree char *text = g_strdup_printf("%u of %u runs", finished, folders->len);
            progress_show(text, (double)finished / folders->len);
        }
    }
    uv_loop_close(&loop);
    return !*error;
}
