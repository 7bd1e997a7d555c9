#include "kernel/sched/box.h"

/* A position of the machine. A box may hold only cells of one run; 0 is none. */
struct cell {
    logical_pe pe;
    int32_t run;
};

struct search {
    const struct machine *machine;
    const int32_t *extent, *sides;
    struct cell *cells;
};

static struct cell *cell_at(const struct search *search, int32_t x, int32_t y, int32_t z)
{
    return &search->cells[((size_t)z * search->extent[1] + y) * search->extent[0] + x];
}

static void locate(const struct search *search, logical_pe pe, int32_t at[3])
{
    topology_position(search->machine->network->topology, search->machine->map[pe]->pe->number, at);
}

/* The box's Nth cell, with X fastest. */
static const struct cell *nth_cell(const struct search *search, const int32_t corner[3], int32_t nth)
{
    const int32_t *sides = search->sides;
    return cell_at(search, corner[0] + nth % sides[0], corner[1] + nth / sides[0] % sides[1],
                   corner[2] + nth / sides[0] / sides[1]);
}

static bool fits(const struct search *search, const int32_t corner[3], int32_t size)
{
    for (int axis = 0; axis < 3; axis++) {
        if (corner[axis] + search->sides[axis] > search->extent[axis])
            return false;
    }
    int32_t run = nth_cell(search, corner, 0)->run;
    for (int32_t nth = size - 1; nth > 0; nth--) {
        if (nth_cell(search, corner, nth)->run != run)
            return false;
    }
    return true;
}

static bool find_corner(const struct search *search, const struct app *app, const struct ranges *open,
                        int32_t corner[3])
{
    RANGES_EACH (open, pe) {
        locate(search, pe, corner);
        if ((app->wanted_base < 0 || app->wanted_base == pe) && fits(search, corner, app->size))
            return true;
    }
    return false;
}

bool box_find(const struct grm *grm, const struct app *app, const struct ranges *open, struct ranges *place)
{
    const int32_t *extent = grm->machine->network->topology->extent;
    g_autofree struct cell *cells = g_new0(struct cell, (size_t)extent[0] * extent[1] * extent[2]);
    struct search search = {grm->machine, extent, app->map->box, cells};
    /* A booking names the very PEs of the box that was found for it. */
    bool may_scatter = grm->rules.scattered || (place && open->total == app->size);
    int32_t at[3];
    for (int32_t run = 0; run < open->length; run++) {
        for (logical_pe pe = open->runs[run].first; pe < range_end(open->runs[run]); pe++) {
            locate(&search, pe, at);
            *cell_at(&search, at[0], at[1], at[2]) = (struct cell){pe, may_scatter ? 1 : 1 + run};
        }
    }
    if (!find_corner(&search, app, open, at))
        return false;
    if (place)
        ranges_reset(place);
    for (int32_t nth = 0; place && nth < app->size; nth++)
        ranges_add(place, (struct range){nth_cell(&search, at, nth)->pe, 1});
    return true;
}
