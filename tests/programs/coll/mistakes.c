/* mistakes NAME: on 4 ranks, of which the last makes that mistake after the others have begun. */
#include "check.h"

#include <unistd.h>

static const char *name;
static int odd, in[16], out[16];

#define MISTAKE(word) if (!strcmp(name, word))

static void in_collectives(void)
{
    MPI_Comm world = MPI_COMM_WORLD, twin;
    MISTAKE("call") odd ? MPI_Barrier(world) : MPI_Bcast(in, 1, MPI_INT, 0, world);
    MISTAKE("root") MPI_Bcast(in, 1, MPI_INT, odd, world);
    MISTAKE("count") MPI_Allreduce(in, out, 1 + odd, MPI_INT, MPI_SUM, world);
    MISTAKE("op") MPI_Allreduce(in, out, 1, MPI_INT, odd ? MPI_MAX : MPI_SUM, world);
    MISTAKE("type") MPI_Allreduce(in, out, 1, odd ? MPI_FLOAT : MPI_INT, MPI_SUM, world);
    MISTAKE("undefined") MPI_Allreduce(in, out, 1, MPI_FLOAT, MPI_BAND, world);
    MISTAKE("no-root") MPI_Bcast(in, 1, MPI_INT, 4, world);
    MISTAKE("in-place") MPI_Reduce(MPI_IN_PLACE, out, 1, MPI_INT, MPI_SUM, 0, world);
    MISTAKE("block")
    MPI_Gatherv(in, 1 + odd, MPI_INT, out, (int[]){1, 1, 1, 1}, (int[]){0, 1, 2, 3}, MPI_INT, 0, world);
    MISTAKE("memory") MPI_Allreduce(in, odd ? (void *)(1 << 20) : out, 1, MPI_INT, MPI_SUM, world);
    MISTAKE("absent") odd ? MPI_Recv(in, 1, MPI_INT, 0, 0, world, MPI_STATUS_IGNORE) : MPI_Barrier(world);
    MISTAKE("communicator")
    {
        MPI_Comm_dup(world, &twin);
        usleep(1000 * odd);
        MPI_Barrier(odd ? twin : world);
    }
    MISTAKE("nonblocking")
    {
        MPI_Request request;
        MPI_Igatherv(in, 1 + odd, MPI_INT, out, (int[]){1, 1, 1, 1}, (int[]){0, 1, 2, 3}, MPI_INT, 0, world,
                     &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    }
    MISTAKE("returned")
    {
        MPI_Comm_set_errhandler(world, MPI_ERRORS_RETURN);
        CHECK(MPI_Allreduce(in, out, 1, MPI_FLOAT, MPI_BAND, world) == MPI_ERR_OP);
        CHECK(MPI_Bcast(in, 1, MPI_INT, -7, world) == MPI_ERR_ROOT);
        CHECK(MPI_Neighbor_allgather(in, 1, MPI_INT, out, 1, MPI_INT, world) == MPI_ERR_TOPOLOGY);
    }
}

static void with_window(MPI_Win win)
{
    MPI_Group group;
    MPI_Win_get_group(win, &group);
    MISTAKE("no-epoch") MPI_Put(in, 1, MPI_INT, 0, 0, 1, MPI_INT, win);
    MISTAKE("not-locked") MPI_Win_unlock(1, win);
    MISTAKE("no-post")
    {
        MPI_Win_start(group, 0, win);
        MPI_Win_complete(win);
    }
    MISTAKE("no-complete")
    {
        MPI_Win_post(group, 0, win);
        MPI_Win_wait(win);
    }
    MPI_Win_lock(MPI_LOCK_SHARED, 1, 0, win);
    MISTAKE("range") MPI_Get(in, 2, MPI_INT, 1, 15, 2, MPI_INT, win);
    MISTAKE("sizes") MPI_Put(in, 2, MPI_INT, 1, 0, 1, MPI_INT, win);
    MISTAKE("mixed") MPI_Accumulate(in, 1, MPI_FLOAT, 1, 0, 1, MPI_INT, MPI_SUM, win);
    MISTAKE("still-locked") MPI_Win_free(&win);
    MISTAKE("bad-window") MPI_Put(in, 1, MPI_INT, 1, 0, 1, MPI_INT, win);
    MPI_Win_unlock(1, win);
}

int main(int argc, char **argv)
{
    MPI_Win win;
    name = argv[argc - 1];
    begin();
    odd = world_rank == 3;
    usleep(1000 * world_rank);
    in_collectives();
    MISTAKE("shared") MPI_Win_allocate_shared(8, 1, MPI_INFO_NULL, MPI_COMM_WORLD, in, &win);
    MPI_Win_create(strcmp(name, "bad-window") ? out : (void *)(1 << 20), sizeof out, sizeof *out,
                   MPI_INFO_NULL, MPI_COMM_WORLD, &win);
    if (odd)
        with_window(win);
    MISTAKE("locks")
    {
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, world_rank, 0, win);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Win_lock(MPI_LOCK_EXCLUSIVE, world_rank ^ 1, 0, win);
    }
    MPI_Win_free(&win);
    return end();
}
