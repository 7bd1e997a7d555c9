/* MPI-IO. What a file should hold is worked out by arithmetic, and read back with stdio. */
#include "check.h"

enum { COUNT_EACH = 1000, RDWR = MPI_MODE_CREATE | MPI_MODE_RDWR };

static MPI_Status status;
static int data[COUNT_EACH], again[2 * COUNT_EACH];

static MPI_File fresh(const char *window)
{
    MPI_Info info;
    MPI_File file;
    MPI_Info_create(&info);
    MPI_Info_set(info, "cb_buffer_size", window);
    MPI_Info_set(info, "cb_nodes", "3");
    CHECK(!MPI_File_open(WORLD, "data", RDWR | MPI_MODE_DELETE_ON_CLOSE, info, &file));
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    MPI_Info_free(&info);
    return file;
}

static size_t contents(void *place, size_t room)
{
    MPI_Barrier(WORLD);
    FILE *stream = fopen("data", "r");
    size_t bytes = fread(place, 1, room, stream);
    fclose(stream);
    MPI_Barrier(WORLD);
    return bytes;
}

static void write_by(int way, MPI_File file)
{
    MPI_Request request;
    if (way == 0) {
        MPI_File_write(file, data, COUNT_EACH, MPI_INT, &status);
    } else if (way == 1) {
        MPI_File_write_all(file, data, COUNT_EACH, MPI_INT, &status);
    } else if (way == 2) {
        MPI_File_write_at_all_begin(file, 0, data, COUNT_EACH, MPI_INT);
        MPI_File_write_at_all_end(file, data, &status);
    } else {
        MPI_File_iwrite_all(file, data, COUNT_EACH, MPI_INT, &request);
        MPI_Barrier(WORLD);
        MPI_Wait(&request, &status);
    }
}

/* Each rank has 5 ints in turn, and then comes a hole of 5. */
static void strided(int way, const char *window)
{
    MPI_File file = fresh(window);
    MPI_Datatype five, tile;
    int period = 5 * (ranks + 1), total = COUNT_EACH / 5 * period - 5;
    MPI_Type_contiguous(5, MPI_INT, &five);
    MPI_Type_create_resized(five, 0, period * 4L, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, me * 20L, MPI_INT, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&tile);
    MPI_Type_free(&five);
    for (int i = 0; i < COUNT_EACH; i++)
        data[i] = 1 + i / 5 * period + me * 5 + i % 5;
    write_by(way, file);
    CHECK(ANSWER(MPI_Get_count, &status, MPI_INT) == COUNT_EACH);

    int *all = calloc(total + 1, sizeof *all);
    CHECK(contents(all, (total + 1) * sizeof *all) == total * sizeof *all);
    for (int i = 0; i < total; i++)
        CHECK(all[i] == (i % period < 5 * ranks ? 1 + i : 0));
    free(all);

    MPI_Offset place;
    MPI_File_seek(file, -3, MPI_SEEK_END);
    MPI_File_get_position(file, &place);
    CHECK(place == COUNT_EACH - 3);
    MPI_File_get_byte_offset(file, 7, &place);
    CHECK(place == 4L * (period + me * 5 + 2));
    memset(again, -1, sizeof again);
    (way ? MPI_File_read_at_all : MPI_File_read_at)(file, 0, again, COUNT(again), MPI_INT, &status);
    CHECK(ANSWER(MPI_Get_count, &status, MPI_INT) == COUNT_EACH);
    CHECK(!memcmp(data, again, sizeof data) && again[COUNT_EACH] == -1);
    MPI_File_close(&file);
}

static void shared_pointer(void)
{
    MPI_File file = fresh("64");
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    for (int i = 0; i < me; i++)
        data[i] = me * (me - 1) / 2 + i;
    MPI_File_write_ordered(file, data, me, MPI_INT, &status);
    MPI_File_write_shared(file, &me, 1, MPI_INT, &status);
    int ordered = ranks * (ranks - 1) / 2, seen = 0;
    CHECK(contents(again, sizeof again) == (ordered + ranks) * sizeof(int));
    for (int i = 0; i < ordered; i++)
        CHECK(again[i] == i);
    for (int i = 0; i < ranks; i++)
        seen |= 1 << again[ordered + i];
    CHECK(seen == (1 << ranks) - 1);
    MPI_File_close(&file);
}

/* All write the same scattered places, half of them starting further on. One rank's data must win whole. */
static void atomic(void)
{
    MPI_File file = fresh("64");
    MPI_Datatype tile;
    MPI_Type_create_resized(MPI_INT, 0, 8, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, 0, MPI_INT, tile, "native", MPI_INFO_NULL);
    MPI_File_set_atomicity(file, 1);
    int first = me % 2 * 10;
    for (int i = 0; i < 40; i++)
        data[i] = me;
    MPI_File_write_at(file, first, data, 30 - first + me % 2 * 10, MPI_INT, &status);
    contents(again, sizeof again);
    for (int i = 20; i < 60; i += 2)
        CHECK(again[i] == again[20]);
    MPI_Type_free(&tile);
    MPI_File_close(&file);
}

static int negate(void *buffer, MPI_Datatype type, int count, void *in_file, MPI_Offset position,
                  void *writes)
{
    CHECK(type == MPI_INT && position == 0);
    for (int i = 0; i < count; i++) {
        if (*(int *)writes)
            ((short *)in_file)[i] = (short)-((int *)buffer)[i];
        else
            ((int *)buffer)[i] = -((short *)in_file)[i];
    }
    return MPI_SUCCESS;
}

static int two_bytes(MPI_Datatype type, MPI_Aint *extent, void *extra)
{
    *extent = 2;
    return MPI_SUCCESS;
}

/* A long has 4 bytes in external32, the highest first, and a vector's stride shrinks with it. */
static void representations(void)
{
    MPI_File file = fresh("64");
    MPI_Datatype tile;
    MPI_Type_vector(2, 1, 2, MPI_LONG, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, 0, MPI_LONG, tile, "external32", MPI_INFO_NULL);
    long values[] = {0x01020304, -2}, back[2];
    MPI_File_write_all(file, values, me ? 0 : 2, MPI_LONG, &status);
    CHECK(contents(again, sizeof again) == 12 && !memcmp(again, "\1\2\3\4\0\0\0\0\377\377\377\376", 12));
    MPI_File_read_at(file, 0, back, 2, MPI_LONG, &status);
    CHECK(ANSWER(MPI_Get_count, &status, MPI_LONG) == 2 && !memcmp(values, back, sizeof back));

    static int writes = 1;
    int seven = 7;
    MPI_Register_datarep("negated", negate, negate, two_bytes, &writes);
    MPI_File_set_size(file, 0);
    MPI_File_set_view(file, 0, MPI_INT, MPI_INT, "negated", MPI_INFO_NULL);
    MPI_File_write_at(file, me, &seven, 1, MPI_INT, &status);
    short stored[32];
    CHECK(contents(stored, sizeof stored) == 2UL * ranks && stored[me] == -7);
    writes = 0;
    MPI_File_read_at(file, right, again, 1, MPI_INT, &status);
    CHECK(again[0] == 7);
    MPI_Type_free(&tile);
    MPI_File_close(&file);
}

/* The disk works while the rank waits for something else. */
static void overlap(void)
{
    MPI_File file = fresh("64");
    MPI_Request request;
    double start = MPI_Wtime();
    MPI_File_iwrite_at(file, me * (long)sizeof data, data, COUNT_EACH, MPI_INT, &request);
    double started = MPI_Wtime();
    MPI_Wait(&request, &status);
    CHECK(started - start < 0.001 && MPI_Wtime() - start > 0.008); /* io.seek */
    MPI_File_close(&file);
}

static void errors(void)
{
    MPI_File file, other;
    CHECK(MPI_File_open(WORLD, "absent", MPI_MODE_RDONLY, MPI_INFO_NULL, &file) == MPI_ERR_NO_SUCH_FILE);
    CHECK(MPI_File_open(WORLD, "data", MPI_MODE_CREATE, MPI_INFO_NULL, &file) == MPI_ERR_AMODE);
    CHECK(MPI_File_write(file, data, 1, MPI_INT, &status) == MPI_ERR_FILE);
    file = fresh("64");
    CHECK(MPI_File_open(WORLD, "data", RDWR | MPI_MODE_EXCL, MPI_INFO_NULL, &other) == MPI_ERR_FILE_EXISTS);
    CHECK(!MPI_File_open(WORLD, "data", MPI_MODE_RDONLY, MPI_INFO_NULL, &other));
    CHECK(MPI_File_write(other, data, 1, MPI_INT, &status) == MPI_ERR_READ_ONLY);
    CHECK(MPI_File_seek(other, -1, MPI_SEEK_SET) == MPI_ERR_ARG);
    CHECK(MPI_File_set_view(other, 0, MPI_INT, MPI_INT, "cray", MPI_INFO_NULL) ==
          MPI_ERR_UNSUPPORTED_DATAREP);
    CHECK(ranks == 1 || MPI_File_set_atomicity(other, !me) == MPI_ERR_NOT_SAME);
    MPI_File_close(&other);
    MPI_File_close(&file);
    CHECK(MPI_File_delete("data", MPI_INFO_NULL) == MPI_ERR_NO_SUCH_FILE);
}

int main(int argc, char **argv)
{
    begin();
    if (argc > 1) {
        MPI_File file = fresh("64");
        if (me)
            MPI_File_write_all(file, data, 1, MPI_INT, &status);
        else
            MPI_Recv(data, 1, MPI_INT, 1, 0, WORLD, &status);
    }
    for (int way = 0; way < 4; way++)
        strided(way, way == 1 ? "1000000" : "333");
    shared_pointer();
    atomic();
    representations();
    overlap();
    errors();
    return end();
}
