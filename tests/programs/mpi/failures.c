/* failures NAME, on 4 ranks under --survive: rank 1 fails, and the others check what ULFM promises. */
#include <mpi-ext.h>
#include <mpi.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <t3e.h>

#define WORLD MPI_COMM_WORLD
#define IGNORE MPI_STATUS_IGNORE
#define EXPECT(condition) expect(condition, __LINE__)

static int rank, word;
static char data[1 << 17];

static void expect(int holds, int line)
{
    if (holds)
        return;
    printf("rank %d: line %d does not hold\n", rank, line);
    MPI_Abort(WORLD, 9);
}

static void messages(void)
{
    MPI_Request request;
    if (rank == 0) {
        EXPECT(MPI_Send(data, sizeof data, MPI_CHAR, 1, 0, WORLD) == MPIX_ERR_PROC_FAILED);
        printf("heard at %.0f us\n", MPI_Wtime() * 1e6);
        EXPECT(MPI_Recv(&word, 1, MPI_INT, 1, 7, WORLD, IGNORE) == MPI_SUCCESS);
        EXPECT(MPI_Send(&word, 1, MPI_INT, 1, 0, WORLD) == MPIX_ERR_PROC_FAILED);
        EXPECT(MPI_Recv(data, sizeof data, MPI_CHAR, 1, 8, WORLD, IGNORE) == MPIX_ERR_PROC_FAILED);
    } else if (rank == 2) {
        EXPECT(MPI_Probe(1, 0, WORLD, IGNORE) == MPIX_ERR_PROC_FAILED);
        EXPECT(MPI_Recv(&word, 1, MPI_INT, 3, 0, WORLD, IGNORE) == MPI_SUCCESS);
        MPI_Send(&word, 1, MPI_INT, 3, 0, WORLD);
    } else {
        MPI_Irecv(&word, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD, &request);
        EXPECT(MPI_Wait(&request, IGNORE) == MPIX_ERR_PROC_FAILED_PENDING && request != MPI_REQUEST_NULL);
        int acknowledged, flag;
        EXPECT(MPI_Test(&request, &flag, IGNORE) == MPIX_ERR_PROC_FAILED_PENDING && !flag);
        MPIX_Comm_ack_failed(WORLD, 4, &acknowledged);
        EXPECT(acknowledged == 1);
        MPI_Send(&rank, 1, MPI_INT, 2, 0, WORLD);
        EXPECT(MPI_Wait(&request, IGNORE) == MPI_SUCCESS && word == 3);
    }
}

static void recovery(void)
{
    MPI_Comm smaller;
    MPI_Group failed, all;
    MPI_Request request;
    int flag = ~(1 << rank), lost;
    EXPECT(MPI_Barrier(WORLD) == MPIX_ERR_PROC_FAILED);
    EXPECT(MPI_Comm_split(WORLD, 0, 0, &smaller) == MPIX_ERR_PROC_FAILED);
    EXPECT(MPIX_Comm_agree(WORLD, &flag) == MPIX_ERR_PROC_FAILED && flag == ~0xd);
    MPIX_Comm_get_failed(WORLD, &failed);
    MPI_Comm_group(WORLD, &all);
    MPI_Group_translate_ranks(failed, 1, (int[]){0}, all, &lost);
    EXPECT(lost == 1);
    MPIX_Comm_failure_ack(WORLD);
    MPIX_Comm_iagree(WORLD, &flag, &request);
    EXPECT(MPI_Wait(&request, IGNORE) == MPI_SUCCESS);
    if (rank == 0)
        MPIX_Comm_revoke(WORLD);
    EXPECT(MPI_Recv(&word, 1, MPI_INT, 0, 99, WORLD, IGNORE) == MPIX_ERR_REVOKED);
    MPIX_Comm_is_revoked(WORLD, &flag);
    EXPECT(flag);
    MPIX_Comm_shrink(WORLD, &smaller);
    EXPECT(MPI_Allreduce(&rank, &word, 1, MPI_INT, MPI_SUM, smaller) == MPI_SUCCESS && word == 0 + 2 + 3);
}

static void fail(const char *how)
{
    MPI_Request request;
    MPI_Send(&word, 1, MPI_INT, 0, 7, WORLD);
    MPI_Isend(data, sizeof data, MPI_CHAR, 0, 8, WORLD, &request);
    if (!strcmp(how, "crash"))
        raise(SIGSEGV);
    if (strcmp(how, "exit") != 0)
        t3e_compute(100);
    exit(3);
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(WORLD, &rank);
    if (rank == 1)
        fail(argv[1]);
    if (!strcmp(argv[1], "fatal"))
        MPI_Barrier(WORLD);
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    messages();
    recovery();
    return MPI_Finalize();
}
