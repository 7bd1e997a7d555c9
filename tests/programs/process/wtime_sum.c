#include <mpi.h>
#include <stdio.h>
int main(int c, char **v)
{
    double sum = 0;
    MPI_Init(&c, &v);
    while (sum < 1e-3) {
        double t = MPI_Wtime();
        sum += MPI_Wtime() - t;
    }
    puts("ended");
    return MPI_Finalize();
}
