/* The reads and writes of MPI-IO. Each finds its place in one of four ways, is independent or collective, and
 * is blocking, nonblocking or split. */
#include "ipc/mpi/collectives.h"
#include "kernel/mpiio/access.h"

enum positioning { EXPLICIT, INDIVIDUAL, SHARED, ORDERED };
enum company { ALONE, TOGETHER };
enum direction { READS, WRITES };

struct arguments {
    enum positioning positioning;
    enum company company;
    enum direction direction;
    MPI_File file;
    MPI_Offset offset;
    const void *buffer;
    int count;
    MPI_Datatype type;
};

/* Moves the shared pointer on, at the cost of a call to the file server, and returns where it was. */
static int64_t shared_pointer_add(struct mpi_rank *mpi, struct mpi_file *file, int64_t etypes)
{
    file_size(mpi, file); /* the question and its answer cost what an fstat does */
    int64_t old = file->shared->pointer;
    file->shared->pointer += etypes;
    return old;
}

/* Collective: the ranks' data lies in the order of the ranks, from the shared pointer on. */
static int64_t ordered_place(struct mpi_rank *mpi, struct mpi_file *file, int64_t etypes)
{
    struct comm *comm = file->comm;
    SCRATCH int64_t *all = mpi_alloc(mpi, comm->size * sizeof *all);
    collective_run(allgather_new(mpi, comm, buffer_of_bytes(&etypes, sizeof etypes),
                                 (struct blocks){buffer_of_bytes(all, sizeof *all), NULL, comm->size}));
    int64_t before = 0, total = 0;
    for (int32_t rank = 0; rank < comm->size; total += all[rank++])
        before = rank == comm->rank ? total : before;
    int64_t start = comm->rank ? 0 : shared_pointer_add(mpi, file, total);
    coll_bcast(mpi, comm, &start, sizeof start, 0);
    return start + before;
}

static void require_random_access(struct mpi_rank *mpi, const struct mpi_file *file)
{
    MPI_REQUIRE(!(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION,
                "%s was opened with MPI_MODE_SEQUENTIAL, so it has only the shared pointer", file->name);
}

/* Pointers move when an access starts, by all that it asks for. */
static struct access *start(struct mpi_rank *mpi, const struct arguments *given)
{
    struct mpi_file *file = file_get(mpi, given->file);
    MPI_REQUIRE(given->company == ALONE || !file->split, MPI_ERR_OTHER,
                "a split collective has begun and not ended");
    MPI_REQUIRE(given->offset >= 0, MPI_ERR_ARG, "the offset is %lld", given->offset);
    if (given->positioning == EXPLICIT || given->positioning == INDIVIDUAL)
        require_random_access(mpi, file);
    struct access *access = access_new(mpi, file, buffer_get(mpi, given->buffer, given->count, given->type),
                                       given->direction == WRITES);
    int64_t etypes = access->bytes / file->view.etype_bytes, place = given->offset;
    if (given->positioning == INDIVIDUAL) {
        place = file->pointer;
        file->pointer += etypes;
    } else if (given->positioning == SHARED) {
        place = shared_pointer_add(mpi, file, etypes);
    } else if (given->positioning == ORDERED) {
        place = ordered_place(mpi, file, etypes);
    }
    access_start(access, place, given->company == TOGETHER);
    return access;
}

static int blocking(struct mpi_rank *mpi, const struct arguments *given, MPI_Status *status)
{
    access_wait(start(mpi, given), status);
    return MPI_SUCCESS;
}

static int nonblocking(struct mpi_rank *mpi, const struct arguments *given, MPI_Request *request)
{
    file_get(mpi, given->file);
    *OUT(request) = MPI_REQUEST_NULL;
    *request = handle_new(mpi, KIND_REQUEST, &start(mpi, given)->request);
    return MPI_SUCCESS;
}

static int split_begin(struct mpi_rank *mpi, const struct arguments *given)
{
    struct access *access = start(mpi, given);
    access->file->split = access;
    return MPI_SUCCESS;
}

static int split_end(struct mpi_rank *mpi, MPI_File handle, enum direction direction, MPI_Status *status)
{
    struct mpi_file *file = file_get(mpi, handle);
    MPI_REQUIRE(file->split && file->split->writes == (direction == WRITES), MPI_ERR_OTHER,
                "no such split collective has begun");
    access_wait(g_steal_pointer(&file->split), status);
    return MPI_SUCCESS;
}

/* clang-format off */
#define PARAMETERS_EXPLICIT(pointer) MPI_File file, MPI_Offset offset, pointer buffer, int count, MPI_Datatype type
#define PARAMETERS_INDIVIDUAL(pointer) MPI_File file, pointer buffer, int count, MPI_Datatype type
#define PARAMETERS_SHARED PARAMETERS_INDIVIDUAL
#define PARAMETERS_ORDERED PARAMETERS_INDIVIDUAL
#define OFFSET_EXPLICIT offset
#define OFFSET_INDIVIDUAL 0
#define OFFSET_SHARED 0
#define OFFSET_ORDERED 0
#define GIVEN(positioning, company, direction) \
    (&(struct arguments){positioning, company, direction, file, OFFSET_##positioning, buffer, count, type})

#define BLOCKING(name, pointer, positioning, company, direction) \
    int name(PARAMETERS_##positioning(pointer), MPI_Status *status) \
    { return blocking(mpi_enter(__func__), GIVEN(positioning, company, direction), status); }
#define NONBLOCKING(name, pointer, positioning, company, direction) \
    int name(PARAMETERS_##positioning(pointer), MPI_Request *request) \
    { return nonblocking(mpi_enter(__func__), GIVEN(positioning, company, direction), request); }
#define SPLIT(name, pointer, positioning, direction) \
    int name##_begin(PARAMETERS_##positioning(pointer)) \
    { return split_begin(mpi_enter(__func__), GIVEN(positioning, TOGETHER, direction)); } \
    int name##_end(MPI_File file, G_GNUC_UNUSED pointer buffer, MPI_Status *status) \
    { return split_end(mpi_enter(__func__), file, direction, status); }

#define FAMILY(verb, pointer, direction) \
    BLOCKING(MPI_File_##verb##_at, pointer, EXPLICIT, ALONE, direction) \
    BLOCKING(MPI_File_##verb##_at_all, pointer, EXPLICIT, TOGETHER, direction) \
    BLOCKING(MPI_File_##verb, pointer, INDIVIDUAL, ALONE, direction) \
    BLOCKING(MPI_File_##verb##_all, pointer, INDIVIDUAL, TOGETHER, direction) \
    BLOCKING(MPI_File_##verb##_shared, pointer, SHARED, ALONE, direction) \
    BLOCKING(MPI_File_##verb##_ordered, pointer, ORDERED, TOGETHER, direction) \
    NONBLOCKING(MPI_File_i##verb##_at, pointer, EXPLICIT, ALONE, direction) \
    NONBLOCKING(MPI_File_i##verb##_at_all, pointer, EXPLICIT, TOGETHER, direction) \
    NONBLOCKING(MPI_File_i##verb, pointer, INDIVIDUAL, ALONE, direction) \
    NONBLOCKING(MPI_File_i##verb##_all, pointer, INDIVIDUAL, TOGETHER, direction) \
    NONBLOCKING(MPI_File_i##verb##_shared, pointer, SHARED, ALONE, direction) \
    SPLIT(MPI_File_##verb##_at_all, pointer, EXPLICIT, direction) \
    SPLIT(MPI_File_##verb##_all, pointer, INDIVIDUAL, direction) \
    SPLIT(MPI_File_##verb##_ordered, pointer, ORDERED, direction)

FAMILY(read, void *, READS)
FAMILY(write, const void *, WRITES)
/* clang-format on */

/* Negative if the place would be before the start of the view. */
static int64_t sought(struct mpi_rank *mpi, const struct mpi_file *file, int64_t pointer, int64_t offset,
                      int whence)
{
    int64_t base = whence == MPI_SEEK_END   ? view_end(&file->view, file_size(mpi, file))
                   : whence == MPI_SEEK_CUR ? pointer
                                            : 0;
    int64_t place;
    return __builtin_add_overflow(base, offset, &place) ? -1 : place;
}

static struct mpi_file *seekable(struct mpi_rank *mpi, MPI_File handle, int whence)
{
    struct mpi_file *file = file_get(mpi, handle);
    require_random_access(mpi, file);
    MPI_REQUIRE(whence == MPI_SEEK_SET || whence == MPI_SEEK_CUR || whence == MPI_SEEK_END, MPI_ERR_ARG,
                "%d is not MPI_SEEK_SET, MPI_SEEK_CUR or MPI_SEEK_END", whence);
    return file;
}

int MPI_File_seek(MPI_File file, MPI_Offset offset, int whence)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_file *found = seekable(mpi, file, whence);
    int64_t place = sought(mpi, found, found->pointer, offset, whence);
    MPI_REQUIRE(place >= 0, MPI_ERR_ARG, "that place is before the start of the view");
    found->pointer = place;
    return MPI_SUCCESS;
}

int MPI_File_seek_shared(MPI_File file, MPI_Offset offset, int whence)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_file *found = seekable(mpi, file, whence);
    file_require_same(mpi, found->comm, offset, "offset");
    int64_t place = 0;
    if (!found->comm->rank) {
        place = sought(mpi, found, shared_pointer_add(mpi, found, 0), offset, whence);
        if (place >= 0)
            found->shared->pointer = place;
    }
    coll_bcast(mpi, found->comm, &place, sizeof place, 0);
    MPI_REQUIRE(place >= 0, MPI_ERR_ARG, "that place is before the start of the view");
    return MPI_SUCCESS;
}

int MPI_File_get_position_shared(MPI_File file, MPI_Offset *offset)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    int64_t place = shared_pointer_add(mpi, file_get(mpi, file), 0);
    *OUT(offset) = place;
    return MPI_SUCCESS;
}
