/* Views: which bytes of a file a rank sees, and in what units it counts them. */
#include "ipc/mpi/collectives.h"
#include "ipc/mpi/recipe.h"
#include "kernel/mpiio/file.h"

void runs_append(struct mpi_rank *mpi, struct file_runs *runs, int64_t offset, int64_t bytes)
{
    struct file_run *last = runs->count ? &runs->each[runs->count - 1] : NULL;
    if (last && last->offset + last->bytes == offset) {
        last->bytes += bytes;
        return;
    }
    struct file_run run = {offset, bytes, last ? last->place + last->bytes : 0};
    if (!runs->each || runs->count == runs->capacity) {
        runs->capacity = MAX(1, 2 * runs->capacity);
        runs->each = mpi_resize(mpi, runs->each, runs->capacity * sizeof run);
    }
    runs->each[runs->count++] = run;
}

/* Appends the runs of `count` items of a type, the first of which is at `base`. */
static void flatten(struct mpi_rank *mpi, struct file_runs *runs, int64_t base, int64_t count,
                    const struct datatype *type)
{
    if (!type->size)
        return;
    if (type->dense && (count == 1 || type->extent == type->size)) {
        runs_append(mpi, runs, base + type->true_lb, count * type->size);
        return;
    }
    for (int64_t item = 0; item < count; item++, base += type->extent) {
        for (int64_t b = 0; b < type->block_count; b++) {
            const struct block *block = &type->blocks[b];
            for (int64_t i = 0; i < block->repeats; i++)
                flatten(mpi, runs, base + block->place + i * block->stride, block->length, block->type);
        }
    }
}

static struct view view_new(struct mpi_rank *mpi, struct datatype *etype, struct datatype *filetype,
                            const struct datarep *datarep)
{
    struct datatype *unit = datarep_layout(mpi, datarep, etype),
                    *tile = datarep_layout(mpi, datarep, filetype);
    struct view view = {0,          datatype_hold(etype), datatype_hold(filetype), datarep, unit->size,
                        tile->size, tile->extent};
    flatten(mpi, &view.tile, 0, 1, tile);
    datatype_release(unit);
    datatype_release(tile);
    return view;
}

void view_init(struct mpi_rank *mpi, struct view *view)
{
    struct datatype *byte = datatype_predefined(MPI_BYTE);
    *view = view_new(mpi, byte, byte, datarep_get(mpi, "native"));
}

void view_clear(struct view *view)
{
    datatype_release(view->etype);
    datatype_release(view->filetype);
    mpi_free(view->tile.each);
}

/* The run of a tile that holds that byte of its data. */
static const struct file_run *run_at(const struct view *view, int64_t place)
{
    int64_t low = 0, high = view->tile.count - 1;
    while (low < high) {
        int64_t middle = (low + high + 1) / 2;
        if (view->tile.each[middle].place <= place)
            low = middle;
        else
            high = middle - 1;
    }
    return &view->tile.each[low];
}

struct file_runs view_runs(struct mpi_rank *mpi, const struct view *view, int64_t etype, int64_t bytes)
{
    struct file_runs runs = {0};
    MPI_REQUIRE(etype >= 0, MPI_ERR_ARG, "the offset is %" PRId64, etype);
    if (!bytes)
        return runs;
    MPI_REQUIRE(view->tile_bytes, MPI_ERR_TYPE, "the view's filetype holds no data");
    int64_t place = checked_product(mpi, etype, view->etype_bytes), end = place + bytes;
    checked_product(mpi, end / view->tile_bytes + 1, view->tile_extent);
    bool has_holes = view->tile.count > 1 || view->tile_extent != view->tile_bytes;
    while (place < end) {
        const struct file_run *run = run_at(view, place % view->tile_bytes);
        int64_t into = place % view->tile_bytes - run->place;
        int64_t length = has_holes ? MIN(run->bytes - into, end - place) : end - place;
        runs_append(mpi, &runs,
                    view->displacement + place / view->tile_bytes * view->tile_extent + run->offset + into,
                    length);
        place += length;
    }
    return runs;
}

int64_t view_end(const struct view *view, int64_t size_bytes)
{
    int64_t seen = 0;
    for (int64_t i = 0; i < view->tile.count; i++) {
        const struct file_run *run = &view->tile.each[i];
        int64_t beyond = size_bytes - view->displacement - run->offset;
        if (beyond > 0)
            seen += beyond / view->tile_extent * run->bytes + MIN(run->bytes, beyond % view->tile_extent);
    }
    return (seen + view->etype_bytes - 1) / view->etype_bytes;
}

static int64_t byte_offset(struct mpi_rank *mpi, const struct view *view, int64_t etype)
{
    struct file_runs runs = view_runs(mpi, view, etype, view->tile_bytes ? 1 : 0);
    int64_t offset = runs.count ? runs.each->offset : view->displacement;
    mpi_free(runs.each);
    return offset;
}

/* The standard names no class for a type of the wrong shape; this is ROMIO's. */
static void check_runs(struct mpi_rank *mpi, const struct file_runs *runs, bool may_overlap,
                       const char *which)
{
    for (int64_t i = 0; i < runs->count; i++) {
        const struct file_run *last = i ? &runs->each[i - 1] : &(struct file_run){0};
        MPI_REQUIRE(runs->each[i].offset >= last->offset, MPI_ERR_IO,
                    "the %s's displacements must not be negative, nor decrease", which);
        MPI_REQUIRE(may_overlap || runs->each[i].offset >= last->offset + last->bytes, MPI_ERR_IO,
                    "the %s overlaps itself, and the file is open for writing", which);
    }
}

static void check_view(struct mpi_rank *mpi, const struct view *view, bool may_overlap)
{
    MPI_REQUIRE(view->etype->committed && view->filetype->committed, MPI_ERR_TYPE,
                "the etype and the filetype must be committed with MPI_Type_commit");
    MPI_REQUIRE(view->etype_bytes, MPI_ERR_TYPE, "the etype holds no data");
    MPI_REQUIRE(view->tile_bytes % view->etype_bytes == 0, MPI_ERR_TYPE,
                "the filetype is not a whole number of etypes");
    MPI_REQUIRE(!view->tile_bytes || view->tile_extent > 0, MPI_ERR_TYPE, "the filetype's extent is %" PRId64,
                view->tile_extent);
    struct file_runs unit = {0};
    flatten(mpi, &unit, 0, 1, view->etype);
    check_runs(mpi, &unit, may_overlap, "etype");
    mpi_free(unit.each);
    check_runs(mpi, &view->tile, may_overlap, "filetype");
}

int MPI_File_set_view(MPI_File file, MPI_Offset place, MPI_Datatype etype, MPI_Datatype filetype,
                      const char *format, MPI_Info info)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct mpi_file *found = file_get(mpi, file);
    const struct info *hints = info_get(mpi, info);
    bool is_sequential = found->mode & MPI_MODE_SEQUENTIAL;
    MPI_REQUIRE(!found->split, MPI_ERR_OTHER, "a split collective has begun and not ended");
    MPI_REQUIRE(is_sequential == (place == MPI_DISPLACEMENT_CURRENT), MPI_ERR_ARG,
                "MPI_DISPLACEMENT_CURRENT goes with MPI_MODE_SEQUENTIAL, and only with that");
    MPI_REQUIRE(is_sequential || place >= 0, MPI_ERR_ARG, "the displacement is %lld", place);
    struct view view =
        view_new(mpi, datatype_get(mpi, etype), datatype_get(mpi, filetype), datarep_get(mpi, format));
    view.displacement = checked_product(mpi, place, 1);
    check_view(mpi, &view, found->mode & MPI_MODE_RDONLY);
    file_require_same(mpi, found->comm, g_str_hash(format), "data representation");
    if (is_sequential) {
        view.displacement = byte_offset(mpi, &found->view, found->shared->pointer);
        coll_barrier(mpi, found->comm);
    }
    view_clear(&found->view);
    found->view = view;
    found->pointer = found->shared->pointer = 0;
    file_take_hints(mpi, found, hints);
    coll_barrier(mpi, found->comm);
    return MPI_SUCCESS;
}

int MPI_File_get_view(MPI_File file, MPI_Offset *place, MPI_Datatype *etype, MPI_Datatype *filetype,
                      char *format)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct view *view = &file_get(mpi, file)->view;
    *OUT(place) = view->displacement;
    g_strlcpy(OUT(format), datarep_name(view->datarep), MPI_MAX_DATAREP_STRING);
    *OUT(etype) = datatype_publish(mpi, view->etype);
    *OUT(filetype) = datatype_publish(mpi, view->filetype);
    return MPI_SUCCESS;
}

int MPI_File_get_byte_offset(MPI_File file, MPI_Offset offset, MPI_Offset *place)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    int64_t found = byte_offset(mpi, &file_get(mpi, file)->view, offset);
    *OUT(place) = found;
    return MPI_SUCCESS;
}

int MPI_File_get_type_extent(MPI_File file, MPI_Datatype type, MPI_Aint *extent)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct datarep *datarep = file_get(mpi, file)->view.datarep;
    struct datatype *layout = datarep_layout(mpi, datarep, datatype_get(mpi, type));
    *OUT(extent) = layout->extent;
    datatype_release(layout);
    return MPI_SUCCESS;
}
