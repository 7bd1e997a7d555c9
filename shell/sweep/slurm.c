/* Runs as a Slurm job array. Each task is this same program, and reports through the shared folder. */
#include "shell/output.h"
#include "shell/paths.h"
#include "shell/progress.h"
#include "shell/sweep/children.h"
#include "shell/sweep/sweep.h"

#include <errno.h>
#include <string.h>

enum { MOST_TASKS = 1000 }; /* tasks share any runs beyond this, or beyond the site's MaxArraySize */

static const char script[] = "#!/bin/sh\nexec \"$1\" sweep task \"$2\" \"$SLURM_ARRAY_TASK_ID\" \"$3\"\n";

bool sweep_run_share(struct session *session, const char *list, int64_t first, int64_t step, GError **error)
{
    json_t *all = json_load_file(list, 0, NULL);
    if (!all)
        return fail(error, "cannot read %s; is the sweep's folder shared with this node?", list);
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    for (size_t i = first; json_is_string(json_array_get(all, i)); i += step)
        g_ptr_array_add(folders, (char *)json_string_value(json_array_get(all, i)));
    bool well = sweep_run_here(session, folders, 1, error);
    json_decref(all);
    return well;
}

static bool write_job(const char *own, GPtrArray *folders, GError **error)
{
    if (g_mkdir_with_parents(own, 0777) < 0)
        return fail(error, "cannot make %s: %s", own, g_strerror(errno));
    json_t *list = json_array();
    for (unsigned i = 0; i < folders->len; i++)
        json_array_append_new(list, json_text(folders->pdata[i]));
    g_autofree char *path = g_build_filename(own, "task.sh", NULL);
    bool well = write_json(own, "list.json", list, error) && g_file_set_contents(path, script, -1, error);
    json_decref(list);
    return well;
}

static unsigned most_tasks(void)
{
    g_autofree char *settings = NULL;
    g_spawn_sync(NULL, (char *[]){"scontrol", "show", "config", NULL}, NULL,
                 G_SPAWN_SEARCH_PATH | G_SPAWN_STDERR_TO_DEV_NULL, NULL, NULL, &settings, NULL, NULL, NULL);
    const char *line = settings ? strstr(settings, "\nMaxArraySize") : NULL,
               *equals = line ? strchr(line, '=') : NULL;
    long allowed = equals ? strtol(equals + 1, NULL, 10) : MOST_TASKS;
    return (unsigned)CLAMP(allowed, 1, MOST_TASKS);
}

static bool submit(struct child *sbatch, uv_loop_t *loop, const char *own, unsigned runs, int jobs,
                   GError **error)
{
    unsigned most = most_tasks(), tasks = MIN(runs, most);
    g_autofree char *array = g_strdup_printf("--array=0-%u%%%d", tasks - 1, jobs ? jobs : (int)tasks);
    g_autofree char *program = installed_path("bin/t3e"), *step = g_strdup_printf("%u", tasks);
    char *arguments[] = {"sbatch",
                         "--wait",
                         "--parsable",
                         "--job-name=t3e-sweep",
                         "--output=task-%a.log",
                         array,
                         "task.sh",
                         program,
                         "list.json",
                         step,
                         NULL};
    if (child_start(sbatch, loop, arguments, own, own, error))
        return true;
    g_prefix_error(error, "--slurm needs Slurm's commands on this host, but ");
    return false;
}

static char *read_text(const char *own, const char *name)
{
    g_autofree char *path = g_build_filename(own, name, NULL);
    char *text = NULL;
    return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) : g_strdup("");
}

static unsigned count_done(GPtrArray *folders)
{
    unsigned done = 0;
    for (unsigned i = 0; i < folders->len; i++) {
        g_autofree char *path = g_build_filename(folders->pdata[i], "done.json", NULL);
        done += g_file_test(path, G_FILE_TEST_EXISTS);
    }
    return done;
}

/* sbatch asks the controller only now and then, so the folder tells of the end sooner. */
static void follow(const struct session *session, struct child *sbatch, uv_loop_t *loop, GPtrArray *folders)
{
    unsigned done = 0;
    for (unsigned turn = 0; sbatch->running && !session->interrupted && done < folders->len; turn++) {
        children_wait(loop);
        if (turn % (5 + folders->len / 20) == 0)
            done = count_done(folders);
        g_autofree char *text = g_strdup_printf("%u of %u runs on Slurm", done, folders->len);
        if (progress_is_due())
            progress_show(text, (double)done / folders->len);
    }
}

bool sweep_run_on_slurm(struct session *session, const char *folder, GPtrArray *folders, int jobs,
                        GError **error)
{
    g_autofree char *own = g_build_filename(folder, "slurm", NULL);
    if (!write_job(own, folders, error))
        return false;
    uv_loop_t loop;
    uv_loop_init(&loop);
    struct child child = {0};
    bool well = submit(&child, &loop, own, folders->len, jobs, error);
    follow(session, &child, &loop, folders);
    child_stop(&child);
    do
        children_wait(&loop);
    while (child.running);
    g_autofree char *job = read_text(own, "stdout"), *complaint = read_text(own, "stderr");
    job[strspn(job, "0123456789")] = '\0';
    if (well && !*job && !session->interrupted && !count_done(folders))
        well = fail(error, "Slurm refused the job array: %s", g_strdelimit(complaint, "\n", ' '));
    if (*job && session->interrupted)
        well = child_start(&child, &loop, (char *[]){"scancel", job, NULL}, own, own, error);
    uv_run(&loop, UV_RUN_DEFAULT);
    uv_loop_close(&loop);
    return well;
}
