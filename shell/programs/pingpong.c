/* pingpong [RANK]: the first rank and the last, or the one named, bounce messages of growing size. */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_BYTES = 4 << 20, TRIPS = 10 };

/* Half the time of a round trip, in seconds. The first trip is not timed, since the ranks start apart. */
static double bounce(char *buffer, int bytes, int rank, int other)
{
    double start = 0;
    for (int trip = 0; trip <= TRIPS; trip++) {
        if (trip == 1)
            start = MPI_Wtime();
        if (rank == 0)
            MPI_Send(buffer, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD);
        MPI_Recv(buffer, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
        if (rank != 0)
            MPI_Send(buffer, bytes, MPI_BYTE, other, 0, MPI_COMM_WORLD);
    }
    return (MPI_Wtime() - start) / (2 * TRIPS);
}

static void measure(int rank, int partner)
{
    char *buffer;
    double latency = 0, bandwidth = 0;
    MPI_Alloc_mem(MOST_BYTES, MPI_INFO_NULL, &buffer);
    if (rank == 0)
        printf("%10s %12s %8s\n", "bytes", "one way, us", "MB/s");
    for (int bytes = 8; bytes <= MOST_BYTES; bytes *= bytes == 8 ? 8 : 4) {
        double seconds = bounce(buffer, bytes, rank, rank ? 0 : partner);
        latency = bytes == 8 ? seconds : latency;
        bandwidth = bytes / seconds / 1e6;
        if (rank == 0)
            printf("%10d %12.2f %8.1f\n", bytes, seconds * 1e6, bandwidth);
    }
    if (rank == 0)
        printf("pingpong: ranks 0 and %d, latency %.2f us, bandwidth %.1f MB/s\n", partner, latency * 1e6,
               bandwidth);
    MPI_Free_mem(buffer);
}

int main(int argc, char **argv)
{
    int rank, size;
    char *end = "";
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    long partner = argc > 1 ? strtol(argv[1], &end, 10) : size - 1;
    int is_wrong = argc > 2 || *end || partner < 1 || partner >= size;
    if (is_wrong && rank == 0)
        fprintf(stderr, "usage: pingpong [RANK], on N >= 2 PEs, with RANK from 1 to N - 1\n");
    if (!is_wrong && (rank == 0 || rank == partner))
        measure(rank, (int)partner);
    MPI_Finalize();
    return is_wrong ? 2 : 0;
}
