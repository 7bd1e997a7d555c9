/* The statistics server reads the PEs' counters without messages, so that looking disturbs nothing. */
#include "kernel/servers/statistics.h"

#include "ipc/message_counts.h"
#include "kernel/servers/servers.h"
#include "pe/cpu.h"

#include <string.h>

PARAM(place, "servers.statistics", PARAM_TEXT, "os:0", "Where the statistics server runs");
PARAM(interval, "statistics.interval", PARAM_DURATION, "5m", "The time between samples",
      .least = MICROSECOND);

enum {
    MOST_SAMPLES = 1024,
    LEAST_SAMPLES = 4,
    MOST_OS_CELLS = 1 << 16,
    MOST_CELLS = 1 << 19,
    LARGE = 1 << 13
};

struct sampler {
    struct series series;
    struct event tick;
    struct statistics *statistics;
    void (*read)(struct statistics *statistics, void *cells);
};

/* An OS PE's account goes on across a change of its stand-in. */
struct column {
    struct node *node;
    struct usage offset;
};

struct statistics {
    struct machine *machine;
    struct server *server;
    struct column *columns;
    struct sampler os, all;
};

static struct usage read_node(struct node *node)
{
    cpu_settle(node->pe);
    return (struct usage){node->pe->user_ns, node->pe->system_ns,
                          node->port.received +
                              transport_program_messages(node->port.endpoint.transport, node->pe->number)};
}

static struct usage combine(struct usage a, int sign, struct usage b)
{
    return (struct usage){a.user_ns + sign * b.user_ns, a.system_ns + sign * b.system_ns,
                          a.messages + sign * b.messages};
}

static void read_all(struct statistics *statistics, void *cells)
{
    for (node_id i = 0; i < statistics->machine->count; i++)
        ((struct usage *)cells)[i] = read_node(&statistics->machine->nodes[i]);
}

static void read_os(struct statistics *statistics, void *cells)
{
    for (int32_t i = 0; i < statistics->machine->layout.os; i++) {
        const struct column *column = &statistics->columns[i];
        struct os_usage *cell = (struct os_usage *)cells + i;
        cell->usage = combine(read_node(column->node), 1, column->offset);
        for (int kind = 0; kind < QUEUE_KINDS; kind++) {
            const struct queue *queue = &column->node->port.queues[kind];
            cell->depths[kind] = (int32_t)(queue->calls.length + queue->held_back.length);
        }
    }
}

static void *row(const struct series *series, int32_t sample)
{
    return (void *)series_cell(series, sample, 0);
}

static const struct series *read_now(struct sampler *sampler)
{
    sampler->series.now_ns = sampler->statistics->machine->clock->now;
    sampler->read(sampler->statistics, row(&sampler->series, sampler->series.count));
    return &sampler->series;
}

static void thin(struct series *series)
{
    series->count = (series->count + 1) / 2;
    series->interval_ns *= 2;
    for (int32_t i = 1; i < series->count; i++)
        memcpy(row(series, i), row(series, 2 * i), series->width * series->cell_bytes);
}

static void plan_next(struct sampler *sampler)
{
    const struct series *series = &sampler->series;
    if (series->interval_ns <= 2 * TIME_LIMIT / series->count)
        clock_schedule(sampler->statistics->machine->clock, &sampler->tick,
                       series->count * series->interval_ns);
}

static void tick(struct event *event)
{
    struct sampler *sampler = OWNER(event, struct sampler, tick);
    read_now(sampler);
    if (++sampler->series.count == sampler->series.most)
        thin(&sampler->series);
    sampler->statistics->server->requests += sampler == &sampler->statistics->os;
    plan_next(sampler);
}

/* The first sample is all zeros, and pages that no later one reaches are never touched. */
static void start(struct sampler *sampler, struct statistics *statistics, int32_t width, size_t cell_bytes,
                  int32_t most, void (*read)(struct statistics *statistics, void *cells))
{
    most = CLAMP(most, LEAST_SAMPLES, MOST_SAMPLES) / 2 * 2;
    *sampler =
        (struct sampler){{.interval_ns = params_integer(statistics->machine->params, "statistics.interval"),
                          .count = 1,
                          .most = most,
                          .width = width,
                          .cell_bytes = cell_bytes,
                          .cells = g_malloc0_n((size_t)most * width, cell_bytes)},
                         {.fire = tick, .background = true},
                         statistics,
                         read};
    plan_next(sampler);
}

const struct series *statistics_os(struct machine *machine)
{
    return read_now(&((struct statistics *)machine_part(machine, "statistics"))->os);
}

const struct series *statistics_all(struct machine *machine)
{
    return read_now(&((struct statistics *)machine_part(machine, "statistics"))->all);
}

static void expect(struct sampler *sampler, time_ns until)
{
    while (until / sampler->series.interval_ns >= sampler->series.most - 1)
        thin(&sampler->series);
    plan_next(sampler);
}

void statistics_expect(struct machine *machine, time_ns until)
{
    struct statistics *statistics = machine_part(machine, "statistics");
    expect(&statistics->os, MIN(until, TIME_LIMIT));
    expect(&statistics->all, MIN(until, TIME_LIMIT));
}

static bool create(struct machine *machine, void *state, GError **error)
{
    struct statistics *statistics = state;
    int32_t os = machine->layout.os, count = machine->count;
    statistics->machine = machine;
    statistics->server = server_start(machine, "statistics", statistics, error);
    if (!statistics->server)
        return false;
    statistics->columns = g_new0(struct column, os);
    for (int32_t i = 0; i < os; i++)
        statistics->columns[i].node = statistics_os_node(machine, i);
    start(&statistics->os, statistics, os, sizeof(struct os_usage), MAX(64, MOST_OS_CELLS / os), read_os);
    start(&statistics->all, statistics, count, sizeof(struct usage), count > LARGE ? 0 : MOST_CELLS / count,
          read_all);
    return true;
}

static void hear(struct machine *machine, void *state, const struct notice *notice)
{
    struct statistics *statistics = state;
    for (int32_t i = 0; notice->kind == NOTICE_MAPPED && i < machine->layout.os; i++) {
        struct column *column = &statistics->columns[i];
        struct usage so_far = combine(read_node(column->node), 1, column->offset);
        column->node = statistics_os_node(machine, i);
        column->offset = combine(so_far, -1, read_node(column->node));
    }
}

static void destroy(struct machine *machine, void *state)
{
    struct statistics *statistics = state;
    clock_cancel(machine->clock, &statistics->os.tick);
    clock_cancel(machine->clock, &statistics->all.tick);
    g_free(statistics->os.series.cells);
    g_free(statistics->all.series.cells);
    g_free(statistics->columns);
}

MACHINE_PART(statistics_part, "statistics", 0, sizeof(struct statistics), create, hear, destroy);
