/* Attributes, names, info, error handlers, the checking of arguments, and the profiling names. */
#include "check.h"

static char deleted[8];
static int heard_code, heard_comm, sends;

int MPI_Send(const void *buffer, int count, MPI_Datatype type, int to, int tag, MPI_Comm comm)
{
    sends++;
    return PMPI_Send(buffer, count, type, to, tag, comm);
}

static int on_delete(int object, int key, void *value, void *extra)
{
    CHECK(object && key && extra == deleted && !ANSWER(MPI_Comm_rank, MPI_COMM_SELF));
    strcat(deleted, value);
    return MPI_SUCCESS;
}

static void attributes(void)
{
    int copied, kept, typed, *limit;
    char *value, name[MPI_MAX_OBJECT_NAME];
    MPI_Keyval_create(MPI_DUP_FN, on_delete, &copied, deleted);
    MPI_Comm_create_keyval(MPI_COMM_NULL_COPY_FN, on_delete, &kept, deleted);
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, on_delete, &typed, deleted);
    MPI_Attr_put(MPI_COMM_SELF, copied, "a");
    MPI_Comm_set_attr(MPI_COMM_SELF, copied, "b");
    MPI_Comm_set_attr(MPI_COMM_SELF, kept, "c");
    MPI_Comm copy = ANSWER(MPI_Comm_dup, MPI_COMM_SELF);
    CHECK(!ANSWER(MPI_Attr_get, copy, kept, &value) && ANSWER(MPI_Attr_get, copy, copied, &value) &&
          *value == 'b');
    MPI_Comm_set_name(copy, "mine  ");
    CHECK(ANSWER(MPI_Comm_get_name, copy, name) == 4 && !strcmp(name, "mine"));
    CHECK(ANSWER(MPI_Type_get_name, MPI_2INT, name) && !strcmp(name, "MPI_2INT"));
    MPI_Comm_free_keyval(&copied);
    MPI_Comm_free(&copy);
    MPI_Type_set_attr(MPI_INT, typed, "d");
    MPI_Datatype type = ANSWER(MPI_Type_dup, MPI_INT);
    MPI_Type_delete_attr(MPI_INT, typed);
    CHECK(ANSWER(MPI_Type_get_attr, type, typed, &value) && *value == 'd');
    MPI_Type_free(&type);
    CHECK(!strcmp(deleted, "abdd"));
    CHECK(ANSWER(MPI_Comm_get_attr, WORLD, MPI_TAG_UB, &limit) && *limit >= 32767);
}

static void info(void)
{
    char text[MPI_MAX_INFO_KEY + 1];
    MPI_Info first, second;
    MPI_Info_create(&first);
    MPI_Info_set(first, "one", "1");
    MPI_Info_set(first, "two", "2");
    MPI_Info_set(first, "two", "twenty");
    MPI_Info_dup(first, &second);
    MPI_Info_free(&first);
    MPI_Info_delete(second, "one");
    first = ANSWER(MPI_Comm_get_info, ANSWER(MPI_Comm_dup_with_info, WORLD, second));
    CHECK(ANSWER(MPI_Info_get_nkeys, first) == 1 && !MPI_Info_get_nthkey(first, 0, text) &&
          !strcmp(text, "two"));
    CHECK(ANSWER(MPI_Info_get, first, "two", 3, text) && !strcmp(text, "twe"));
    CHECK(ANSWER(MPI_Info_get, MPI_INFO_ENV, "maxprocs", 9, text) && atoi(text) == ranks);
}

static void on_error(MPI_Comm *comm, int *code, ...)
{
    heard_comm = *comm;
    heard_code = *code;
}

static void handlers(void)
{
    char text[MPI_MAX_ERROR_STRING];
    int added, pair[2] = {1, 2}, room[2] = {0, 0};
    MPI_Errhandler handler = ANSWER(MPI_Comm_create_errhandler, on_error);
    MPI_Comm parent = ANSWER(MPI_Comm_split, MPI_COMM_SELF, 0, 0);
    MPI_Errhandler_set(parent, handler);
    MPI_Errhandler_free(&handler);
    MPI_Comm child = ANSWER(MPI_Comm_dup, parent);
    MPI_Comm_free(&parent);
    CHECK(MPI_Send(pair, 1, MPI_INT, 1, 0, child) == MPI_ERR_RANK && heard_code == MPI_ERR_RANK &&
          heard_comm == child);
    MPI_Add_error_class(&added);
    int code = ANSWER(MPI_Add_error_code, added);
    MPI_Add_error_string(code, "ours");
    MPI_Comm_call_errhandler(child, code);
    CHECK(heard_code == code && ANSWER(MPI_Error_class, code) == added &&
          ANSWER(MPI_Error_string, code, text) == 4);
    MPI_Request requests[2];
    MPI_Status statuses[2];
    MPI_Irecv(room, 1, MPI_INT, 0, 0, child, &requests[0]);
    MPI_Isend(pair, 2, MPI_INT, 0, 0, child, &requests[1]);
    CHECK(MPI_Waitall(2, requests, statuses) == MPI_ERR_IN_STATUS && room[0] == 1 && room[1] == 0);
    CHECK(statuses[0].MPI_ERROR == MPI_ERR_TRUNCATE && statuses[1].MPI_ERROR == MPI_SUCCESS);
}

static void arguments(void)
{
    int x = 0, made;
    void *memory;
    MPI_Comm_set_errhandler(WORLD, MPI_ERRORS_RETURN);
    MPI_Group all = ANSWER(MPI_Comm_group, WORLD);
    CHECK(MPI_Send(&x, -1, MPI_INT, 0, 0, WORLD) == MPI_ERR_COUNT);
    CHECK(MPI_Send(NULL, 1, MPI_INT, 0, 0, WORLD) == MPI_ERR_BUFFER);
    CHECK(MPI_Send(&x, 1, MPI_INT, 0, MPI_ANY_TAG, WORLD) == MPI_ERR_TAG);
    CHECK(MPI_Send(&x, 1, MPI_INT, MPI_ANY_SOURCE, 0, WORLD) == MPI_ERR_RANK);
    CHECK(MPI_Send(&x, 1, MPI_INT, 0, 0, MPI_COMM_NULL) == MPI_ERR_COMM);
    CHECK(MPI_Send(&x, 1, ANSWER(MPI_Type_contiguous, 1, MPI_INT), 0, 0, WORLD) == MPI_ERR_TYPE);
    CHECK(MPI_Bsend(&x, 1, MPI_INT, 0, 0, WORLD) == MPI_ERR_BUFFER);
    CHECK(MPI_Wait(&(MPI_Request){12345}, MPI_STATUS_IGNORE) == MPI_ERR_REQUEST);
    CHECK(MPI_Comm_rank(WORLD, NULL) == MPI_ERR_ARG);
    CHECK(MPI_Comm_free(&(MPI_Comm){WORLD}) == MPI_ERR_COMM);
    CHECK(MPI_Type_free(&(MPI_Datatype){MPI_INT}) == MPI_ERR_TYPE);
    CHECK(MPI_Type_hvector(1 << 30, 1, 1L << 40, MPI_INT, &made) == MPI_ERR_ARG);
    CHECK(MPI_Group_incl(all, 2, (int[]){0, 0}, &made) == MPI_ERR_RANK);
    CHECK(MPI_Dims_create(7, 2, (int[]){2, 0}) == MPI_ERR_DIMS);
    CHECK(MPI_Cartdim_get(WORLD, &x) == MPI_ERR_TOPOLOGY);
    CHECK(MPI_Attr_put(WORLD, MPI_TAG_UB, &x) == MPI_ERR_KEYVAL);
    CHECK(MPI_Pack(&x, 1, MPI_INT, &made, 3, &(int){0}, WORLD) == MPI_ERR_TRUNCATE);
    CHECK(MPI_Alloc_mem(1L << 40, MPI_INFO_NULL, &memory) == MPI_ERR_NO_MEM);
    CHECK(!MPI_Alloc_mem(100, MPI_INFO_NULL, &memory) && !MPI_Free_mem(memory) &&
          MPI_Free_mem(&x) == MPI_ERR_BASE);
    CHECK(sends == 7);
}

int main(void)
{
    int flag;
    CHECK(!MPI_Initialized(&flag) && !flag);
    begin();
    for (double start = MPI_Wtime(); MPI_Wtime() < start + 1e6 * MPI_Wtick();)
        continue;
    attributes();
    info();
    handlers();
    arguments();
    end();
    CHECK(!MPI_Finalized(&flag) && flag && !strcmp(deleted, "abddcb"));
    return 0;
}
