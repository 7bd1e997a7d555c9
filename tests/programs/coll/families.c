/* families COUNT...: every collective with blocks of each count, blocking and not, in place and not, with
 * dense and gapped datatypes, within a group and between two. Expected values are arithmetic on the ranks. */
#include "check.h"

enum { UNSET = -1, MOST_RANKS = 64 };

static MPI_Comm comm;
static int me, size, peers, is_inter, is_first_group;
static int count, nonblocking, in_place;
static int stride; /* of `type`, in ints */
static MPI_Datatype type;
static int *in, *out, counts[MOST_RANKS], places[MOST_RANKS];
static MPI_Request request;

#define RUN(blocking, twin, ...)                                                                             \
    (nonblocking ? (twin(__VA_ARGS__, comm, &request), MPI_Wait(&request, MPI_STATUS_IGNORE))                \
                 : blocking(__VA_ARGS__, comm))

static int value(int from, int to, int i)
{
    return 1000003 * from + 10007 * to + i;
}

static void clear(void)
{
    size_t bytes = sizeof(int) * 2 * (count + 3) * world_size;
    memset(in = realloc(in, bytes), UNSET, bytes);
    memset(out = realloc(out, bytes), UNSET, bytes);
}

static void fill(int *buffer, int step, int first, int length, int from, int to)
{
    for (int i = 0; i < length; i++)
        buffer[step * (first + i)] = value(from, to, i);
}

static void verify(const int *buffer, int step, int first, int length, int from, int to)
{
    for (int i = 0; i < length; i++)
        CHECK(buffer[step * (first + i)] == value(from, to, i) &&
              (step == 1 || buffer[step * (first + i) + 1] == UNSET));
}

/* Uneven blocks in reverse order, or even ones end to end. */
static void lay_out(int varies, int salt)
{
    for (int peer = 0; peer < peers; peer++) {
        counts[peer] = varies ? count + (peer + salt) % 3 : count;
        places[peer] = varies ? (peers - 1 - peer) * (count + 3) : peer * count;
    }
}

static void bcast(int root, int is_root)
{
    clear();
    if (is_root)
        fill(out, 1, 0, count, me, 0);
    RUN(MPI_Bcast, MPI_Ibcast, out, count, is_root ? MPI_INT : type, root);
    if (!is_root && root >= 0)
        verify(out, stride, 0, count, root, 0);
}

static void gather(int root, int is_root, int varies)
{
    clear();
    lay_out(varies, 0);
    int length = varies ? count + me % 3 : count;
    const void *sent = is_root && in_place ? MPI_IN_PLACE : in;
    fill(in, 1, 0, length, me, 0);
    if (sent == MPI_IN_PLACE)
        fill(out, stride, places[me], length, me, 0);
    if (varies)
        RUN(MPI_Gatherv, MPI_Igatherv, sent, length, MPI_INT, out, counts, places, type, root);
    else
        RUN(MPI_Gather, MPI_Igather, sent, length, MPI_INT, out, count, type, root);
    for (int peer = 0; is_root && peer < peers; peer++)
        verify(out, stride, places[peer], counts[peer], peer, 0);
}

static void scatter(int root, int is_root, int varies)
{
    clear();
    lay_out(varies, 0);
    int length = varies ? count + me % 3 : count;
    void *received = is_root && in_place ? MPI_IN_PLACE : out;
    for (int peer = 0; is_root && peer < peers; peer++)
        fill(in, stride, places[peer], counts[peer], 0, peer);
    if (varies)
        RUN(MPI_Scatterv, MPI_Iscatterv, in, counts, places, type, received, length, MPI_INT, root);
    else
        RUN(MPI_Scatter, MPI_Iscatter, in, count, type, received, length, MPI_INT, root);
    if (root >= 0 && received != MPI_IN_PLACE)
        verify(out, 1, 0, length, 0, me);
}

static void allgather(int varies)
{
    clear();
    lay_out(varies, 0);
    int length = varies ? count + me % 3 : count;
    const void *sent = in_place ? MPI_IN_PLACE : in;
    fill(in_place ? out : in, in_place ? stride : 1, in_place ? places[me] : 0, length, me, 0);
    if (varies)
        RUN(MPI_Allgatherv, MPI_Iallgatherv, sent, length, MPI_INT, out, counts, places, type);
    else
        RUN(MPI_Allgather, MPI_Iallgather, sent, length, MPI_INT, out, count, type);
    for (int peer = 0; peer < peers; peer++)
        verify(out, stride, places[peer], counts[peer], peer, 0);
}

static void alltoall(int kind)
{
    int bytes[MOST_RANKS];
    MPI_Datatype types[MOST_RANKS];
    clear();
    lay_out(kind, me);
    const void *sent = in_place ? MPI_IN_PLACE : in;
    for (int peer = 0; peer < peers; peer++) {
        fill(in_place ? out : in, stride, places[peer], counts[peer], me, peer);
        bytes[peer] = places[peer] * stride * (int)sizeof(int);
        types[peer] = type;
    }
    if (kind == 0)
        RUN(MPI_Alltoall, MPI_Ialltoall, sent, count, type, out, count, type);
    else if (kind == 1)
        RUN(MPI_Alltoallv, MPI_Ialltoallv, sent, counts, places, type, out, counts, places, type);
    else
        RUN(MPI_Alltoallw, MPI_Ialltoallw, sent, counts, bytes, types, out, counts, bytes, types);
    for (int peer = 0; peer < peers; peer++)
        verify(out, stride, places[peer], counts[peer], peer, me);
}

/* An int stands for the map x -> ax + b on bytes. Composing maps does not commute. */
static int compose(int first, int then)
{
    int a = (first >> 8 & 255) | 1, b = first & 255, c = (then >> 8 & 255) | 1, d = then & 255;
    return (a * c & 255) << 8 | ((c * b + d) & 255);
}

static void compose_all(void *left, void *right, int *length, MPI_Datatype *given)
{
    CHECK(*given == type);
    for (int i = 0; i < *length * stride; i += stride)
        ((int *)right)[i] = compose(((int *)left)[i], ((int *)right)[i]);
}

static const void *operands(int length, int is_in_place)
{
    clear();
    fill(is_in_place ? out : in, stride, 0, length, me, 0);
    return is_in_place ? MPI_IN_PLACE : in;
}

static void verify_reduced(MPI_Op op, int ranks, int first, int length)
{
    for (int i = 0; ranks && i < length; i++) {
        int wanted = value(0, 0, first + i);
        for (int rank = 1; rank < ranks; rank++)
            wanted = op == MPI_SUM ? wanted + value(rank, 0, first + i)
                                   : compose(wanted, value(rank, 0, first + i));
        CHECK(out[stride * i] == wanted && (stride == 1 || out[stride * i + 1] == UNSET));
    }
}

static void reductions(MPI_Op op, int root, int is_root)
{
    const void *sent = operands(count, in_place && is_root);
    RUN(MPI_Reduce, MPI_Ireduce, sent, out, count, type, op, root);
    verify_reduced(op, is_root ? peers : 0, 0, count);
    sent = operands(count, in_place);
    RUN(MPI_Allreduce, MPI_Iallreduce, sent, out, count, type, op);
    verify_reduced(op, peers, 0, count);

    /* Both groups must give equally many. */
    int part = is_inter ? count / world_size * peers : count;
    sent = operands(part * size, in_place);
    RUN(MPI_Reduce_scatter_block, MPI_Ireduce_scatter_block, sent, out, part, type, op);
    verify_reduced(op, peers, me * part, part);
    for (int rank = 0; rank < size; rank++)
        counts[rank] = size == 1 ? part : rank == 0 ? 0 : rank == 1 ? 2 * part : part;
    sent = operands(part * size, in_place);
    RUN(MPI_Reduce_scatter, MPI_Ireduce_scatter, sent, out, counts, type, op);
    verify_reduced(op, peers, me < 2 ? 0 : me * part, counts[me]);
    if (is_inter)
        return;
    sent = operands(count, in_place);
    RUN(MPI_Scan, MPI_Iscan, sent, out, count, type, op);
    verify_reduced(op, me + 1, 0, count);
    sent = operands(count, in_place);
    RUN(MPI_Exscan, MPI_Iexscan, sent, out, count, type, op);
    verify_reduced(op, me, 0, count);
}

/* Nobody leaves before the last of those it waits for has come. */
static void barrier(void)
{
    double times[2] = {0, 0};
    for (volatile int i = 0; i < 5000 * me; i++)
        continue;
    times[0] = MPI_Wtime();
    if (nonblocking) {
        MPI_Ibarrier(comm, &request);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        MPI_Barrier(comm);
    }
    double left = MPI_Wtime();
    MPI_Allreduce(&times[0], &times[1], 1, MPI_DOUBLE, MPI_MAX, comm);
    CHECK(left >= times[1]);
}

static void all_families(MPI_Op composition, int turn)
{
    int has_root = !is_inter || is_first_group == turn % 2, root = turn % (has_root ? size : peers);
    int is_root = has_root && root == me;
    if (is_inter && has_root)
        root = is_root ? MPI_ROOT : MPI_PROC_NULL;
    barrier();
    bcast(root, is_root);
    for (int varies = 0; varies < 2; varies++) {
        gather(root, is_root, varies);
        scatter(root, is_root, varies);
        allgather(varies);
    }
    for (int kind = 0; kind < 3; kind++)
        alltoall(kind);
    reductions(MPI_SUM, root, is_root);
    reductions(composition, root, is_root);
}

static void on(MPI_Comm communicator)
{
    MPI_Op composition;
    MPI_Datatype gapped;
    comm = communicator;
    MPI_Comm_rank(comm, &me);
    MPI_Comm_size(comm, &size);
    MPI_Comm_test_inter(comm, &is_inter);
    peers = is_inter ? world_size - size : size;
    MPI_Op_create(compose_all, 0, &composition);
    MPI_Type_create_resized(MPI_INT, 0, 2 * sizeof(int), &gapped);
    MPI_Type_commit(&gapped);
    for (int turn = 0; turn < 4; turn++) {
        stride = 1 + turn / 2;
        type = stride == 1 ? MPI_INT : gapped;
        in_place = turn % 2 && !is_inter;
        nonblocking = turn == 1 || turn == 2;
        all_families(composition, turn);
    }
    MPI_Type_free(&gapped);
    MPI_Op_free(&composition);
}

int main(int argc, char **argv)
{
    MPI_Comm part, bridge = MPI_COMM_NULL;
    begin();
    is_first_group = world_rank % 3 == 0;
    MPI_Comm_split(MPI_COMM_WORLD, is_first_group, -world_rank, &part);
    int last = world_size - 1, first_leader = last - last % 3, second_leader = last - (last % 3 == 0);
    if (world_size > 1)
        MPI_Intercomm_create(part, 0, MPI_COMM_WORLD, is_first_group ? second_leader : first_leader, 0,
                             &bridge);
    for (int i = 1; i < argc; i++) {
        count = (int)strtol(argv[i], NULL, 10);
        on(MPI_COMM_WORLD);
        on(part);
        if (bridge != MPI_COMM_NULL)
            on(bridge);
    }
    return end();
}
