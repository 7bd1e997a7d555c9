/* The ring tests of HPC Challenge: each rank exchanges a message with both of its neighbours at once, in rank
 * order and in random orders. Prints the time of a message of 8 bytes, and a rank's bandwidth for long ones.
 */
#include <math.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { RANDOM_ORDERS = 4, ROUNDS = 2, MOST_RANKS = 4096 };

/* The slowest rank's time for one message. */
static double time_ring(const int *order, int size, int rank, char *data, int bytes)
{
    int place = 0;
    while (order[place] != rank)
        place++;
    int sides[2] = {order[(place + 1) % size], order[(place + size - 1) % size]};
    MPI_Barrier(MPI_COMM_WORLD);
    double start = MPI_Wtime();
    for (int round = 0; round < ROUNDS; round++) {
        MPI_Request requests[4];
        for (int side = 0; side < 2; side++)
            MPI_Irecv(data + (size_t)side * bytes, bytes, MPI_BYTE, sides[side], side, MPI_COMM_WORLD,
                      &requests[side]);
        for (int side = 0; side < 2; side++)
            MPI_Isend(data + (size_t)2 * bytes, bytes, MPI_BYTE, sides[side], !side, MPI_COMM_WORLD,
                      &requests[2 + side]);
        MPI_Waitall(4, requests, MPI_STATUSES_IGNORE);
    }
    double seconds = (MPI_Wtime() - start) / (2 * ROUNDS);
    MPI_Allreduce(MPI_IN_PLACE, &seconds, 1, MPI_DOUBLE, MPI_MAX, MPI_COMM_WORLD);
    return seconds;
}

static void shuffle(int *order, int size, unsigned *state)
{
    for (int i = 1; i < size; i++) {
        *state = *state * 1664525U + 1013904223U;
        int other = (int)((*state >> 8) % (unsigned)(i + 1)), moved = order[i];
        order[i] = order[other];
        order[other] = moved;
    }
}

int main(int argc, char **argv)
{
    static int order[MOST_RANKS];
    int rank, size, bytes = argc > 1 ? (int)strtol(argv[1], NULL, 10) : 2000000;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    if (size > MOST_RANKS)
        MPI_Abort(MPI_COMM_WORLD, 1);
    char *data = calloc(3, bytes);
    for (int i = 0; i < size; i++)
        order[i] = i;
    double latency = time_ring(order, size, rank, data, 8),
           seconds = time_ring(order, size, rank, data, bytes);
    if (rank == 0)
        printf("ordered %.2f us %.1f MB/s\n", latency * 1e6, bytes / seconds / 1e6);
    unsigned state = 1;
    latency = 0;
    seconds = 1;
    for (int i = 0; i < RANDOM_ORDERS; i++) {
        shuffle(order, size, &state);
        latency += time_ring(order, size, rank, data, 8) / RANDOM_ORDERS;
        seconds *= pow(time_ring(order, size, rank, data, bytes), 1.0 / RANDOM_ORDERS);
    }
    if (rank == 0)
        printf("random %.2f us %.1f MB/s\n", latency * 1e6, bytes / seconds / 1e6);
    free(data);
    return MPI_Finalize();
}
