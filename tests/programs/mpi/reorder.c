/* Prints the hops between all neighbours of a 4 x 2 grid, without and with `reorder`, on a mesh 4 wide. */
#include "check.h"

int main(void)
{
    begin();
    char name[MPI_MAX_PROCESSOR_NAME];
    ANSWER(MPI_Get_processor_name, name);
    int pe = (int)strtol(name + 2, NULL, 10);
    for (int reorder = 0; reorder < 2; reorder++) {
        MPI_Comm grid;
        int theirs[] = {pe, pe, pe, pe}, hops = 0;
        MPI_Cart_create(WORLD, 2, (int[]){4, 2}, (int[]){0, 0}, reorder, &grid);
        MPI_Neighbor_allgather(&pe, 1, MPI_INT, theirs, 1, MPI_INT, grid);
        for (int i = 0; i < 4; i++)
            hops += abs(theirs[i] % 4 - pe % 4) + abs(theirs[i] / 4 - pe / 4);
        MPI_Allreduce(MPI_IN_PLACE, &hops, 1, MPI_INT, MPI_SUM, grid);
        if (!me)
            printf("%d ", hops / 2);
        MPI_Comm_free(&grid);
    }
    return end();
}
