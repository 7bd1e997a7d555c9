/* Every way to send, receive, probe and complete, round a ring, with short and long messages. */
#include "check.h"

#include <t3e.h>

enum { MOST = 30000 };
static int in[MOST], out[MOST];
static char attached[3 * (sizeof out + MPI_BSEND_OVERHEAD)];

static void fill(int count, int salt)
{
    for (int i = 0; i < count; i++)
        out[i] = me * 7 + salt + i;
}

static void verify(int count, int salt, const MPI_Status *status)
{
    CHECK(status->MPI_SOURCE == left && status->MPI_TAG == salt);
    CHECK(ANSWER(MPI_Get_count, status, MPI_INT) == count && !ANSWER(MPI_Test_cancelled, status));
    for (int i = 0; i < count; i++)
        CHECK(in[i] == left * 7 + salt + i);
}

static void modes(int count)
{
    __typeof__(MPI_Send) *blocking[] = {MPI_Send, MPI_Ssend, MPI_Bsend, MPI_Rsend};
    __typeof__(MPI_Isend) *later[] = {MPI_Isend,     MPI_Issend,     MPI_Ibsend,     MPI_Irsend,
                                      MPI_Send_init, MPI_Ssend_init, MPI_Bsend_init, MPI_Rsend_init};
    MPI_Request receive, send;
    MPI_Status status;
    MPI_Recv_init(in, MOST, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, WORLD, &receive);
    for (int way = 0; way < 12; way++) {
        fill(count, way);
        MPI_Start(&receive);
        MPI_Barrier(WORLD);
        send = MPI_REQUEST_NULL;
        (void)(way < 4 ? blocking[way](out, count, MPI_INT, right, way, WORLD)
                       : later[way - 4](out, count, MPI_INT, right, way, WORLD, &send));
        if (way >= 8)
            MPI_Startall(1, &send);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
        fill(count, -1); /* the buffer is the program's again, although the message may be under way */
        CHECK((send != MPI_REQUEST_NULL) == (way >= 8));
        if (way >= 8)
            MPI_Request_free(&send);
        MPI_Wait(&receive, &status);
        verify(count, way, &status);
    }
    MPI_Wait(&receive, &status);
    CHECK(status.MPI_SOURCE == MPI_ANY_SOURCE && status.MPI_TAG == MPI_ANY_TAG);
    MPI_Request_free(&receive);
    fill(count, 20);
    MPI_Sendrecv(out, count, MPI_INT, right, 20, in, MOST, MPI_INT, left, 20, WORLD, &status);
    verify(count, 20, &status);
    memcpy(in, out, sizeof in);
    memset(out, 0, sizeof out);
    MPI_Sendrecv_replace(in, count, MPI_INT, right, 20, left, 20, WORLD, &status);
    verify(count, 20, &status);
}

static void probes(int count)
{
    MPI_Request send, receive;
    MPI_Message message;
    MPI_Status status;
    for (int way = 0, found = 0; way < 4; way++, found = 0) {
        fill(count, way);
        MPI_Isend(out, count, MPI_INT, right, way, WORLD, &send);
        if (way == 0)
            MPI_Probe(MPI_ANY_SOURCE, way, WORLD, &status);
        while (way == 1 && !found)
            MPI_Iprobe(left, MPI_ANY_TAG, WORLD, &found, &status);
        if (way == 2)
            MPI_Mprobe(left, way, WORLD, &message, &status);
        while (way == 3 && !found)
            MPI_Improbe(left, way, WORLD, &found, &message, &status);
        CHECK(ANSWER(MPI_Get_count, &status, MPI_INT) == count && status.MPI_SOURCE == left);
        MPI_Iprobe(left, way, WORLD, &found, MPI_STATUS_IGNORE);
        CHECK(found == (way < 2));
        if (way < 2)
            MPI_Recv(in, MOST, MPI_INT, left, way, WORLD, &status);
        if (way == 2)
            MPI_Mrecv(in, MOST, MPI_INT, &message, &status);
        if (way == 3 && !MPI_Imrecv(in, MOST, MPI_INT, &message, &receive))
            MPI_Wait(&receive, &status);
        verify(count, way, &status);
        MPI_Wait(&send, MPI_STATUS_IGNORE);
    }
}

static void cancels(int count)
{
    MPI_Request requests[3];
    MPI_Status statuses[3];
    MPI_Irecv(in, count, MPI_INT, left, 50, WORLD, &requests[0]);
    MPI_Isend(out, count, MPI_INT, right, 51, WORLD, &requests[1]);
    MPI_Issend(out, count, MPI_INT, right, 51, WORLD, &requests[2]);
    for (int i = 0; i < 3; i++)
        MPI_Cancel(&requests[i]);
    MPI_Waitall(3, requests, statuses);
    for (int i = 0; i < 3; i++)
        CHECK(ANSWER(MPI_Test_cancelled, &statuses[i]));
    MPI_Barrier(WORLD);
    int found;
    MPI_Iprobe(left, 51, WORLD, &found, MPI_STATUS_IGNORE);
    CHECK(!found);
    /* Too late. */
    fill(count, 52);
    MPI_Irecv(in, count, MPI_INT, left, 52, WORLD, &requests[0]);
    MPI_Barrier(WORLD);
    MPI_Isend(out, count, MPI_INT, right, 52, WORLD, &requests[1]);
    MPI_Cancel(&requests[1]);
    MPI_Waitall(2, requests, statuses);
    verify(count, 52, &statuses[0]);
    CHECK(!ANSWER(MPI_Test_cancelled, &statuses[1]));
}

/* Receives are matched in the order of their posting, and messages in the order of their sending. */
static void completions(int way)
{
    enum { MANY = 100 };
    MPI_Request requests[MANY], send;
    int indices[MANY], done = 0, got = 0, flag = 0;
    for (int i = 0; i < MANY; i++)
        MPI_Irecv(&in[i], 1, MPI_INT, i % 3 ? left : MPI_ANY_SOURCE, i % 5 ? 60 : MPI_ANY_TAG, WORLD,
                  &requests[i]);
    fill(MANY, 0);
    for (int i = 0; i < MANY; i++) {
        MPI_Isend(&out[i], 1, MPI_INT, right, 60, WORLD, &send);
        MPI_Request_free(&send);
    }
    for (; done < MANY; done += got) {
        if (way == 0 && !MPI_Waitany(MANY, requests, indices, MPI_STATUS_IGNORE))
            got = 1;
        if (way == 1)
            MPI_Testany(MANY, requests, indices, &got, MPI_STATUS_IGNORE);
        if (way == 2 || way == 3)
            (way == 2 ? MPI_Waitsome : MPI_Testsome)(MANY, requests, &got, indices, MPI_STATUSES_IGNORE);
        if (way == 4 && !MPI_Testall(MANY, requests, &flag, MPI_STATUSES_IGNORE))
            got = flag * MANY;
        if (way == 5 && !MPI_Request_get_status(requests[done], &got, MPI_STATUS_IGNORE) && got)
            CHECK(!MPI_Test(&requests[done], &flag, MPI_STATUS_IGNORE) && flag);
    }
    for (int i = 0; i < MANY; i++)
        CHECK(in[i] == left * 7 + i && requests[i] == MPI_REQUEST_NULL);
    MPI_Waitsome(MANY, requests, &got, indices, MPI_STATUSES_IGNORE);
    CHECK(got == MPI_UNDEFINED);
    MPI_Barrier(WORLD);
}

static void synchronous_send_waits_for_its_receive(void)
{
    double start = MPI_Wtime();
    if (me == 0) {
        MPI_Ssend(out, 1, MPI_INT, 1, 70, WORLD);
        CHECK(MPI_Wtime() - start > 0.009);
    } else if (me == 1) {
        t3e_compute(0.01);
        MPI_Recv(in, 1, MPI_INT, 0, 70, WORLD, MPI_STATUS_IGNORE);
    }
}

static int on_query(void *calls, MPI_Status *status)
{
    strcat(calls, "q");
    MPI_Status_set_cancelled(status, 1);
    return MPI_Status_set_elements(status, MPI_DOUBLE, 3);
}

static int on_free(void *calls)
{
    return !strcat(calls, "f");
}

static int on_cancel(void *calls, int complete)
{
    return !strcat(calls, complete ? "C" : "c");
}

static void generalized(void)
{
    char calls[8] = "";
    MPI_Request request, copy;
    MPI_Status status;
    MPI_Grequest_start(on_query, on_free, on_cancel, calls, &request);
    MPI_Cancel(&request);
    MPI_Grequest_complete(request);
    MPI_Wait(&request, &status);
    CHECK(!strcmp(calls, "cqf") && ANSWER(MPI_Get_count, &status, MPI_DOUBLE) == 3);
    CHECK(ANSWER(MPI_Test_cancelled, &status));
    MPI_Grequest_start(on_query, on_free, on_cancel, calls, &request);
    copy = request;
    MPI_Request_free(&request);
    CHECK(!strcmp(calls, "cqf"));
    MPI_Grequest_complete(copy);
    CHECK(!strcmp(calls, "cqff"));
}

/* Rank 0 ends before its long messages have been asked for. */
static void sends_outlive_their_sender(void)
{
    MPI_Request request;
    MPI_Status status;
    if (me == 0) {
        fill(MOST, 80);
        MPI_Buffer_attach(attached, sizeof attached);
        MPI_Isend(out, MOST, MPI_INT, 1, 80, WORLD, &request);
        MPI_Request_free(&request);
        MPI_Bsend(out, MOST, MPI_INT, 1, 80, WORLD);
    }
    for (int i = 0; me == 1 && i < 2; i++) {
        t3e_compute(0.01);
        MPI_Recv(in, MOST, MPI_INT, 0, 80, WORLD, &status);
        verify(MOST, 80, &status);
    }
}

int main(void)
{
    static const int counts[] = {0, 1, 1000, MOST};
    MPI_Status status;
    void *detached;
    begin();
    MPI_Buffer_attach(attached, sizeof attached);
    for (int i = 0; i < COUNT(counts); i++) {
        modes(counts[i]);
        probes(counts[i]);
        cancels(counts[i]);
    }
    CHECK(ANSWER(MPI_Buffer_detach, &detached) == sizeof attached && detached == attached);
    for (int way = 0; way < 6; way++)
        completions(way);
    if (ranks > 1)
        synchronous_send_waits_for_its_receive();
    generalized();
    MPI_Sendrecv(out, 1, MPI_INT, MPI_PROC_NULL, 0, in, 1, MPI_INT, MPI_PROC_NULL, 0, WORLD, &status);
    CHECK(status.MPI_SOURCE == MPI_PROC_NULL && status.MPI_TAG == MPI_ANY_TAG &&
          !ANSWER(MPI_Get_count, &status, MPI_INT));
    if (ranks > 1)
        sends_outlive_their_sender();
    return end();
}
