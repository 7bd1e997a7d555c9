/* Speedup and efficiency, where a variable changes the size of a program's run. Each run is measured against
 * the smallest one that agrees with it in every other variable. */
#include "shell/output.h"
#include "shell/sweep/sweep.h"

static bool is_timed(const struct sweep *sweep, const json_t *row)
{
    return row_succeeded(sweep, row) && json_integer_value(row_result(sweep, row, "size")) > 0 &&
           json_integer_value(row_result(sweep, row, "elapsed_ns")) > 0;
}

static double figure(const struct sweep *sweep, const json_t *row, const char *key)
{
    return json_number_value(row_result(sweep, row, key));
}

static double ranks_of(const struct sweep *sweep, const json_t *row)
{
    return figure(sweep, row, row_result(sweep, row, "ranks") ? "ranks" : "size");
}

/* Fills `smallest`, by row_group. True if any group has runs of two sizes. */
static bool find_smallest(const struct sweep *sweep, json_t *rows, const char *variable, json_t *smallest)
{
    bool varies = false;
    size_t i;
    json_t *row;
    json_array_foreach (rows, i, row) {
        if (!is_timed(sweep, row))
            continue;
        g_autofree char *group = row_group(sweep, row, variable);
        const json_t *least = json_object_get(smallest, group);
        varies |= least && ranks_of(sweep, row) != ranks_of(sweep, least);
        if (!least || ranks_of(sweep, row) < ranks_of(sweep, least))
            json_object_set(smallest, group, row);
    }
    return varies;
}

static void compare(const struct sweep *sweep, json_t *row, const json_t *base)
{
    double speedup = figure(sweep, base, "elapsed_ns") / figure(sweep, row, "elapsed_ns");
    double growth = ranks_of(sweep, row) / ranks_of(sweep, base);
    row_set_result(sweep, row, "speedup", json_real(speedup));
    row_set_result(sweep, row, "efficiency", json_real(speedup / growth));
}

const char *sweep_add_speedup(const struct sweep *sweep, json_t *rows)
{
    for (unsigned k = 0; k < sweep->names->len; k++) {
        const char *variable = sweep->names->pdata[k];
        json_auto_t *smallest = json_object();
        if (g_str_equal(variable, "seed") || !find_smallest(sweep, rows, variable, smallest))
            continue;
        size_t i;
        json_t *row;
        json_array_foreach (rows, i, row) {
            g_autofree char *group = row_group(sweep, row, variable);
            if (is_timed(sweep, row))
                compare(sweep, row, json_object_get(smallest, group));
        }
        return variable;
    }
    return NULL;
}
