/* mistakes NAME [BYTES]: what users get wrong, on 2 ranks. */
#include "check.h"

static char buffer[1 << 17];

int main(int argc, char **argv)
{
#define IS(name) (argc > 1 && !strcmp(argv[1], name))
    int bytes = argc > 2 ? atoi(argv[2]) : 8;
    char *unmapped = (char *)8192;
    MPI_Request requests[2];
    if (IS("early"))
        MPI_Comm_size(WORLD, &ranks);
    begin();
    if (IS("swapped"))
        MPI_Send(buffer, 1, WORLD, right, 0, MPI_INT);
    if (IS("rank"))
        MPI_Send(buffer, 1, MPI_INT, me + 1, 0, WORLD);
    if (IS("both-send")) {
        MPI_Send(buffer, bytes, MPI_CHAR, right, 4, WORLD);
        MPI_Recv(buffer, bytes, MPI_CHAR, left, 4, WORLD, MPI_STATUS_IGNORE);
    }
    while (IS("flood") && me == 0)
        MPI_Send(buffer, bytes, MPI_CHAR, 1, 4, WORLD);
    if (IS("tags")) {
        MPI_Comm comm = ANSWER(MPI_Comm_dup, WORLD);
        MPI_Comm_set_name(comm, "solver");
        MPI_Isend(buffer, 1, MPI_CHAR, right, 1, comm, &requests[0]);
        MPI_Irecv(buffer + 1, 1, MPI_CHAR, left, 2, comm, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    if ((IS("truncate") || IS("bad-send") || IS("bad-receive")) && me == 0) {
        MPI_Isend(IS("bad-send") ? unmapped : buffer, bytes, MPI_CHAR, 1, 3, WORLD, &requests[0]);
        MPI_Recv(buffer, 1, MPI_CHAR, 1, 0, WORLD, MPI_STATUS_IGNORE);
    } else if (IS("truncate") || IS("bad-send") || IS("bad-receive")) {
        MPI_Irecv(IS("bad-receive") ? unmapped : buffer, bytes - IS("truncate"), MPI_CHAR, 0, 3, WORLD,
                  &requests[0]);
        MPI_Irecv(buffer, 1, MPI_CHAR, 0, 9, WORLD, &requests[1]);
        MPI_Waitall(2, requests, MPI_STATUSES_IGNORE);
    }
    return end();
}
