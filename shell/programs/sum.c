/* sum: adds 1 to 100,000. Each rank sums its share; then in each round the upper half of those left sends to
 * the lower half, so any number of ranks works. */
#include <mpi.h>
#include <stdio.h>

enum { NUMBERS = 100000 };

int main(int argc, char **argv)
{
    int rank, size, rounds = 0;
    long sum = 0, part;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    double start = MPI_Wtime();
    for (long n = (long)NUMBERS * rank / size + 1; n <= (long)NUMBERS * (rank + 1) / size; n++)
        sum += n;
    for (int left = size, half; left > 1 && rank < left; left = half, rounds++) {
        half = (left + 1) / 2;
        if (rank >= half) {
            MPI_Send(&sum, 1, MPI_LONG, rank - half, 0, MPI_COMM_WORLD);
        } else if (rank + half < left) {
            MPI_Recv(&part, 1, MPI_LONG, rank + half, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
            sum += part;
        }
    }
    if (rank == 0)
        printf("sum: %ld on %d PEs, in %d rounds and %.1f us\n", sum, size, rounds,
               (MPI_Wtime() - start) * 1e6);
    MPI_Finalize();
    return 0;
}
