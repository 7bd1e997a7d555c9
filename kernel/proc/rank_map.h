/* Which of an application's PEs each of its ranks runs on. Without a map, rank i is on its PE i. */
#pragma once

#include "kernel/proc/app.h"

struct rank_map {
    int32_t ranks;
    /* Sides along X, Y and Z, or zeros. A box's PEs are counted with Z fastest, as MPI counts a Cartesian
     * grid; other PEs by their numbers. */
    int32_t box[3];
    int32_t pe_of[]; /* by rank, counted from the application's first PE */
};

static inline int32_t app_ranks(const struct app *app)
{
    return app->map ? app->map->ranks : app->size;
}

/* The sides of the box that it asks for, or NULL. */
static inline const int32_t *app_box(const struct app *app)
{
    return app->map && app->map->box[0] ? app->map->box : NULL;
}

/* The logical_pe of each rank, in its present place. */
GArray *rank_map_pes(const struct app *app);
