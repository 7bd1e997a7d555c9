/* The load balancer. It takes neighbouring holes that together are large enough, and slides the applications
 * between them to one side. Their order is kept, so none needs PEs that another still has afterwards. */
#include "kernel/sched/placement.h"
#include "kernel/sched/psched.h"

struct slide {
    struct range window; /* from the start of one hole to the end of another */
    int32_t free;        /* PEs in it */
    bool upwards;
};

static int compare_bases(const void *a, const void *b)
{
    return (*(struct app *const *)a)->place.runs->first - (*(struct app *const *)b)->place.runs->first;
}

/* Those in the window, lowest first. */
static GPtrArray *gather(const struct grm *grm, int32_t lane, struct range window)
{
    GPtrArray *apps = g_ptr_array_new();
    for (unsigned i = 0; i < grm->due->len; i++) {
        const struct due *due = &g_array_index(grm->due, struct due, i);
        const struct ranges *place = &due->app->place;
        if (due->lane == lane && range_end(place->runs[place->length - 1]) > window.first &&
            place->runs->first < range_end(window))
            g_ptr_array_add(apps, due->app);
    }
    g_ptr_array_sort(apps, compare_bases);
    return apps;
}

static logical_pe first_base(struct slide slide)
{
    return slide.window.first + (slide.upwards ? slide.free : 0);
}

static struct range hole_left(struct slide slide)
{
    return (struct range){slide.upwards ? slide.window.first : range_end(slide.window) - slide.free,
                          slide.free};
}

static bool may_take(const struct grm *grm, const struct app *app, const struct ranges *pes)
{
    AUTO_RANGES scratch = {0};
    return placement_room(grm, app, placement_unreserved(grm, app, pes, &scratch)) >= app->size;
}

/* Labels, bases, memory and reservations allow everyone the new place, and no box is in the way. */
static bool is_allowed(const struct grm *grm, const struct app *newcomer, int32_t lane, struct slide slide)
{
    if (!grm->particular && !grm->hard_labels && !grm->site.reservations->len)
        return true;
    if (!may_take(grm, newcomer, RANGES_OF(hole_left(slide).first, slide.free)))
        return false;
    g_autoptr(GPtrArray) apps = gather(grm, lane, slide.window);
    logical_pe base = first_base(slide);
    for (unsigned i = 0; i < apps->len; i++) {
        const struct app *app = apps->pdata[i];
        if (app->place.length > 1 || !may_take(grm, app, RANGES_OF(base, app->size)))
            return false;
        base += app->size;
    }
    return true;
}

static bool choose(const struct grm *grm, const struct app *app, int32_t lane, struct slide *best)
{
    const struct ranges *holes = &grm->lanes[lane].free;
    int32_t least_moved = INT32_MAX;
    for (int32_t first = 0; first < holes->length; first++) {
        for (int32_t last = first, free = 0; last < holes->length; last++) {
            free += holes->runs[last].count;
            struct range window = {holes->runs[first].first,
                                   range_end(holes->runs[last]) - holes->runs[first].first};
            for (int upwards = 0; upwards < 2 && free >= app->size && window.count - free < least_moved;
                 upwards++) {
                if (is_allowed(grm, app, lane, (struct slide){window, free, upwards})) {
                    *best = (struct slide){window, free, upwards};
                    least_moved = window.count - free;
                }
            }
            if (window.count - free >= least_moved)
                break;
        }
    }
    return least_moved < INT32_MAX;
}

bool balancer_make_room(struct grm *grm, const struct app *app, int32_t lane, time_ns *copying_ns)
{
    struct ranges *free = &grm->lanes[lane].free;
    struct slide slide = {0};
    if (free->total < app->size || !choose(grm, app, lane, &slide))
        return false;
    g_autoptr(GPtrArray) apps = gather(grm, lane, slide.window);
    ranges_remove(free, slide.window);
    ranges_add(free, hole_left(slide));
    logical_pe base = first_base(slide);
    *copying_ns = 0;
    for (unsigned i = 0; i < apps->len; i++) {
        struct app *moved = apps->pdata[i];
        time_ns copying = psched_move(moved, base);
        *copying_ns = MAX(*copying_ns, copying);
        base += moved->size;
    }
    return true;
}
