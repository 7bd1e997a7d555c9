/* Means and 95% confidence intervals, over the runs that differ only in the variable `seed`. */
#include "shell/output.h"
#include "shell/sweep/sweep.h"

#include <math.h>

/* The chance that Student's t lies within sqrt(freedom) * tan(angle) of zero. For whole degrees of freedom
 * that is a finite series in the angle's cosine. */
static double t_within(double angle, size_t freedom)
{
    bool odd = freedom % 2;
    double cosine = cos(angle), term = odd ? cosine : 1, sum = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        sum += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * sum) / G_PI_2 : sin(angle) * sum;
}

static double t_95(size_t freedom)
{
    double low = 0, high = G_PI_2;
    for (int halving = 0; halving < 60; halving++) {
        double middle = (low + high) / 2;
        *(t_within(middle, freedom) < 0.95 ? &low : &high) = middle;
    }
    return sqrt((double)freedom) * tan(low);
}

/* The seed also picks the routes of the OS's messages, which moves a day's figures by nanoseconds. */
static const double NOISE = 1e-9;

/* A figure that some run lacks gets no mean, which would be over other seeds than its neighbours'. Returns
 * whether the runs differ in it. */
static bool add_figure(json_t *line, json_t *runs, const char *key, double t)
{
    size_t count = json_array_size(runs), i;
    json_t *row;
    /* Sums are taken about the first value, so that equal values give exactly that and a width of 0. */
    double first = get_number(json_array_get(runs, 0), key), sum = 0, squares = 0;
    json_array_foreach (runs, i, row) {
        if (!json_is_number(json_object_get(row, key)))
            return i > 0;
        sum += get_number(row, key) - first;
    }
    double offset = sum / (double)count;
    json_array_foreach (runs, i, row)
        squares += pow(get_number(row, key) - first - offset, 2);
    g_autofree char *mean = g_strconcat(key, "_mean", NULL), *width = g_strconcat(key, "_ci95", NULL);
    json_object_set_new(line, mean, json_real(first + offset));
    json_object_set_new(
        line, width, count > 1 ? json_real(t * sqrt(squares / (double)(count * (count - 1)))) : json_null());
    return sqrt(squares) > NOISE * fabs(first);
}

/* `group` holds its rows by seed. */
static json_t *summarize(const struct sweep *sweep, json_t *group, bool *compared, bool *differed)
{
    json_t *line = json_object(), *any = json_object_iter_value(json_object_iter(group)), *value;
    json_auto_t *runs = json_array();
    const char *key;
    json_object_foreach (group, key, value) {
        if (row_succeeded(sweep, value))
            json_array_append(runs, value);
    }
    for (unsigned k = 0; k < sweep->names->len; k++) {
        if (!g_str_equal(sweep->names->pdata[k], "seed"))
            json_object_set(line, sweep->names->pdata[k], json_object_get(any, sweep->names->pdata[k]));
    }
    if (row_result(sweep, any, "offered"))
        row_set_result(sweep, line, "offered", json_incref(row_result(sweep, any, "offered")));
    size_t count = json_array_size(runs), failed = json_object_size(group) - count;
    row_set_result(sweep, line, "seeds", json_integer((json_int_t)count));
    row_set_result(sweep, line, "seeds_failed", json_integer((json_int_t)failed));
    double t = count > 1 ? t_95(count - 1) : 0;
    json_object_foreach (json_array_get(runs, 0), key, value) {
        if (value != row_result(sweep, json_array_get(runs, 0), "seed") && !g_str_equal(key, "run_status"))
            *differed |= add_figure(line, runs, key, t);
    }
    *compared |= count > 1;
    *differed |= count && failed;
    return line;
}

json_t *sweep_summarize(const struct sweep *sweep, json_t *rows, bool *seeds_change_nothing)
{
    json_auto_t *groups = json_object();
    json_t *lines = json_array(), *row, *group;
    size_t i;
    json_array_foreach (rows, i, row) {
        g_autofree char *name = row_group(sweep, row, "seed");
        if (!json_object_get(groups, name))
            json_object_set_new(groups, name, json_object());
        /* A seed that is given twice counts once. */
        json_object_set(json_object_get(groups, name), get_text(row, "seed"), row);
    }
    bool compared = false, differed = false;
    const char *name;
    json_object_foreach (groups, name, group)
        json_array_append_new(lines, summarize(sweep, group, &compared, &differed));
    *seeds_change_nothing = compared && !differed;
    return lines;
}
