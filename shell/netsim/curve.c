/* The latency-load curve, in characters. */
#include "shell/netsim/netsim.h"

enum { ROWS = 11, COLUMNS = 61, TICK_COLUMNS = 15, TICK_ROWS = 5 };

struct spot {
    double load, latency;
};

struct plot {
    char cells[ROWS][COLUMNS + 1];
    struct spot most;
};

static int compare_loads(const void *a, const void *b)
{
    const struct spot *x = a, *y = b;
    return (x->load > y->load) - (x->load < y->load);
}

/* Up to a number whose quarters are easy to read. */
static double round_up(double value)
{
    static const double steps[] = {1, 1.2, 1.6, 2, 2.4, 3.2, 4, 6, 8, 10};
    double unit = pow(10, floor(log10(value)));
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(steps) && steps[i] * unit < value * (1 - 1e-9))
        i++;
    return steps[i] * unit;
}

static void mark(struct plot *plot, double load, double latency, char symbol)
{
    plot->cells[lround(latency / plot->most.latency * (ROWS - 1))]
               [lround(load / plot->most.load * (COLUMNS - 1))] = symbol;
}

static void draw(struct plot *plot, const struct spot *spots, size_t count)
{
    for (int row = 0; row < ROWS; row++)
        memset(plot->cells[row], ' ', COLUMNS);
    for (const struct spot *spot = spots; spot + 1 < spots + count; spot++) {
        for (int i = 0; i < COLUMNS; i++)
            mark(plot, spot->load + (spot[1].load - spot->load) * i / COLUMNS,
                 spot->latency + (spot[1].latency - spot->latency) * i / COLUMNS, '.');
    }
    for (size_t i = 0; i < count; i++)
        mark(plot, spots[i].load, spots[i].latency, '*');
}

static void print(struct plot *plot)
{
    puts("\n latency");
    for (int row = ROWS; row--;) {
        if (row % TICK_ROWS)
            printf("%8s |%s\n", "", g_strchomp(plot->cells[row]));
        else
            printf("%8g |%s\n", plot->most.latency * row / (ROWS - 1), g_strchomp(plot->cells[row]));
    }
    printf("%8s  ", "");
    for (int column = 0; column < COLUMNS; column++)
        putchar(column % TICK_COLUMNS ? '-' : '+');
    printf("\n%8s  ", "load");
    for (int column = 0; column < COLUMNS; column += TICK_COLUMNS)
        printf("%-*g", column + 1 < COLUMNS ? TICK_COLUMNS : 0, plot->most.load * column / (COLUMNS - 1));
    putchar('\n');
}

void curve_show(const json_t *points)
{
    g_autofree struct spot *spots = g_new(struct spot, json_array_size(points));
    struct plot plot = {0};
    json_t *point;
    size_t i, count = 0;
    json_array_foreach (points, i, point) {
        struct spot spot = {get_number(point, "offered"), get_number(point, "latency_cycles")};
        if (!g_str_equal(get_text(point, "state"), "stable") || spot.latency <= 0)
            continue;
        spots[count++] = spot;
        plot.most = (struct spot){MAX(plot.most.load, round_up(spot.load)),
                                  MAX(plot.most.latency, round_up(spot.latency))};
    }
    if (count < 3)
        return;
    qsort(spots, count, sizeof *spots, compare_loads);
    draw(&plot, spots, count);
    print(&plot);
}
