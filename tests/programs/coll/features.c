/* Operators, neighbourhoods and the overlap of nonblocking collectives, on 6 ranks. */
#include "check.h"

#include <complex.h>
#include <stdbool.h>
#include <unistd.h>

#define REDUCES(c_type, type, op, mine, wanted)                                                              \
    do {                                                                                                     \
        c_type given = mine, result;                                                                         \
        MPI_Allreduce(&given, &result, 1, type, op, MPI_COMM_WORLD);                                         \
        CHECK(result == (c_type)(wanted));                                                                   \
    } while (0)

static void operators(int r)
{
    REDUCES(signed char, MPI_SIGNED_CHAR, MPI_MIN, 2 - r, -3);
    REDUCES(unsigned char, MPI_UNSIGNED_CHAR, MPI_SUM, 100, 600 % 256);
    REDUCES(unsigned, MPI_UNSIGNED, MPI_MAX, r == 2 ? 1U << 31 : 7, 1U << 31);
    REDUCES(long long, MPI_LONG_LONG, MPI_PROD, 10LL * (r + 1), 720000000);
    REDUCES(short, MPI_SHORT, MPI_LAND, r + 2, 1);
    REDUCES(int, MPI_INT, MPI_LXOR, r, 1);
    REDUCES(bool, MPI_C_BOOL, MPI_LOR, r == 4, true);
    REDUCES(uint64_t, MPI_UINT64_T, MPI_BOR, UINT64_C(1) << 10 * r, 0x4010040100401);
    REDUCES(unsigned char, MPI_BYTE, MPI_BAND, ~(1 << r), 0xc0);
    REDUCES(int16_t, MPI_INT16_T, MPI_BXOR, 3 << r, 0x41);
    REDUCES(float, MPI_FLOAT, MPI_MAX, -0.5F * (float)r, 0);
    REDUCES(long double, MPI_LONG_DOUBLE, MPI_SUM, 0.25L * r, 3.75L);
    REDUCES(double complex, MPI_C_DOUBLE_COMPLEX, MPI_PROD, 1 + I, -8 * I);

    struct {
        double value;
        int index;
    } pairs[2] = {{r % 3, r}, {-r % 2, r}}, best[2];
    MPI_Allreduce(pairs, best, 2, MPI_DOUBLE_INT, MPI_MAXLOC, MPI_COMM_WORLD);
    CHECK(best[0].value == 2 && best[0].index == 2 && best[1].value == 0 && best[1].index == 0);
    MPI_Allreduce(pairs, best, 2, MPI_DOUBLE_INT, MPI_MINLOC, MPI_COMM_WORLD);
    CHECK(best[0].value == 0 && best[0].index == 0 && best[1].value == -1 && best[1].index == 1);

    int left[2] = {3, 4}, right[2] = {5, 6}, commutes;
    MPI_Reduce_local(left, right, 2, MPI_INT, MPI_PROD);
    MPI_Op_commutative(MPI_PROD, &commutes);
    CHECK(right[0] == 15 && right[1] == 24 && commutes);
}

/* A 2 x 3 grid, whose first dimension is a ring of two. */
static void grid(int r)
{
    MPI_Comm comm;
    MPI_Request request;
    MPI_Cart_create(MPI_COMM_WORLD, 2, (int[]){2, 3}, (int[]){1, 0}, 0, &comm);
    int across = (r + 3) % 6, sent[4] = {10 * r, 10 * r + 1, 10 * r + 2, 10 * r + 3},
        got[4] = {-1, -1, -1, -1};
    MPI_Neighbor_alltoall(sent, 1, MPI_INT, got, 1, MPI_INT, comm);
    CHECK(got[0] == 10 * across + 1 && got[1] == 10 * across);
    CHECK(got[2] == (r % 3 ? 10 * (r - 1) + 3 : -1) && got[3] == (r % 3 < 2 ? 10 * (r + 1) + 2 : -1));
    MPI_Ineighbor_allgather(&r, 1, MPI_INT, got, 1, MPI_INT, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(got[0] == across && got[1] == across && got[2] == (r % 3 ? r - 1 : -1));
    MPI_Comm_free(&comm);
}

/* Each rank sends to the next two. */
static void graph(int r)
{
    MPI_Comm comm;
    int from[2] = {(r + 5) % 6, (r + 4) % 6}, to[2] = {(r + 1) % 6, (r + 2) % 6};
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 2, from, MPI_UNWEIGHTED, 2, to, MPI_UNWEIGHTED,
                                   MPI_INFO_NULL, 0, &comm);
    int sent[3] = {r, 10 + r, 20 + r}, got[3], counts[2] = {1, 2};
    MPI_Neighbor_allgatherv(sent, 1, MPI_INT, got, (int[]){1, 1}, (int[]){2, 0}, MPI_INT, comm);
    CHECK(got[2] == from[0] && got[0] == from[1]);
    MPI_Neighbor_alltoallv(sent, counts, (int[]){0, 1}, MPI_INT, got, counts, (int[]){2, 0}, MPI_INT, comm);
    CHECK(got[2] == from[0] && got[0] == 10 + from[1] && got[1] == 20 + from[1]);
    MPI_Datatype types[2] = {MPI_INT, MPI_2INT};
    MPI_Aint places[2] = {0, sizeof(int)};
    MPI_Neighbor_alltoallw(sent, (int[]){1, 1}, places, types, got, (int[]){1, 1}, places, types, comm);
    CHECK(got[0] == from[0] && got[1] == 10 + from[1] && got[2] == 20 + from[1]);
    MPI_Comm_free(&comm);
}

static void add_pairs(void *left, void *right, int *length, MPI_Datatype *type)
{
    (void)type;
    for (int i = 0; i < 2 * *length; i++)
        ((int *)right)[i] += ((int *)left)[i];
}

/* Many at once, whose communicator, datatype and operator are freed first, and which end in any order. */
static void overlap(int r)
{
    enum { MANY = 40 };
    MPI_Comm comm;
    MPI_Datatype pair;
    MPI_Op op;
    MPI_Request requests[MANY];
    int values[MANY][2], flag = 0;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Op_create(add_pairs, 1, &op);
    usleep(100 * r);
    for (int i = 0; i < MANY; i++) {
        values[i][0] = values[i][1] = r + i;
        if (i % 2)
            MPI_Iallreduce(MPI_IN_PLACE, values[i], 1, pair, op, comm, &requests[i]);
        else
            MPI_Ibcast(values[i], 1, pair, i % 6, comm, &requests[i]);
    }
    MPI_Comm_free(&comm);
    MPI_Type_free(&pair);
    MPI_Op_free(&op);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = MANY - 1; i >= 0; i--)
        MPI_Wait(&requests[i], MPI_STATUS_IGNORE);
    for (int i = 0; i < MANY; i++)
        CHECK(values[i][1] == (i % 2 ? 15 + 6 * i : i % 6 + i));

    /* One goes on while its ranks do something else. */
    MPI_Iallreduce(MPI_IN_PLACE, &r, 1, MPI_INT, MPI_SUM, MPI_COMM_WORLD, requests);
    usleep(10000);
    MPI_Test(requests, &flag, MPI_STATUS_IGNORE);
    CHECK(flag && r == 15);
}

/* A rank without neighbours uses neither buffer, and the next collective must know nothing of them. */
static void lonely(int r)
{
    MPI_Comm comm;
    MPI_Datatype pair;
    MPI_Request request;
    int sent[2] = {r, r}, got[2] = {-1, -1}, word = r;
    MPI_Dist_graph_create_adjacent(MPI_COMM_WORLD, 0, NULL, MPI_UNWEIGHTED, 0, NULL, MPI_UNWEIGHTED,
                                   MPI_INFO_NULL, 0, &comm);
    MPI_Type_contiguous(2, MPI_INT, &pair);
    MPI_Type_commit(&pair);
    MPI_Neighbor_alltoall(sent, 1, pair, got, 1, pair, comm);
    MPI_Type_free(&pair);
    MPI_Ibcast(&word, 1, MPI_INT, 3, comm, &request);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK(word == 3 && got[0] == -1 && got[1] == -1);
    MPI_Comm_free(&comm);
}

int main(void)
{
    begin();
    operators(world_rank);
    grid(world_rank);
    graph(world_rank);
    lonely(world_rank);
    overlap(world_rank);
    return end();
}
