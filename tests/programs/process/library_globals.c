#ifdef LIB
static int mine;
void set(int v)
{
    mine = v;
}
int get(void)
{
    return mine;
}
#else
#include <mpi.h>
#include <stdio.h>
void set(int);
int get(void);
int main(int c, char **v)
{
    int r;
    MPI_Init(&c, &v);
    MPI_Comm_rank(MPI_COMM_WORLD, &r);
    set(r);
    MPI_Barrier(MPI_COMM_WORLD);
    printf("%d:%d\n", r, get());
    return MPI_Finalize();
}
#endif
