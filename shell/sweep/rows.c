/* The results as rows: one for each run, or for each of a netsim run's points. */
#include "shell/output.h"
#include "shell/sweep/sweep.h"

static char *column_of(const struct sweep *sweep, const char *key)
{
    bool taken = g_ptr_array_find_with_equal_func(sweep->names, key, g_str_equal, NULL);
    return g_strconcat(taken ? "result_" : "", key, NULL);
}

json_t *row_result(const struct sweep *sweep, const json_t *row, const char *key)
{
    g_autofree char *column = column_of(sweep, key);
    return json_object_get(row, column);
}

void row_set_result(const struct sweep *sweep, json_t *row, const char *key, json_t *value)
{
    g_autofree char *column = column_of(sweep, key);
    json_object_set_new(row, column, value);
}

bool row_succeeded(const struct sweep *sweep, const json_t *row)
{
    const json_t *status = row_result(sweep, row, "run_status");
    return json_is_integer(status) && !json_integer_value(status);
}

char *row_group(const struct sweep *sweep, const json_t *row, const char *variable)
{
    GString *name = g_string_new(NULL);
    for (unsigned k = 0; k < sweep->names->len; k++) {
        const char *value = get_text(row, sweep->names->pdata[k]);
        if (!g_str_equal(sweep->names->pdata[k], variable))
            g_string_append_printf(name, "%zu:%s", strlen(value), value);
    }
    g_string_append_printf(name, " %a", json_number_value(row_result(sweep, row, "offered")));
    return g_string_free(name, false);
}

static void add_scalars(const struct sweep *sweep, json_t *row, const char *prefix, json_t *object)
{
    const char *key;
    json_t *value;
    json_object_foreach (object, key, value) {
        g_autofree char *name = g_strconcat(prefix, key, NULL);
        if (!json_is_array(value) && !json_is_object(value))
            row_set_result(sweep, row, name, json_incref(value));
    }
}

static void add_rows(const struct sweep *sweep, const struct run *run, json_t *rows)
{
    int status = run_status(run);
    json_auto_t *result = status < 0 ? NULL : run_last_result(run);
    json_t *points = json_object_get(result, "points");
    g_autofree char *name = g_path_get_basename(run->folder);
    for (size_t i = 0; i < MAX(1, json_array_size(points)); i++) {
        json_t *row = json_object();
        for (unsigned k = 0; k < sweep->names->len; k++)
            json_object_set_new(row, sweep->names->pdata[k], json_text(run->values[k]));
        add_scalars(sweep, row, "", result);
        add_scalars(sweep, row, "", json_array_get(points, i));
        row_set_result(sweep, row, "run_folder", json_sprintf("runs/%s", name));
        row_set_result(sweep, row, "run_status", status < 0 ? json_null() : json_integer(status));
        add_scalars(sweep, row, "profile_", json_object_get(result, "profile"));
        json_array_append_new(rows, row);
    }
}

json_t *sweep_rows(const struct sweep *sweep)
{
    json_t *rows = json_array();
    for (unsigned i = 0; i < sweep->runs->len; i++)
        add_rows(sweep, &g_array_index(sweep->runs, struct run, i), rows);
    return rows;
}
