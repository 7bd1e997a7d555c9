/* windows [ROUNDS]: each kind of window, epoch and operation, on any number of ranks. */
#include "check.h"

enum { WORDS = 3000 };

static int me, size, next, previous;
static long *words;
static MPI_Win win;

static void reset(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
    memset(words, 0, WORDS * sizeof *words);
    MPI_Barrier(MPI_COMM_WORLD);
}

/* More puts than may be under way, then one strided get, and a sum from everyone. */
static void fences(void)
{
    static long got[WORDS / 2];
    MPI_Datatype evens;
    MPI_Type_vector(WORDS / 2, 1, 2, MPI_LONG, &evens);
    MPI_Type_commit(&evens);
    MPI_Win_fence(MPI_MODE_NOPRECEDE, win);
    for (long i = 0; i < 1200; i += 2)
        MPI_Put(&(long){1000L * me + i}, 1, MPI_LONG, next, i, 1, MPI_LONG, win);
    MPI_Accumulate(&(long){me + 1}, 1, MPI_LONG, 0, 1, 1, MPI_LONG, MPI_SUM, win);
    MPI_Put(got, 1, MPI_LONG, MPI_PROC_NULL, 0, 1, MPI_LONG, win);
    MPI_Win_fence(0, win);
    CHECK(words[1198] == 1000L * previous + 1198 && words[1] == (me ? 0 : size * (size + 1) / 2));
    MPI_Get(got, WORDS / 2, MPI_LONG, next, 0, 1, evens, win);
    MPI_Type_free(&evens);
    MPI_Win_fence(MPI_MODE_NOSUCCEED, win);
    for (int i = 0; i < WORDS / 2; i++)
        CHECK(got[i] == (i < 600 ? 1000L * me + 2 * i : 0));
}

static void post_and_start(void)
{
    MPI_Group all, origin, target;
    MPI_Win_get_group(win, &all);
    MPI_Group_incl(all, 1, &previous, &origin);
    MPI_Group_incl(all, 1, &next, &target);
    for (long round = 1; round < 5; round++) {
        for (volatile int i = 0; i < 3000 * me; i++)
            continue;
        CHECK(words[0] == (round - 1) * (previous + 1));
        MPI_Win_post(origin, 0, win);
        MPI_Win_start(target, 0, win);
        MPI_Put(&(long){round * (me + 1)}, 1, MPI_LONG, next, 0, 1, MPI_LONG, win);
        MPI_Win_complete(win);
        for (int done = 0; round % 2 && !done;)
            MPI_Win_test(win, &done);
        if (round % 2 == 0)
            MPI_Win_wait(win);
    }
    MPI_Group_free(&all);
    MPI_Group_free(&origin);
    MPI_Group_free(&target);
}

/* Increments that are not atomic, and readers that must never see half of one. */
static void locks(void)
{
    for (int i = 0; i < 5; i++) {
        long pair[2];
        MPI_Win_lock(i % 2 ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, 0, 0, win);
        MPI_Get(pair, 2, MPI_LONG, 0, 0, 2, MPI_LONG, win);
        MPI_Win_flush_local(0, win);
        CHECK(pair[0] == pair[1]);
        for (int half = 0; i % 2 == 0 && half < 2; half++) {
            MPI_Put(&(long){pair[0] + 1}, 1, MPI_LONG, 0, half, 1, MPI_LONG, win);
            MPI_Win_flush(0, win);
        }
        MPI_Win_unlock(0, win);
    }
    MPI_Barrier(MPI_COMM_WORLD);
    CHECK(me || words[0] == 3L * size);
}

static void atomics(void)
{
    long ticket, old, sums[2], both[2] = {5, 6}, olds[2];
    MPI_Request requests[3];
    MPI_Win_lock_all(0, win);
    MPI_Fetch_and_op(&(long){1}, &ticket, MPI_LONG, 0, 0, MPI_SUM, win);
    MPI_Compare_and_swap(&(long){me + 1}, &(long){0}, &old, MPI_LONG, 0, 1, win);
    MPI_Win_flush_all(win);
    MPI_Allreduce((long[]){ticket, old == 0}, sums, 2, MPI_LONG, MPI_SUM, MPI_COMM_WORLD);
    CHECK(sums[0] == size * (size - 1) / 2 && sums[1] == 1);

    MPI_Raccumulate(both, 2, MPI_LONG, next, 2, 2, MPI_LONG, MPI_REPLACE, win, &requests[0]);
    MPI_Rget_accumulate(both, 2, MPI_LONG, olds, 2, MPI_LONG, next, 2, 2, MPI_LONG, MPI_PROD, win,
                        &requests[1]);
    MPI_Rget_accumulate(NULL, 0, MPI_LONG, sums, 2, MPI_LONG, next, 2, 2, MPI_LONG, MPI_NO_OP, win,
                        &requests[2]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    CHECK(olds[0] == 5 && olds[1] == 6 && sums[0] == 25 && sums[1] == 36);

    /* The target makes no call. */
    MPI_Rput(&(long){7}, 1, MPI_LONG, next, 4, 1, MPI_LONG, win, requests);
    MPI_Wait(requests, MPI_STATUS_IGNORE);
    while (((volatile long *)words)[4] != 7)
        continue;
    MPI_Win_unlock_all(win);
}

static void dynamic(void)
{
    struct {
        double value;
        int index;
    } best = {-1, -1}, mine = {me % 2, me};
    MPI_Aint address;
    MPI_Win roaming;
    MPI_Win_create_dynamic(MPI_INFO_NULL, MPI_COMM_WORLD, &roaming);
    MPI_Win_set_errhandler(roaming, MPI_ERRORS_RETURN);
    MPI_Win_attach(roaming, &best, sizeof best);
    CHECK(MPI_Win_attach(roaming, &best.index, 1) == MPI_ERR_RMA_ATTACH);
    MPI_Get_address(&best, &address);
    MPI_Bcast(&address, 1, MPI_AINT, 0, MPI_COMM_WORLD);
    MPI_Win_fence(0, roaming);
    CHECK(MPI_Accumulate(&mine, 1, MPI_DOUBLE_INT, 0, address, 1, MPI_DOUBLE_INT, MPI_MAXLOC, roaming) ==
          MPI_SUCCESS);
    CHECK(MPI_Put(&me, 1, MPI_INT, 0, address - 1, 1, MPI_INT, roaming) == MPI_ERR_RMA_RANGE);
    MPI_Win_fence(0, roaming);
    CHECK(me || best.index == (size > 1));
    CHECK(MPI_Win_detach(roaming, &best) == MPI_SUCCESS);
    CHECK(MPI_Win_detach(roaming, &best) == MPI_ERR_BASE);
    MPI_Win_free(&roaming);
}

static void shared(void)
{
    MPI_Comm node;
    MPI_Win own;
    MPI_Aint bytes;
    int *base, *found, unit, *flavor, flag;
    MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &node);
    MPI_Win_allocate_shared(40, 4, MPI_INFO_NULL, node, &base, &own);
    MPI_Comm_free(&node);
    MPI_Win_shared_query(own, 0, &bytes, &unit, &found);
    MPI_Win_get_attr(own, MPI_WIN_CREATE_FLAVOR, &flavor, &flag);
    CHECK(found == base && bytes == 40 && unit == 4 && flag && *flavor == MPI_WIN_FLAVOR_SHARED);
    MPI_Win_free(&own);
}

int main(int argc, char **argv)
{
    void (*const parts[])(void) = {fences, post_and_start, locks, atomics, dynamic, shared};
    begin();
    me = world_rank;
    size = world_size;
    next = (me + 1) % size;
    previous = (me + size - 1) % size;
    for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--) {
        MPI_Win_allocate(WORDS * sizeof *words, sizeof *words, MPI_INFO_NULL, MPI_COMM_WORLD, &words, &win);
        for (size_t i = 0; i < sizeof parts / sizeof *parts; i++) {
            reset();
            parts[i]();
        }
        MPI_Win_free(&win);
    }
    return end();
}
