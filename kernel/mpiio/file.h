/* MPI-IO: an open file, and the accesses to it. It lies in the kernel's folder since it makes system calls.
 *
 *   file.c       opening, closing, sizes and hints
 *   view.c       which bytes of the file a rank sees
 *   datarep.c    how values are written there
 *   calls.c      the reads and writes, and the file pointers
 *   access.c     one read or write, as a schedule of the engine of collectives
 *   two_phase.c  the schedule of a collective one */
#pragma once

#include "ipc/coll/algorithms.h"

/* `bytes` of the file from `offset`, which lie at `place` in some packed data. */
struct file_run {
    int64_t offset, bytes, place;
};

struct file_runs {
    struct file_run *each;
    int64_t count, capacity;
};

/* Appends a run whose data follows that of the last, or lengthens the last if the two meet in the file. */
void runs_append(struct mpi_rank *mpi, struct file_runs *runs, int64_t offset, int64_t bytes);

/* Copies of a filetype, end to end from a displacement. Sizes are those in the file's representation. */
struct view {
    int64_t displacement;
    struct datatype *etype, *filetype; /* as the program gave them */
    const struct datarep *datarep;
    int64_t etype_bytes, tile_bytes, tile_extent;
    struct file_runs tile; /* the data of one filetype */
};

/* What the file server keeps for the ranks that opened a file together. */
struct shared_file {
    int32_t references;
    int64_t pointer; /* in etypes */
    bool is_locked;
    struct chain waiting; /* accesses that want the lock */
};

struct mpi_file {
    struct object object;
    struct comm *comm; /* its own, so that its messages meet no others */
    struct shared_file *shared;
    char *name;
    int descriptor, mode;
    bool is_atomic;
    struct view view;
    int64_t pointer; /* in etypes */

    /* Hints. */
    int32_t aggregators;
    int64_t window_bytes;
    bool gathers_reads, gathers_writes;

    int32_t under_way;    /* accesses */
    struct access *split; /* the split collective that has begun, or NULL */
};

/* All that follows is for the running rank, within a call, and may raise. */

/* Also makes the file's handler the one for this call's errors. */
struct mpi_file *file_get(struct mpi_rank *mpi, MPI_File handle);

/* The class of error for an errno. */
int file_error_class(int number);

/* Collective: raises unless all ranks give the same value, of which `what` is the name. */
void file_require_same(struct mpi_rank *mpi, struct comm *comm, int64_t value, const char *what);

void file_take_hints(struct mpi_rank *mpi, struct mpi_file *file, const struct info *info);
int64_t file_size(struct mpi_rank *mpi, const struct mpi_file *file);

/* A stream of bytes from the file's start. */
void view_init(struct mpi_rank *mpi, struct view *view);
void view_clear(struct view *view);

/* Where `bytes` of data lie, from that etype of the view on. */
struct file_runs view_runs(struct mpi_rank *mpi, const struct view *view, int64_t etype, int64_t bytes);

/* The first etype of the view that lies beyond a file of that size. */
int64_t view_end(const struct view *view, int64_t size_bytes);

const struct datarep *datarep_get(struct mpi_rank *mpi, const char *name);
const char *datarep_name(const struct datarep *datarep);
bool datarep_is_native(const struct datarep *datarep);

/* A type that is laid out as `type` is in a file. Release it. */
struct datatype *datarep_layout(struct mpi_rank *mpi, const struct datarep *datarep, struct datatype *type);

/* Between the buffer and its `bytes` in a file's form. Returns an error code. */
int datarep_convert(struct mpi_rank *mpi, const struct datarep *datarep, struct buffer buffer, char *data,
                    int64_t bytes, bool writes);
