/* psched, the political scheduler: it migrates applications, closes holes, and gives gangs their turns. */
#pragma once

#include "kernel/sched/grm.h"

struct psched {
    struct grm *grm;
    struct server *server;
    int64_t job_bytes, bytes_a_second;
    int64_t migrations;
    bool sharing; /* some application is suspended, or has a row above the first */
    int32_t row;  /* whose turn it is */
    struct event slice;
};

/* Moves a running application so that it starts at `base`. It pauses while its memory is copied, and `moving`
 * is set until then. Fails, changing nothing, unless every PE of the new range is up, open to it, and free or
 * its own. */
bool psched_migrate(struct grm *grm, struct app *app, logical_pe base, GError **error);

/* The same without checks, and leaving the lanes to the caller. Returns the time that the copy takes. */
time_ns psched_move(struct app *app, logical_pe base);

/* psched's side of the GRM's call to start a migration. */
void psched_serve_migrate(struct server *server, struct rpc *rpc);

/* Holds back one that has just been launched, until others' memory has left its PEs. */
void psched_delay(struct app *app, time_ns copying_ns);

/* The load balancer: joins holes of a lane so that a waiting application fits, moving as few PEs as it can.
 * Fails, changing nothing, if no sliding would do. */
bool balancer_make_room(struct grm *grm, const struct app *app, int32_t lane, time_ns *copying_ns);

static inline bool gang_is_at_work(const struct grm *grm)
{
    return grm->psched && grm->psched->sharing;
}

/* After starts, ends and moves: suspends and resumes applications so that no two compute on one PE. */
void gang_review(struct grm *grm);
void gang_next_turn(struct event *slice);
