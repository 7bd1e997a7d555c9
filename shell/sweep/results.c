/* results.csv: a row a run, or a netsim point. */
#include "shell/csv.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/sweep/sweep.h"

/* A key that is also a variable's name gets "result_" in front. */
static void add_scalars(const struct sweep *sweep, json_t *row, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        bool taken = g_ptr_array_find_with_equal_func(sweep->names, key, g_str_equal, NULL);
        g_autofree char *name = g_strconcat(taken ? "result_" : "", key, NULL);
        if (!json_is_array(value) && !json_is_object(value))
            json_object_set(row, name, value);
    }
}

static void add_rows(const struct sweep *sweep, const struct run *run, json_t *rows)
{
    int status = run_status(run);
    json_t *result = status < 0 ? NULL : run_last_result(run), *points = json_object_get(result, "points");
    g_autofree char *name = g_path_get_basename(run->folder);
    json_t *own = json_pack("{s:o, s:o}", "run_folder", json_sprintf("runs/%s", name), "run_status",
                            status < 0 ? json_null() : json_integer(status));
    for (size_t i = 0; i < MAX(1, json_array_size(points)); i++) {
        json_t *row = json_object();
        for (unsigned k = 0; k < sweep->names->len; k++)
            json_object_set_new(row, sweep->names->pdata[k], json_text(run->values[k]));
        add_scalars(sweep, row, result);
        add_scalars(sweep, row, json_array_get(points, i));
        add_scalars(sweep, row, own);
        json_array_append_new(rows, row);
    }
    json_decref(own);
    json_decref(result);
}

/* With no row, the header. */
static void write_row(FILE *stream, json_t *columns, const json_t *row)
{
    const char *key, *separator = "";
    json_t *value;
    json_object_foreach (columns, key, value) {
        fputs(separator, stream);
        separator = ",";
        value = json_object_get(row, key);
        if (!row || json_is_string(value))
            csv_write_text(stream, row ? json_string_value(value) : key);
        else if (value && !json_is_null(value))
            json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    }
    fputc('\n', stream);
}

bool sweep_write_results(const struct sweep *sweep, GError **error)
{
    g_autofree char *path = g_build_filename(sweep->folder, "results.csv", NULL);
    struct outfile file;
    if (!outfile_open(&file, path, NULL, error))
        return false;
    json_t *rows = json_array(), *columns = json_object(), *row;
    size_t i;
    for (i = 0; i < sweep->runs->len; i++)
        add_rows(sweep, &g_array_index(sweep->runs, struct run, i), rows);
    json_array_foreach (rows, i, row)
        json_object_update_missing(columns, row);
    write_row(file.stream, columns, NULL);
    json_array_foreach (rows, i, row)
        write_row(file.stream, columns, row);
    json_decref(rows);
    json_decref(columns);
    return outfile_commit(&file, error);
}
