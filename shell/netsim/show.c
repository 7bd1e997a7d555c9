/* netsim's result as text. */
#include "shell/netsim/netsim.h"

#include "pe/units.h"

enum { MOST_CHANNELS_SHOWN = 24, SOURCES_SHOWN = 5 };

static bool is_in_state(const json_t *point, const char *state)
{
    return g_str_equal(get_text(point, "state"), state);
}

static const char *plural(long long count)
{
    return count == 1 ? "" : "s";
}

static void show_heading(const json_t *result)
{
    g_autoptr(GString) text = g_string_new(NULL);
    long long nodes = get_integer(result, "nodes"), channels = get_integer(result, "vcs");
    g_string_printf(text, "%s: %s node%s, %s routing, %s traffic, %lld virtual channel%s",
                    get_text(result, *get_text(result, "machine") ? "machine" : "topology"),
                    count_text(nodes).text, plural(nodes), get_text(result, "routing"),
                    get_text(result, "traffic"), channels, plural(channels));
    if (!g_str_equal(get_text(result, "priority"), "none"))
        g_string_append_printf(text, ", %s priority", get_text(result, "priority"));
    output_wrapped(stdout, text->str, 0, 2);
    printf("Loads are in flits a node a cycle, and latencies in cycles");
    if (json_object_get(result, "cycle_ns"))
        printf(" of %.3g ns", get_number(result, "cycle_ns"));
    puts(".\n");
}

/* Past saturation a latency only tells how long the run was. */
static void show_latency(const json_t *point, const char *key, int decimals)
{
    if (is_in_state(point, "stable") && json_is_number(json_object_get(point, key)))
        printf(" %8.*f", decimals, get_number(point, key));
    else
        printf(" %8s", "-");
}

static void show_table(const json_t *points)
{
    bool coherence = json_object_get(json_array_get(points, 0), "misses");
    printf("%s offered accepted  latency     99th%s   hops    packets  state%s\n", STYLE("1"),
           coherence ? "     miss" : "", STYLE("0"));
    json_t *point;
    size_t i;
    json_array_foreach (points, i, point) {
        int decimals = get_number(point, "offered") < 0.001 ? 6 : 4;
        printf("%8.*f %8.*f", decimals, get_number(point, "offered"), decimals,
               get_number(point, "accepted"));
        show_latency(point, "latency_cycles", 2);
        show_latency(point, "p99_latency_cycles", 0);
        if (coherence)
            show_latency(point, "miss_latency_cycles", 2);
        if (get_integer(point, "packets"))
            printf(" %6.2f", get_number(point, "hops"));
        else
            printf(" %6s", "-");
        printf(" %10s  %s%s%s\n", count_text(get_integer(point, "packets")).text,
               is_in_state(point, "stable") ? "" : STYLE("31"), get_text(point, "state"), STYLE("0"));
    }
}

/* The stable point with the most load, or else the first. */
static const json_t *telling_point(const json_t *points)
{
    json_t *best = json_array_get(points, 0), *point;
    size_t i;
    json_array_foreach (points, i, point) {
        if (is_in_state(point, "stable") &&
            (!is_in_state(best, "stable") || get_number(point, "offered") > get_number(best, "offered")))
            best = point;
    }
    return best;
}

static void show_busiest(const json_t *point)
{
    json_t *link;
    size_t i;
    json_array_foreach (json_object_get(point, "busiest_links"), i, link) {
        if (!i)
            printf("\nBusiest links at load %.4g:\n", get_number(point, "offered"));
        printf("  %5.1f%%  %s\n", 100 * get_number(link, "utilization"), get_text(link, "name"));
    }
}

static int by_latency(const void *a, const void *b)
{
    double one = get_number(*(json_t *const *)a, "latency_cycles"),
           other = get_number(*(json_t *const *)b, "latency_cycles");
    return (one < other) - (one > other);
}

static void show_detail(const json_t *point)
{
    json_t *row;
    size_t i;
    printf("\nEach virtual channel's use of the average link, at load %.4g:\n", get_number(point, "offered"));
    json_array_foreach (json_object_get(point, "channels"), i, row) {
        if (get_integer(row, "flits"))
            printf("  %6.2f%%  %s\n", 100 * get_number(row, "utilization"), get_text(row, "name"));
    }
    g_autoptr(GPtrArray) sources = g_ptr_array_new();
    json_array_foreach (json_object_get(point, "sources"), i, row) {
        if (get_integer(row, "packets"))
            g_ptr_array_add(sources, row);
    }
    g_ptr_array_sort(sources, by_latency);
    puts("\nThe sources with the longest latency, and the one with the shortest:");
    for (i = 0; i < sources->len; i++) {
        if (i < SOURCES_SHOWN || i + 1 == sources->len)
            printf("  %9.2f  %s\n", get_number(sources->pdata[i], "latency_cycles"),
                   get_text(sources->pdata[i], "name"));
    }
}

static void show_deadlock(const json_t *point)
{
    json_t *cycle = json_object_get(point, "deadlock_cycle"), *channel;
    size_t i;
    printf("\nDeadlock at load %.4g. Each waits for the next, and the last for the first:\n",
           get_number(point, "offered"));
    json_array_foreach (cycle, i, channel) {
        if (i == MOST_CHANNELS_SHOWN) {
            printf("  and %zu more, which --json lists\n", json_array_size(cycle) - i);
            break;
        }
        printf("  %-9s %-27s %-23s %s\n", get_text(channel, "kind"), get_text(channel, "name"),
               get_text(channel, "channel"), get_text(channel, "class"));
    }
}

static long long total(const json_t *points, const char *key)
{
    long long sum = 0;
    for (size_t i = 0; i < json_array_size(points); i++)
        sum += get_integer(json_array_get(points, i), key);
    return sum;
}

static void show_verdicts(const struct call *call, const json_t *result, const json_t *points)
{
    if (json_object_get(result, "saturation_load")) {
        double load = get_number(result, "saturation_load");
        if (load < 1)
            printf("\nThe highest stable load is %.4g.", load);
        else
            printf("\nThe network takes all that its nodes can offer.");
        printf(" Peak throughput is %.4g.\n", get_number(result, "peak_accepted"));
    }
    if (total(points, "coherence_checks"))
        printf("\nOne writer or many readers: %s checks, %lld failed.\n",
               count_text(total(points, "coherence_checks")).text, total(points, "coherence_violations"));
    if (option_given(call, "drain") || option_given(call, "input"))
        printf("\n%s of %s packets were delivered.\n", count_text(total(points, "delivered")).text,
               count_text(total(points, "created")).text);
}

void netsim_show(const struct call *call, const json_t *result)
{
    const json_t *points = json_object_get(result, "points");
    show_heading(result);
    show_table(points);
    curve_show(points);
    show_verdicts(call, result, points);
    for (size_t i = 0; i < json_array_size(points); i++) {
        if (is_in_state(json_array_get(points, i), "deadlock")) {
            show_deadlock(json_array_get(points, i));
            return;
        }
    }
    show_busiest(telling_point(points));
    if (option_given(call, "detail"))
        show_detail(telling_point(points));
}
