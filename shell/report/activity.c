/* Each PE's CPU and messages against time, as in the Met Office's study of its T3E. */
#include "kernel/servers/statistics.h"
#include "shell/report/sections.h"

enum { MOST_ROWS = 112, MOST_COLUMNS = 320 };

struct picture {
    const struct machine *machine;
    const struct series *series;
    int32_t columns, edges[MOST_COLUMNS + 1]; /* the samples that bound the columns */
};

/* A whole number takes less of the page. */
static json_t *rounded(double value)
{
    return value >= 100 || value < 0.005 ? json_integer(llround(value)) : json_real(round(value * 100) / 100);
}

/* A row holds the means of the PEs from `first` up to `end`. */
static void add_row(const struct picture *picture, logical_pe first, logical_pe end, json_t *view)
{
    json_t *cpu = json_array(), *messages = json_array();
    for (int32_t column = 0; column < picture->columns; column++) {
        int32_t from = picture->edges[column], to = picture->edges[column + 1];
        double busy_s = 0, received = 0;
        for (logical_pe pe = first; pe < end; pe++) {
            node_id node = picture->machine->map[pe]->pe->number;
            const struct usage *before = series_cell(picture->series, from, node),
                               *after = series_cell(picture->series, to, node);
            busy_s += in_seconds(after->user_ns + after->system_ns - before->user_ns - before->system_ns);
            received += (double)(after->messages - before->messages);
        }
        double pe_s =
            (end - first) * in_seconds(series_time(picture->series, to) - series_time(picture->series, from));
        json_array_append_new(cpu, rounded(100 * busy_s / pe_s));
        json_array_append_new(messages, rounded(received / pe_s));
    }
    json_array_append_new(json_object_get(view, "cpu"), cpu);
    json_array_append_new(json_object_get(view, "messages"), messages);
}

static json_t *view_from(const struct picture *picture, logical_pe first)
{
    int32_t count = picture->machine->count, each = (count - first + MOST_ROWS - 1) / MOST_ROWS;
    json_t *view = json_pack("{s:i, s:i, s:[], s:[]}", "first", first, "each", each, "cpu", "messages");
    for (logical_pe pe = first; pe < count; pe += each)
        add_row(picture, pe, MIN(count, pe + each), view);
    return view;
}

json_t *report_activity(struct machine *machine)
{
    struct picture picture = {machine, statistics_all(machine)};
    int32_t samples = report_samples(picture.series);
    if (samples < 2)
        return NULL;
    json_t *times = json_pack("[i]", 0), *views = json_array();
    for (int32_t stride = (samples + MOST_COLUMNS - 1) / MOST_COLUMNS, edge = 0; edge < samples;) {
        edge = picture.edges[++picture.columns] = MIN(samples, edge + stride);
        json_array_append_new(times, json_real(in_seconds(series_time(picture.series, edge))));
    }
    if (machine->count > MOST_ROWS)
        json_array_append_new(views, view_from(&picture, machine->count - MOST_ROWS));
    json_array_append_new(views, view_from(&picture, 0));
    return json_pack("{s:o, s:o}", "times", times, "views", views);
}
