/* strided [independent|collective] [PIECES] [BYTES]: the ranks' pieces lie in turn in one file, as the
 * columns of a matrix do. Each rank writes all of its own in one call of MPI-IO, and checks them afterwards.
 */
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(int argc, char **argv)
{
    int rank, size;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &size);
    const char *how = argc > 1 ? argv[1] : "collective";
    long pieces = argc > 2 ? strtol(argv[2], NULL, 10) : 64,
         bytes = argc > 3 ? strtol(argv[3], NULL, 10) : 4096;
    int is_collective = !strcmp(how, "collective");
    if ((!is_collective && strcmp(how, "independent") != 0) || pieces < 1 || bytes < 1 ||
        pieces > (16 << 20) / bytes) {
        if (rank == 0)
            fputs("usage: strided [independent|collective] [PIECES] [BYTES], with at most 16M a rank\n",
                  stderr);
        MPI_Finalize();
        return 2;
    }
    int total = (int)(pieces * bytes);
    char *data = malloc(2 * (size_t)total), *again = data + total;
    for (int i = 0; i < total; i++)
        data[i] = (char)(rank + i % 251);

    MPI_Datatype piece, every_nth;
    MPI_Type_contiguous((int)bytes, MPI_BYTE, &piece);
    MPI_Type_create_resized(piece, 0, size * bytes, &every_nth);
    MPI_Type_commit(&every_nth);
    MPI_File file;
    MPI_File_set_errhandler(MPI_FILE_NULL, MPI_ERRORS_ARE_FATAL);
    MPI_File_open(MPI_COMM_WORLD, "strided.tmp",
                  MPI_MODE_CREATE | MPI_MODE_EXCL | MPI_MODE_RDWR | MPI_MODE_DELETE_ON_CLOSE, MPI_INFO_NULL,
                  &file);
    MPI_File_set_view(file, rank * bytes, MPI_BYTE, every_nth, "native", MPI_INFO_NULL);

    double start = MPI_Wtime();
    (is_collective ? MPI_File_write_all : MPI_File_write)(file, data, total, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_Barrier(MPI_COMM_WORLD);
    double seconds = MPI_Wtime() - start;

    MPI_File_read_at_all(file, 0, again, total, MPI_BYTE, MPI_STATUS_IGNORE);
    MPI_File_close(&file);
    if (memcmp(data, again, total) != 0)
        MPI_Abort(MPI_COMM_WORLD, 1);
    if (rank == 0)
        printf("%s: %ld pieces of %ld bytes in %.3f s, %.1f MB/s\n", how, size * pieces, bytes, seconds,
               (double)size * total / seconds / 1e6);
    MPI_Type_free(&every_nth);
    MPI_Type_free(&piece);
    free(data);
    MPI_Finalize();
    return 0;
}
