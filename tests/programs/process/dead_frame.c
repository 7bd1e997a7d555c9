#include <mpi.h>
static int data[1000];
static void post(MPI_Request *q)
{
    int b[1000];
    MPI_Irecv(b, 1000, MPI_INT, 0, 0, MPI_COMM_WORLD, q);
}
int main(int argc, char **argv)
{
    int r, x = 0;
    MPI_Request q;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &r);
    for (int i = 0; i < 1000; i++)
        data[i] = i;
    if (r == 1) {
        post(&q);
        MPI_Recv(&x, 1, MPI_INT, 0, 1, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
    }
    if (r == 0) {
        MPI_Send(data, 1000, MPI_INT, 1, 0, MPI_COMM_WORLD);
        MPI_Send(&x, 1, MPI_INT, 1, 1, MPI_COMM_WORLD);
    }
    return MPI_Finalize();
}
