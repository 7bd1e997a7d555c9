#include <mpi.h>
#include <signal.h>
#include <unistd.h>
static void checkpoint(int s)
{
    MPI_Barrier(MPI_COMM_WORLD); /* NOLINT: the mistake */
}
int main(int c, char **v)
{
    MPI_Init(&c, &v);
    signal(SIGALRM, checkpoint);
    ualarm(100, 100);
    for (int i = 0; i < 1000; i++)
        MPI_Barrier(MPI_COMM_WORLD);
    return MPI_Finalize();
}
