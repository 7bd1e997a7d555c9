/* Making and freeing windows, and finding memory in them. */
#include "ipc/mpi/rma/window.h"

#include "ipc/check/check.h"
#include "ipc/coll/algorithms.h"
#include "ipc/mpi/collectives.h"
#include "ipc/rank_memory.h"

#include <string.h>

PARAM(slice, "mpi.window_slice", PARAM_DURATION, "10us",
      "How far a rank that has a window may run ahead of the clock", .least = 100, .most = SECOND);

enum { WINDOW_ALIGNMENT = 64 };

struct rma_rank {
    int32_t windows;
    time_ns short_slice_ns, usual_slice_ns;
};

/* Others write this rank's memory, and it should see that soon even if it only spins on a word. */
static void count_window(struct mpi_rank *mpi, int change)
{
    struct task *task = &mpi->rank->task;
    if (!mpi->rma) {
        mpi->rma = mpi_alloc(mpi, sizeof *mpi->rma);
        mpi->rma->short_slice_ns = params_integer(mpi->rank->world->params, "mpi.window_slice");
    }
    struct rma_rank *rma = mpi->rma;
    if (!rma->windows) {
        rma->usual_slice_ns = task->slice_ns;
        task_set_slice(task, MIN(task->slice_ns, rma->short_slice_ns));
    }
    rma->windows += change;
    task->onlookers += change;
    if (!rma->windows && !mpi->rank->shmem)
        task_set_slice(task, rma->usual_slice_ns);
}

struct window *window_get(struct mpi_rank *mpi, MPI_Win handle)
{
    struct window *window = handle_get(mpi, KIND_WIN, handle);
    mpi_blame(mpi, &window->object);
    return window;
}

void window_check_rank(const struct window *window, int rank)
{
    struct mpi_rank *mpi = window->mpi;
    MPI_REQUIRE(rank >= 0 && rank < window->comm->size, MPI_ERR_RANK,
                "the target is %d, but the window's ranks are 0 to %d", rank, window->comm->size - 1);
}

static int32_t page_count(const struct window *window)
{
    return (window->comm->size + TARGETS_A_PAGE - 1) / TARGETS_A_PAGE;
}

struct target *window_target(struct window *window, int32_t rank)
{
    struct target **page = &window->pages[rank / TARGETS_A_PAGE];
    if (G_UNLIKELY(!*page))
        *page = mpi_alloc(window->mpi, TARGETS_A_PAGE * sizeof **page);
    return &(*page)[rank % TARGETS_A_PAGE];
}

/* The number of regions that start at or below an address. */
static int32_t regions_up_to(const struct window *window, uintptr_t address)
{
    int32_t low = 0, high = window->region_count;
    while (low < high) {
        int32_t middle = low + (high - low) / 2;
        if (window->regions[middle].start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static bool is_attached(const struct window *window, uintptr_t start, uintptr_t end)
{
    for (int32_t i = regions_up_to(window, start) - 1;
         i >= 0 && i < window->region_count && window->regions[i].start <= start; i++) {
        start = MAX(start, window->regions[i].end);
        if (start >= end)
            return true;
    }
    return false;
}

static bool run_is_attached(void *window, char *address, int64_t count, const struct datatype *type)
{
    return is_attached(window, (uintptr_t)address,
                       (uintptr_t)address + (count - 1) * type->extent + type->true_ub);
}

struct buffer window_place(const struct window *window, int32_t rank, MPI_Aint place, int count,
                           MPI_Datatype type)
{
    struct mpi_rank *mpi = window->mpi;
    struct window *target = window->roster->windows[rank];
    struct buffer buffer = buffer_get(mpi, window, count, type);
    __int128 offset = (__int128)place * target->unit, reach = (__int128)(count - 1) * buffer.type->extent;
    buffer.base = (char *)((uintptr_t)target->base + (uintptr_t)offset);
    if (!buffer_bytes(buffer))
        return buffer;
    __int128 low = offset + buffer.type->true_lb + MIN(reach, 0),
             high = offset + buffer.type->true_ub + MAX(reach, 0);
    if (target->flavor == MPI_WIN_FLAVOR_DYNAMIC)
        MPI_REQUIRE(is_attached(target, (uintptr_t)low, (uintptr_t)high) ||
                        buffer_walk(buffer, run_is_attached, target),
                    MPI_ERR_RMA_RANGE, "rank %d has not attached that memory to the window", rank);
    else
        MPI_REQUIRE(low >= 0 && high <= target->bytes, MPI_ERR_RMA_RANGE,
                    "bytes %" PRId64 " to %" PRId64 " are outside rank %d's window, which has %ld",
                    (int64_t)low, (int64_t)(high - 1), rank, target->bytes);
    return buffer;
}

static void set_hints(struct window *window, const struct info *hints)
{
    static const char *const defaults[][2] = {{"no_locks", "false"},
                                              {"accumulate_ordering", "rar,raw,war,waw"},
                                              {"accumulate_ops", "same_op_no_op"},
                                              {"same_size", "false"},
                                              {"same_disp_unit", "false"},
                                              {"alloc_shared_noncontig", "false"}};
    for (size_t i = 0; i < G_N_ELEMENTS(defaults); i++) {
        const char *key = defaults[i][0], *value = info_value(hints, key);
        if (value || !info_value(window->info, key))
            info_set(window->mpi, window->info, key, value ? value : defaults[i][1]);
    }
}

/* A broadcast and a barrier, after which every rank's window is on the roster. */
static void enrol(struct window *window, struct comm *parent)
{
    struct mpi_rank *mpi = window->mpi;
    if (!parent->rank) {
        window->roster = mpi_alloc(mpi, sizeof *window->roster + parent->size * sizeof window);
        window->roster->remaining = parent->size;
    }
    coll_bcast(mpi, parent, &window->roster, sizeof window->roster, 0);
    window->roster->windows[parent->rank] = window;
    coll_barrier(mpi, window->comm);
}

/* The parts of a shared window lie end to end, in one block that is rank 0's. */
static bool owns_memory(const struct window *window)
{
    return window->flavor == MPI_WIN_FLAVOR_ALLOCATE ||
           (window->flavor == MPI_WIN_FLAVOR_SHARED && !window->comm->rank);
}

/* Collective: returns this rank's part. */
static char *allocate_shared(struct mpi_rank *mpi, struct comm *comm, int64_t bytes)
{
    SCRATCH int64_t *sizes = mpi_alloc(mpi, comm->size * sizeof *sizes);
    collective_run(allgather_new(mpi, comm, buffer_of_bytes(&bytes, sizeof bytes),
                                 (struct blocks){buffer_of_bytes(sizes, sizeof bytes), NULL, comm->size}));
    int64_t before = 0, total = 0;
    for (int32_t rank = 0; rank < comm->size; rank++) {
        before = rank == comm->rank ? total : before;
        total += MIN(sizes[rank], INT64_MAX - total);
    }
    char *block = total && !comm->rank ? rank_alloc(mpi->rank, total, WINDOW_ALIGNMENT) : NULL;
    coll_bcast(mpi, comm, &block, sizeof block, 0);
    MPI_REQUIRE(block || !total, MPI_ERR_NO_MEM, "its PE has no room for a window of %" PRId64 " bytes",
                total);
    return block ? block + before : NULL;
}

static struct window *window_new(struct mpi_rank *mpi, struct comm *comm, MPI_Info info, int flavor,
                                 void *base, MPI_Aint bytes, int unit)
{
    const struct info *hints = info_get(mpi, info);
    MPI_REQUIRE(bytes >= 0, MPI_ERR_SIZE, "the window's size is %ld", bytes);
    MPI_REQUIRE(unit > 0, MPI_ERR_DISP, "the displacement unit is %d", unit);
    if (flavor == MPI_WIN_FLAVOR_SHARED) {
        base = allocate_shared(mpi, comm, bytes);
    } else if (flavor == MPI_WIN_FLAVOR_ALLOCATE && bytes) {
        base = rank_alloc(mpi->rank, bytes, WINDOW_ALIGNMENT);
        MPI_REQUIRE(base, MPI_ERR_NO_MEM, "its PE has no room for a window of %ld bytes", bytes);
    }
    struct window *window = mpi_alloc(mpi, sizeof *window);
    *window = (struct window){.mpi = mpi,
                              .comm = comm_new(mpi, comm->group, NULL, context_next(comm)),
                              .info = info_copy(mpi, NULL),
                              .base = base,
                              .bytes = bytes,
                              .unit = unit,
                              .flavor = flavor,
                              .writer = -1};
    if (flavor == MPI_WIN_FLAVOR_CREATE && bytes && is_checked(mpi->rank))
        window->was_block = check_window_start(mpi->rank, buffer_of_bytes(base, bytes));
    window->pages = mpi_alloc(mpi, page_count(window) * sizeof *window->pages);
    list_init(&window->lock_queue);
    set_hints(window, hints);
    enrol(window, comm);
    count_window(mpi, 1);
    window->object.handle = handle_new(mpi, KIND_WIN, window);
    attribute_preset(mpi, &window->object, MPI_WIN_BASE, base);
    struct window_attributes *shown = window->shown = rank_lend(mpi->rank, sizeof *shown);
    *shown = (struct window_attributes){bytes, unit, flavor, MPI_WIN_UNIFIED};
    attribute_preset(mpi, &window->object, MPI_WIN_SIZE, &shown->bytes);
    attribute_preset(mpi, &window->object, MPI_WIN_DISP_UNIT, &shown->unit);
    attribute_preset(mpi, &window->object, MPI_WIN_CREATE_FLAVOR, &shown->flavor);
    attribute_preset(mpi, &window->object, MPI_WIN_MODEL, &shown->model);
    return window;
}

int MPI_Win_create(void *base, MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    *OUT(win) = MPI_WIN_NULL;
    *win = window_new(mpi, parent, info, MPI_WIN_FLAVOR_CREATE, base, bytes, unit)->object.handle;
    return MPI_SUCCESS;
}

int MPI_Win_create_dynamic(MPI_Info info, MPI_Comm comm, MPI_Win *win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    *OUT(win) = MPI_WIN_NULL;
    *win = window_new(mpi, parent, info, MPI_WIN_FLAVOR_DYNAMIC, MPI_BOTTOM, 0, 1)->object.handle;
    return MPI_SUCCESS;
}

static void allocate(struct mpi_rank *mpi, struct comm *comm, MPI_Info info, int flavor, MPI_Aint bytes,
                     int unit, void **base, MPI_Win *win)
{
    *OUT(base) = NULL;
    *OUT(win) = MPI_WIN_NULL;
    const struct window *window = window_new(mpi, comm, info, flavor, NULL, bytes, unit);
    *base = window->base;
    *win = window->object.handle;
}

int MPI_Win_allocate(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    allocate(mpi, intracomm_get(mpi, comm), info, MPI_WIN_FLAVOR_ALLOCATE, bytes, unit, base, win);
    return MPI_SUCCESS;
}

int MPI_Win_allocate_shared(MPI_Aint bytes, int unit, MPI_Info info, MPI_Comm comm, void *base, MPI_Win *win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct comm *parent = intracomm_get(mpi, comm);
    for (int32_t rank = 0; rank < parent->size; rank++)
        MPI_REQUIRE(mpi->rank->world->ranks[group_at(parent->group, rank)].endpoint.pe ==
                        mpi->rank->endpoint.pe,
                    MPI_ERR_RMA_SHARED,
                    "PEs share no memory, so the communicator must come from MPI_Comm_split_type");
    allocate(mpi, parent, info, MPI_WIN_FLAVOR_SHARED, bytes, unit, base, win);
    return MPI_SUCCESS;
}

int MPI_Win_shared_query(MPI_Win win, int rank, MPI_Aint *bytes, int *unit, void *base)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct window *window = window_get(mpi, win);
    MPI_REQUIRE(window->flavor == MPI_WIN_FLAVOR_SHARED, MPI_ERR_RMA_FLAVOR,
                "the window was not made by MPI_Win_allocate_shared");
    if (rank != MPI_PROC_NULL)
        window_check_rank(window, rank);
    struct window *const *all = window->roster->windows;
    int32_t last = window->comm->size - 1;
    window = all[MAX(rank, 0)];
    for (int32_t i = 1; rank == MPI_PROC_NULL && !window->bytes && i <= last; i++)
        window = all[i]; /* the lowest rank that has any memory */
    *OUT(bytes) = window->bytes;
    *OUT(unit) = window->unit;
    *(void **)OUT(base) = window->base;
    return MPI_SUCCESS;
}

static struct window *dynamic_get(struct mpi_rank *mpi, MPI_Win win)
{
    struct window *window = window_get(mpi, win);
    MPI_REQUIRE(window->flavor == MPI_WIN_FLAVOR_DYNAMIC, MPI_ERR_RMA_FLAVOR,
                "the window was not made by MPI_Win_create_dynamic");
    return window;
}

int MPI_Win_attach(MPI_Win win, void *base, MPI_Aint bytes)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = dynamic_get(mpi, win);
    MPI_REQUIRE(bytes >= 0, MPI_ERR_SIZE, "the size is %ld", bytes);
    struct region region = {(uintptr_t)base, (uintptr_t)base + bytes};
    int32_t at = regions_up_to(window, region.start);
    MPI_REQUIRE((!at || window->regions[at - 1].end <= region.start) &&
                    (at == window->region_count || region.end <= window->regions[at].start),
                MPI_ERR_RMA_ATTACH, "some of that memory is attached already");
    if (window->region_count == window->region_capacity) {
        window->region_capacity = MAX(4, 2 * window->region_capacity);
        window->regions = mpi_resize(mpi, window->regions, window->region_capacity * sizeof region);
    }
    memmove(&window->regions[at + 1], &window->regions[at], (window->region_count++ - at) * sizeof region);
    window->regions[at] = region;
    return MPI_SUCCESS;
}

int MPI_Win_detach(MPI_Win win, const void *base)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = dynamic_get(mpi, win);
    int32_t at = regions_up_to(window, (uintptr_t)base) - 1;
    MPI_REQUIRE(at >= 0 && window->regions[at].start == (uintptr_t)base, MPI_ERR_BASE,
                "no memory was attached at that address");
    memmove(&window->regions[at], &window->regions[at + 1],
            (--window->region_count - at) * sizeof(struct region));
    return MPI_SUCCESS;
}

static void window_destroy(struct window *window)
{
    struct mpi_rank *mpi = window->mpi;
    if (!--window->roster->remaining)
        mpi_free(window->roster);
    for (int32_t i = 0; i < page_count(window); i++)
        mpi_free(window->pages[i]);
    if (owns_memory(window) && window->base)
        rank_free(mpi->rank, window->base);
    rank_take_back(mpi->rank, window->shown);
    count_window(mpi, -1);
    mpi->blamed = NULL;
    handle_free(mpi, window->object.handle);
    object_clear(&window->object);
    info_free(window->info);
    comm_release(mpi, window->comm);
    mpi_free(window->pages);
    mpi_free(window->regions);
    mpi_free(window);
}

int MPI_Win_free(MPI_Win *win)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, *OUT(win));
    MPI_REQUIRE(!window->locks && !window->locked_all, MPI_ERR_RMA_SYNC,
                "it still holds a lock on the window");
    MPI_REQUIRE(!window->started, MPI_ERR_RMA_SYNC, "MPI_Win_start has had no MPI_Win_complete");
    MPI_REQUIRE(!window->posted, MPI_ERR_RMA_SYNC, "MPI_Win_post has had no MPI_Win_wait");
    MPI_REQUIRE(!window->fence_used, MPI_ERR_RMA_SYNC, "its last transfers have had no MPI_Win_fence");
    if (window->flavor == MPI_WIN_FLAVOR_CREATE && window->bytes && is_checked(mpi->rank))
        check_window_end(mpi->rank, buffer_of_bytes(window->base, window->bytes), window->was_block);
    attributes_delete(mpi, &window->object);
    window_flush(window, &window->all);
    coll_barrier(mpi, window->comm);
    window_destroy(window);
    *win = MPI_WIN_NULL;
    return MPI_SUCCESS;
}

int MPI_Win_get_group(MPI_Win win, MPI_Group *group)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct window *window = window_get(mpi, win);
    *OUT(group) = group_handle(mpi, window->comm->group);
    return MPI_SUCCESS;
}

int MPI_Win_set_info(MPI_Win win, MPI_Info info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct window *window = window_get(mpi, win);
    set_hints(window, info_get(mpi, info));
    return MPI_SUCCESS;
}

int MPI_Win_get_info(MPI_Win win, MPI_Info *info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct window *window = window_get(mpi, win);
    *OUT(info) = handle_new(mpi, KIND_INFO, info_copy(mpi, window->info));
    return MPI_SUCCESS;
}
