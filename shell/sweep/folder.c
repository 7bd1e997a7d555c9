/* The files of a run. */
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/sweep/sweep.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

json_t *read_json(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    return json_load_file(path, 0, NULL);
}

bool write_json(const char *folder, const char *name, const json_t *value, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);
    struct outfile file;
    if (!outfile_open(&file, path, NULL, error))
        return false;
    json_dumpf(value, file.stream, JSON_INDENT(2));
    return outfile_commit(&file, error);
}

static bool same(const json_t *a, const json_t *b, const char *key)
{
    return json_equal(json_object_get(a, key), json_object_get(b, key));
}

int run_status(const struct run *run)
{
    json_t *done = read_json(run->folder, "done.json");
    bool current = done && same(done, run->request, "arguments") && same(done, run->request, "inputs");
    int status = current ? (int)get_integer(done, "status") : -1;
    json_decref(done);
    return status;
}

bool run_prepare(const struct run *run, GError **error)
{
    g_autofree char *done = g_build_filename(run->folder, "done.json", NULL);
    if (g_mkdir_with_parents(run->folder, 0777) < 0)
        return fail(error, "cannot make %s: %s", run->folder, g_strerror(errno));
    unlink(done);
    return write_json(run->folder, "request.json", run->request, error);
}

json_t *run_last_result(const struct run *run)
{
    g_autofree char *path = g_build_filename(run->folder, "stdout", NULL);
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, false, NULL);
    size_t bytes = file ? g_mapped_file_get_length(file) : 0;
    if (!bytes)
        return NULL;
    const char *text = g_mapped_file_get_contents(file), *line = memrchr(text, '\n', bytes - 1);
    line = line ? line + 1 : text;
    return json_loadb(line, text + bytes - line, 0, NULL);
}
