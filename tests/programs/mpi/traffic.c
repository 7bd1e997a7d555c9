/* traffic ROUNDS: every rank sends to a random other, in random sizes and modes, and checks what it gets. */
#include "check.h"

enum { BATCH = 6, MOST = 20000 };

int main(int argc, char **argv)
{
    static int in[BATCH][MOST], out[BATCH][MOST];
    unsigned seed = 7;
    MPI_Request requests[2 * BATCH];
    begin();
    MPI_Comm comm = ANSWER(MPI_Comm_split, WORLD, 0, me);
    for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
        int counts[BATCH], from[BATCH];
        for (int i = 0; i < BATCH; i++) {
            int shift = draw(&seed, ranks), count = counts[i] = 1 + draw(&seed, MOST >> 2 * draw(&seed, 5));
            from[i] = (me + ranks - shift) % ranks;
            out[i][0] = out[i][count - 1] = round * ranks + me;
            (draw(&seed, 3) ? MPI_Isend : MPI_Issend)(out[i], count, MPI_INT, (me + shift) % ranks, 0, comm,
                                                      &requests[i]);
        }
        for (int i = 0; i < BATCH; i++)
            MPI_Irecv(in[i], counts[i], MPI_INT, from[i], 0, comm, &requests[BATCH + i]);
        MPI_Waitall(2 * BATCH, requests, MPI_STATUSES_IGNORE);
        for (int i = 0; i < BATCH; i++)
            CHECK(in[i][0] == round * ranks + from[i] && in[i][counts[i] - 1] == in[i][0]);
    }
    return end();
}
