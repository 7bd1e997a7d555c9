/* Barriers. */
#include "ipc/coll/algorithms.h"

#include "ipc/trees.h"

PARAM(software, "network.barrier_software", PARAM_DURATION, "1us",
      "What a software barrier takes to send or receive each message", .most = SECOND);

/* A gather of nothing and a broadcast of nothing. Two groups meet at their ranks 0 in between. */
struct collective *barrier_new(struct mpi_rank *mpi, struct comm *comm, const char *family)
{
    struct team team = team_of(collective_new(mpi, comm, (struct signature){family}), 0);
    plan_tree_gather(&team, &(struct parts){no_buffer(), team.size});
    if (comm->local && !team.me) {
        plan_send(team.coll, comm, no_buffer(), 0);
        plan_receive(team.coll, comm, no_buffer(), 0);
    }
    plan_tree_bcast(&team, no_buffer());
    return team.coll;
}

static void pass_in_software(struct mpi_rank *mpi, const struct wait *wait)
{
    struct coll_world *world = coll_world(mpi);
    int32_t size = world->application->size;
    if (!world->barrier_comms)
        world->barrier_comms = mpi_alloc(mpi, size * sizeof(void *));
    struct comm **comm = &world->barrier_comms[mpi->rank->number];
    if (!*comm)
        *comm = comm_for_library(mpi, &world->barrier_costs, "barrier", 0, 1, size);
    struct collective *coll = barrier_new(mpi, *comm, "barrier");
    coll->wait = wait;
    collective_run(coll);
}

struct arrival_wait {
    struct wait wait;
    const struct rank *rank;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    return barrier_describe(OWNER(wait, struct arrival_wait, wait)->rank, text);
}

void barrier_of_all(struct rank *rank, const struct wait *wait)
{
    struct arrival_wait plain = {{describe}, rank};
    wait = wait ? wait : &plain.wait;
    if (!barrier_arrive(rank)) {
        pass_in_software(mpi_state(rank), wait);
        return;
    }
    while (!barrier_passed(rank))
        mpi_block(mpi_state(rank), wait);
}
