/* The busiest OS PEs through time, from the statistics server's samples. */
#include "kernel/servers/servers.h"
#include "kernel/servers/statistics.h"
#include "shell/report/sections.h"

enum { MOST_PES = 8 };

static const struct os_usage *cell(const struct series *series, int32_t sample, int32_t column)
{
    return series_cell(series, sample, column);
}

static time_ns busy_ns(const struct series *series, int32_t sample, int32_t column)
{
    const struct usage *usage = &cell(series, sample, column)->usage;
    return usage->user_ns + usage->system_ns;
}

static int busiest_first(const void *a, const void *b, void *data)
{
    const struct series *series = data;
    int32_t x = *(const int32_t *)a, y = *(const int32_t *)b;
    time_ns difference = busy_ns(series, series->count, y) - busy_ns(series, series->count, x);
    return difference ? (difference > 0) - (difference < 0) : x - y;
}

static json_t *name_of(const struct machine *machine, const struct node *node)
{
    g_autoptr(GPtrArray) instances = servers_list(machine);
    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "0x%x", node->logical);
    for (unsigned i = 0; i < instances->len; i++) {
        const struct server *server = &((const struct instance *)instances->pdata[i])->server;
        if (server_node(server) == node)
            g_string_append_printf(name, " %s", server->name);
    }
    return json_string(name->str);
}

static json_t *describe(const struct machine *machine, const struct series *series, int32_t samples,
                        int32_t column)
{
    json_t *cpu = json_array(), *messages = json_array(), *queues = json_object();
    for (int kind = 0; kind < QUEUE_KINDS; kind++)
        json_object_set_new(queues, queue_names[kind], json_array());
    for (int32_t i = 1; i <= samples; i++) {
        const struct os_usage *now = cell(series, i, column), *before = cell(series, i - 1, column);
        double seconds = in_seconds(series_time(series, i) - series_time(series, i - 1));
        json_array_append_new(
            cpu, json_real(100 * in_seconds(busy_ns(series, i, column) - busy_ns(series, i - 1, column)) /
                           seconds));
        json_array_append_new(messages,
                              json_real((double)(now->usage.messages - before->usage.messages) / seconds));
        for (int kind = 0; kind < QUEUE_KINDS; kind++)
            json_array_append_new(json_object_get(queues, queue_names[kind]),
                                  json_integer(now->depths[kind]));
    }
    return json_pack("{s:o, s:o, s:o, s:o}", "name", name_of(machine, statistics_os_node(machine, column)),
                     "cpu", cpu, "messages", messages, "queues", queues);
}

int32_t report_samples(const struct series *series)
{
    time_ns last_ns = series->now_ns - series_time(series, series->count - 1);
    return series->count - (last_ns < series->interval_ns / 2);
}

json_t *report_system(struct machine *machine)
{
    const struct series *series = statistics_os(machine);
    int32_t samples = report_samples(series);
    g_autofree int32_t *columns = g_new0(int32_t, series->width);
    for (int32_t i = 0; i < series->width; i++)
        columns[i] = i;
    qsort_r(columns, series->width, sizeof *columns, busiest_first, (void *)series);
    if (samples < 2 || !busy_ns(series, series->count, columns[0]))
        return NULL;
    json_t *times = json_array(), *pes = json_array();
    for (int32_t i = 1; i <= samples; i++)
        json_array_append_new(times, json_real(in_seconds(series_time(series, i))));
    for (int32_t i = 0; i < MIN(series->width, MOST_PES) && busy_ns(series, series->count, columns[i]); i++)
        json_array_append_new(pes, describe(machine, series, samples, columns[i]));
    return json_pack("{s:o, s:o}", "times", times, "pes", pes);
}
