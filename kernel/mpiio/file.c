/* Opening and closing files, and their sizes, modes and hints. */
#include "kernel/mpiio/file.h"

#include "ipc/mpi/collectives.h"
#include "kernel/proc/program_app.h"
#include "kernel/servers/file_server.h"
#include "kernel/servers/io_nodes.h"
#include "kernel/syscalls/file.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>

struct mpi_file *file_get(struct mpi_rank *mpi, MPI_File handle)
{
    /* A file's errors are only returned, and many programs never look. */
    if (handle == MPI_FILE_NULL)
        rank_warn(mpi->rank, "MPI_FILE_NULL", "%s was given MPI_FILE_NULL: did MPI_File_open fail?",
                  mpi->rank->call);
    struct mpi_file *file = handle_find(mpi, KIND_FILE, handle);
    mpi_blame(mpi, file ? &file->object : null_file(mpi));
    return handle_get(mpi, KIND_FILE, handle);
}

int file_error_class(int number)
{
    static const struct {
        int number, error_class;
    } classes[] = {
        {ENOENT, MPI_ERR_NO_SUCH_FILE},   {EEXIST, MPI_ERR_FILE_EXISTS}, {EACCES, MPI_ERR_ACCESS},
        {EPERM, MPI_ERR_ACCESS},          {ENOSPC, MPI_ERR_NO_SPACE},    {EDQUOT, MPI_ERR_QUOTA},
        {EROFS, MPI_ERR_READ_ONLY},       {EISDIR, MPI_ERR_BAD_FILE},    {ENOTDIR, MPI_ERR_BAD_FILE},
        {ENAMETOOLONG, MPI_ERR_BAD_FILE}, {ELOOP, MPI_ERR_BAD_FILE},     {EBUSY, MPI_ERR_FILE_IN_USE}};
    for (size_t i = 0; i < G_N_ELEMENTS(classes); i++) {
        if (classes[i].number == number)
            return classes[i].error_class;
    }
    return MPI_ERR_IO;
}

/* `result` is a system call's. */
static void check(struct mpi_rank *mpi, int64_t result, const char *verb, const char *name)
{
    MPI_REQUIRE(result >= 0, file_error_class((int)-result), "cannot %s %s: %s", verb, name,
                g_strerror((int)-result));
}

/* Collective: replaces each value by the least that any rank gave. */
static void take_least(struct mpi_rank *mpi, struct comm *comm, int64_t *values, int count)
{
    struct reducer least = reducer_predefined(MPI_MIN, MPI_INT64_T);
    struct buffer buffer = {(char *)values, count, least.item};
    struct collective *coll = reduction_new(mpi, comm, least, buffer, NO_ROOT);
    plan_allreduce(coll, buffer, buffer);
    collective_run(coll);
}

/* Collective: if one rank's system call failed, all raise. */
static void check_all(struct mpi_rank *mpi, struct comm *comm, int64_t result, const char *verb,
                      const char *name)
{
    take_least(mpi, comm, &result, 1);
    check(mpi, result, verb, name);
}

void file_require_same(struct mpi_rank *mpi, struct comm *comm, int64_t value, const char *what)
{
    int64_t bounds[] = {value, ~value};
    take_least(mpi, comm, bounds, 2);
    MPI_REQUIRE(bounds[0] == ~bounds[1], MPI_ERR_NOT_SAME, "the ranks did not all give the same %s", what);
}

static int64_t number_hint(const struct info *info, const char *key, int64_t most, int64_t old)
{
    const char *text = info_value(info, key);
    gint64 value;
    return text && g_ascii_string_to_signed(text, 10, 1, INT64_MAX, &value, NULL) ? MIN(value, most) : old;
}

static bool switch_hint(const struct info *info, const char *key, bool old)
{
    const char *text = info_value(info, key);
    return text ? choice_index("false|disable", text) < 0 : old;
}

/* Rank 0's hints hold for all, since a collective access needs the ranks to agree on them. */
void file_take_hints(struct mpi_rank *mpi, struct mpi_file *file, const struct info *info)
{
    int64_t hints[] = {
        number_hint(info, "cb_nodes", file->comm->size, file->aggregators),
        number_hint(info, "cb_buffer_size", INT32_MAX, file->window_bytes),
        switch_hint(info, "romio_cb_read", switch_hint(info, "collective_buffering", file->gathers_reads)),
        switch_hint(info, "romio_cb_write", switch_hint(info, "collective_buffering", file->gathers_writes))};
    coll_bcast(mpi, file->comm, hints, sizeof hints, 0);
    file->aggregators = (int32_t)hints[0];
    file->window_bytes = hints[1];
    file->gathers_reads = hints[2];
    file->gathers_writes = hints[3];
}

static int64_t disk_count(const struct mpi_rank *mpi)
{
    const struct io *io = machine_part(program_app_of(mpi->rank)->app.machine, "io");
    return io->disk_count;
}

int MPI_File_set_info(MPI_File file, MPI_Info info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_file *found = file_get(mpi, file);
    file_take_hints(mpi, found, info_get(mpi, info));
    return MPI_SUCCESS;
}

static void set_number(struct mpi_rank *mpi, struct info *info, const char *key, int64_t value)
{
    char text[24];
    g_snprintf(text, sizeof text, "%" PRId64, value);
    info_set(mpi, info, key, text);
}

int MPI_File_get_info(MPI_File file, MPI_Info *info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct mpi_file *found = file_get(mpi, file);
    struct info *hints = info_copy(mpi, NULL);
    info_set(mpi, hints, "filename", found->name);
    info_set(mpi, hints, "collective_buffering",
             found->gathers_reads || found->gathers_writes ? "true" : "false");
    info_set(mpi, hints, "romio_cb_read", found->gathers_reads ? "enable" : "disable");
    info_set(mpi, hints, "romio_cb_write", found->gathers_writes ? "enable" : "disable");
    set_number(mpi, hints, "cb_nodes", found->aggregators);
    set_number(mpi, hints, "cb_buffer_size", found->window_bytes);
    set_number(mpi, hints, "striping_unit", FILE_STRIPE_BYTES);
    set_number(mpi, hints, "striping_factor", disk_count(mpi));
    *OUT(info) = handle_new(mpi, KIND_INFO, hints);
    return MPI_SUCCESS;
}

static int open_flags(struct mpi_rank *mpi, int mode)
{
    int direction = mode & (MPI_MODE_RDONLY | MPI_MODE_WRONLY | MPI_MODE_RDWR);
    MPI_REQUIRE(direction && !(direction & (direction - 1)), MPI_ERR_AMODE,
                "the mode needs exactly one of MPI_MODE_RDONLY, MPI_MODE_WRONLY and MPI_MODE_RDWR");
    MPI_REQUIRE(direction != MPI_MODE_RDONLY || !(mode & (MPI_MODE_CREATE | MPI_MODE_EXCL)), MPI_ERR_AMODE,
                "MPI_MODE_RDONLY cannot go with MPI_MODE_CREATE or MPI_MODE_EXCL");
    MPI_REQUIRE(direction != MPI_MODE_RDWR || !(mode & MPI_MODE_SEQUENTIAL), MPI_ERR_AMODE,
                "MPI_MODE_RDWR cannot go with MPI_MODE_SEQUENTIAL");
    return direction == MPI_MODE_RDONLY ? O_RDONLY : direction == MPI_MODE_WRONLY ? O_WRONLY : O_RDWR;
}

/* Rank 0 goes first, so that it alone creates the file. Returns the descriptor, or raises in all ranks. */
static int open_everywhere(struct mpi_rank *mpi, struct comm *comm, const char *name, int mode)
{
    file_require_same(mpi, comm, mode, "access mode");
    int flags = open_flags(mpi, mode), descriptor = 0;
    int creation = mode & MPI_MODE_CREATE ? O_CREAT | (mode & MPI_MODE_EXCL ? O_EXCL : 0) : 0;
    if (!comm->rank)
        descriptor = file_open(mpi->rank, name, flags | creation, 0666);
    check_all(mpi, comm, descriptor, "open", name);
    if (comm->rank)
        descriptor = file_open(mpi->rank, name, flags, 0);
    int64_t worst = descriptor;
    take_least(mpi, comm, &worst, 1);
    if (worst < 0 && descriptor >= 0)
        file_close(mpi->rank, descriptor);
    check(mpi, worst, "open", name);
    return descriptor;
}

int64_t file_size(struct mpi_rank *mpi, const struct mpi_file *file)
{
    struct stat status;
    check(mpi, file_fstat(mpi->rank, file->descriptor, &status), "find the size of", file->name);
    return status.st_size;
}

/* Rank 0 makes it, and a message names it by its address. */
static void share(struct mpi_rank *mpi, struct mpi_file *file)
{
    struct {
        struct shared_file *shared;
        int64_t start;
    } news = {0};
    if (!file->comm->rank) {
        news.start = file->mode & MPI_MODE_APPEND ? file_size(mpi, file) : 0;
        news.shared = mpi_alloc(mpi, sizeof *news.shared);
        *news.shared = (struct shared_file){.references = file->comm->size, .pointer = news.start};
        list_init(&news.shared->waiting);
    }
    coll_bcast(mpi, file->comm, &news, sizeof news, 0);
    file->shared = news.shared;
    file->pointer = news.start;
}

/* Programs written for ROMIO may name the kind of file system first. */
static const char *path_of(struct mpi_rank *mpi, const char *name)
{
    MPI_REQUIRE(name && *name, MPI_ERR_BAD_FILE, "the file has no name");
    return g_str_has_prefix(name, "ufs:") || g_str_has_prefix(name, "nfs:") ? strchr(name, ':') + 1 : name;
}

int MPI_File_open(MPI_Comm comm, const char *name, int mode, MPI_Info info, MPI_File *file)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    mpi_blame(mpi, null_file(mpi));
    *OUT(file) = MPI_FILE_NULL;
    struct comm *parent = intracomm_get(mpi, comm);
    const struct info *hints = info_get(mpi, info);
    const char *path = path_of(mpi, name);
    int descriptor = open_everywhere(mpi, parent, path, mode);
    struct mpi_file *made = mpi_alloc(mpi, sizeof *made);
    *made = (struct mpi_file){.comm = comm_new(mpi, parent->group, NULL, context_next(parent)),
                              .name = mpi_copy(mpi, path, strlen(path) + 1),
                              .descriptor = descriptor,
                              .mode = mode,
                              .aggregators = (int32_t)MIN(parent->size, disk_count(mpi)),
                              .window_bytes = FILE_STRIPE_BYTES,
                              .gathers_reads = true,
                              .gathers_writes = true};
    made->comm->object.name = mpi_copy(mpi, path, strlen(path) + 1);
    view_init(mpi, &made->view);
    share(mpi, made);
    file_take_hints(mpi, made, hints);
    errhandler_assign(&made->object.errhandler, null_file(mpi)->errhandler);
    *file = made->object.handle = handle_new(mpi, KIND_FILE, made);
    return MPI_SUCCESS;
}

static int32_t describe_drain(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for its nonblocking reads and writes of the file");
    return -1;
}

static void drain(struct mpi_rank *mpi, const struct mpi_file *file)
{
    static const struct wait wait = {describe_drain};
    MPI_REQUIRE(!file->split, MPI_ERR_OTHER, "a split collective has begun and not ended");
    while (file->under_way)
        mpi_block(mpi, &wait);
}

int MPI_File_close(MPI_File *file)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_file *found = file_get(mpi, *OUT(file));
    drain(mpi, found);
    int result = file_close(mpi->rank, found->descriptor);
    coll_barrier(mpi, found->comm);
    if (found->mode & MPI_MODE_DELETE_ON_CLOSE) {
        if (!found->comm->rank)
            file_unlink(mpi->rank, found->name);
        coll_barrier(mpi, found->comm);
    }
    check(mpi, result, "close", found->name);
    if (!--found->shared->references)
        mpi_free(found->shared);
    handle_free(mpi, *file);
    *file = MPI_FILE_NULL;
    view_clear(&found->view);
    comm_release(mpi, found->comm);
    object_clear(&found->object);
    mpi_free(found->name);
    mpi_free(found);
    return MPI_SUCCESS;
}

int MPI_File_delete(const char *name, MPI_Info info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    mpi_blame(mpi, null_file(mpi));
    info_get(mpi, info);
    check(mpi, file_unlink(mpi->rank, path_of(mpi, name)), "delete", name);
    return MPI_SUCCESS;
}

static int resize(struct mpi_rank *mpi, MPI_File handle, int64_t bytes,
                  int (*change)(struct rank *rank, int descriptor, off_t length))
{
    const struct mpi_file *file = file_get(mpi, handle);
    file_require_same(mpi, file->comm, bytes, "size");
    MPI_REQUIRE(bytes >= 0, MPI_ERR_ARG, "the size is %" PRId64, bytes);
    MPI_REQUIRE(!(file->mode & MPI_MODE_RDONLY), MPI_ERR_READ_ONLY, "%s was opened with MPI_MODE_RDONLY",
                file->name);
    MPI_REQUIRE(!(file->mode & MPI_MODE_SEQUENTIAL), MPI_ERR_UNSUPPORTED_OPERATION,
                "%s was opened with MPI_MODE_SEQUENTIAL", file->name);
    check_all(mpi, file->comm, file->comm->rank ? 0 : change(mpi->rank, file->descriptor, bytes), "resize",
              file->name);
    return MPI_SUCCESS;
}

int MPI_File_set_size(MPI_File file, MPI_Offset bytes)
{
    return resize(mpi_enter(__func__), file, bytes, file_ftruncate);
}

int MPI_File_preallocate(MPI_File file, MPI_Offset bytes)
{
    return resize(mpi_enter(__func__), file, bytes, file_extend);
}

int MPI_File_sync(MPI_File file)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct mpi_file *found = file_get(mpi, file);
    drain(mpi, found);
    check(mpi, file_fsync(mpi->rank, found->descriptor), "sync", found->name);
    return MPI_SUCCESS;
}

int MPI_File_set_atomicity(MPI_File file, int flag)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_file *found = file_get(mpi, file);
    file_require_same(mpi, found->comm, flag != 0, "flag");
    found->is_atomic = flag;
    return MPI_SUCCESS;
}

#define QUERY(name, result_type, answer)                                                                     \
    int name(MPI_File handle, result_type *result)                                                           \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        const struct mpi_file *file = file_get(mpi, handle);                                                 \
        *OUT(result) = answer;                                                                               \
        return MPI_SUCCESS;                                                                                  \
    }

QUERY(MPI_File_get_size, MPI_Offset, file_size(mpi, file))
QUERY(MPI_File_get_group, MPI_Group, group_handle(mpi, file->comm->group))
QUERY(MPI_File_get_amode, int, file->mode)
QUERY(MPI_File_get_atomicity, int, file->is_atomic)
QUERY(MPI_File_get_position, MPI_Offset, file->pointer)
