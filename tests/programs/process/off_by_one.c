#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
double a[100];
int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    double v = argc > 1 ? atof(argv[1]) : 1.5;
    for (int i = 0; i <= 100; i++)
        a[i] = v;
    MPI_Barrier(MPI_COMM_WORLD);
    printf("t=%g\n", MPI_Wtime());
    return MPI_Finalize();
}
