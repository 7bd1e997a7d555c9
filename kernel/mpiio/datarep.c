/* Data representations: how the values of each datatype are written in a file. */
#include "ipc/mpi/recipe.h"
#include "ipc/rank_memory.h"
#include "kernel/mpiio/file.h"

#include <string.h>

struct datarep {
    char name[MPI_MAX_DATAREP_STRING];
    MPI_Datarep_conversion_function *on_read, *on_write; /* NULL leaves the bytes as they are */
    MPI_Datarep_extent_function *extent;                 /* NULL unless it is the program's */
    void *extra;
    struct datarep *next;
};

static const struct datarep native = {"native"}, internal = {"internal"}, external32 = {"external32"};

static const struct datarep *find(struct mpi_rank *mpi, const char *name)
{
    const struct datarep *const predefined[] = {&native, &internal, &external32};
    for (size_t i = 0; i < G_N_ELEMENTS(predefined); i++) {
        if (!g_ascii_strcasecmp(name, predefined[i]->name))
            return predefined[i];
    }
    const struct datarep *datarep = mpi_extras(mpi)->datareps;
    while (datarep && strcmp(name, datarep->name) != 0)
        datarep = datarep->next;
    return datarep;
}

const struct datarep *datarep_get(struct mpi_rank *mpi, const char *name)
{
    const struct datarep *datarep = find(mpi, OUT(name));
    MPI_REQUIRE(datarep, MPI_ERR_UNSUPPORTED_DATAREP,
                "\"%s\" is not \"native\", \"internal\" or \"external32\", nor was it registered", name);
    return datarep;
}

const char *datarep_name(const struct datarep *datarep)
{
    return datarep->name;
}

bool datarep_is_native(const struct datarep *datarep)
{
    return datarep == &native || datarep == &internal;
}

static int64_t basic_bytes(struct mpi_rank *mpi, const struct datarep *datarep, const struct datatype *type)
{
    if (!datarep->extent || !type->size)
        return type->external_size;
    MPI_Aint extent = 0;
    int code =
        MPI_UPCALL(mpi, datarep->extent, WORD(type->object.handle), WORD(&extent), WORD(datarep->extra));
    MPI_REQUIRE(!code && extent > 0, MPI_ERR_CONVERSION, "the extent function of \"%s\" failed",
                datarep->name);
    return extent;
}

/* Whether its displacements count items of its one older type, and so change with the size of that. */
static bool is_portable(const struct recipe *recipe)
{
    int kind = recipe->combiner;
    return kind == MPI_COMBINER_DUP || kind == MPI_COMBINER_CONTIGUOUS || kind == MPI_COMBINER_VECTOR ||
           kind == MPI_COMBINER_INDEXED || kind == MPI_COMBINER_INDEXED_BLOCK ||
           kind == MPI_COMBINER_SUBARRAY || kind == MPI_COMBINER_DARRAY;
}

struct scale {
    int64_t in_file, in_memory;
};

static int64_t scaled(struct scale scale, int64_t bytes)
{
    return (int64_t)((__int128)bytes * scale.in_file / scale.in_memory);
}

/* A type with no recipe is a layer within a subarray or the like, and has the scale of that. */
static struct datatype *lay_out(struct mpi_rank *mpi, const struct datarep *datarep,
                                const struct datatype *type, struct scale scale)
{
    if (type->predefined) {
        struct block bytes = {0, basic_bytes(mpi, datarep, type), 1, 0, datatype_predefined(MPI_BYTE)};
        return datatype_derive(mpi, mpi_copy(mpi, &bytes, sizeof bytes), 1);
    }
    if (type->recipe)
        scale = (struct scale){1, 1};
    if (type->recipe && is_portable(type->recipe) && type->recipe->types[0]->extent) {
        struct datatype *item = lay_out(mpi, datarep, type->recipe->types[0], scale);
        scale = (struct scale){item->extent, type->recipe->types[0]->extent};
        datatype_release(item);
    }
    struct block *blocks = mpi_alloc(mpi, type->block_count * sizeof *blocks);
    for (int64_t i = 0; i < type->block_count; i++) {
        const struct block *old = &type->blocks[i];
        blocks[i] = (struct block){scaled(scale, old->place), old->length, old->repeats,
                                   scaled(scale, old->stride), lay_out(mpi, datarep, old->type, scale)};
    }
    struct datatype *layout = datatype_derive(mpi, blocks, type->block_count);
    for (int64_t i = 0; i < type->block_count; i++)
        datatype_release(blocks[i].type);
    if (type->has_lb || type->has_ub)
        datatype_set_bounds(mpi, layout, scaled(scale, type->lb), scaled(scale, type->extent));
    return layout;
}

struct datatype *datarep_layout(struct mpi_rank *mpi, const struct datarep *datarep, struct datatype *type)
{
    return datarep_is_native(datarep) ? datatype_hold(type)
                                      : lay_out(mpi, datarep, type, (struct scale){1, 1});
}

/* The program's function works on a copy of the file's data in its own memory. */
static int convert_by_program(struct mpi_rank *mpi, const struct datarep *datarep, struct buffer buffer,
                              char *data, int64_t bytes, bool writes)
{
    char *copy = memcpy(rank_lend(mpi->rank, bytes), data, bytes);
    MPI_Datatype handle = datatype_publish(mpi, buffer.type);
    int code = MPI_UPCALL(mpi, writes ? datarep->on_write : datarep->on_read, WORD(buffer.base), WORD(handle),
                          WORD(buffer.count * buffer.type->elements), WORD(copy), 0, WORD(datarep->extra));
    if (!buffer.type->predefined)
        datatype_withdraw(mpi, buffer.type);
    memcpy(data, copy, bytes);
    rank_take_back(mpi->rank, copy);
    return code ? MPI_ERR_CONVERSION : MPI_SUCCESS;
}

int datarep_convert(struct mpi_rank *mpi, const struct datarep *datarep, struct buffer buffer, char *data,
                    int64_t bytes, bool writes)
{
    if (writes ? datarep->on_write : datarep->on_read)
        return convert_by_program(mpi, datarep, buffer, data, bytes, writes);
    if (datarep == &external32)
        buffer_convert_external(buffer, data, !writes);
    else if (bytes != buffer_bytes(buffer))
        return MPI_ERR_CONVERSION;
    else if (writes ? !buffer_pack(buffer, data, bytes) : !buffer_unpack(buffer, data, bytes))
        rank_fail(mpi->rank, 128 + SIGSEGV, "the buffer of %" PRId64 " bytes is not all valid memory", bytes);
    return MPI_SUCCESS;
}

int MPI_Register_datarep(const char *format, MPI_Datarep_conversion_function *on_read,
                         MPI_Datarep_conversion_function *on_write, MPI_Datarep_extent_function *on_extent,
                         void *extra)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    mpi_blame(mpi, null_file(mpi));
    MPI_REQUIRE(format && *format && strlen(format) < MPI_MAX_DATAREP_STRING, MPI_ERR_ARG,
                "the name must have 1 to %d characters", MPI_MAX_DATAREP_STRING - 1);
    MPI_REQUIRE(on_extent, MPI_ERR_ARG, "the extent function is NULL");
    MPI_REQUIRE(!find(mpi, format), MPI_ERR_DUP_DATAREP, "\"%s\" is defined already", format);
    struct mpi_extras *extras = mpi_extras(mpi);
    struct datarep made = {"", on_read, on_write, on_extent, extra, extras->datareps};
    g_strlcpy(made.name, format, sizeof made.name);
    extras->datareps = mpi_copy(mpi, &made, sizeof made);
    return MPI_SUCCESS;
}
