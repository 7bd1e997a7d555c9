/* The predefined datatypes, the lives of derived ones, and what a program may ask about either. */
#include "ipc/mpi/recipe.h"

#include <string.h>

/* Takes the handle's name before the preprocessor turns it into a number. */
#define BASIC(handle, c_type, kind, external)                                                                \
    [HANDLE_INDEX(handle)] = {{handle, .name = #handle},                                                     \
                              .size = sizeof(c_type),                                                        \
                              .extent = sizeof(c_type),                                                      \
                              .true_ub = sizeof(c_type),                                                     \
                              .elements = 1,                                                                 \
                              .uniform = handle,                                                             \
                              .predefined = true,                                                            \
                              .committed = true,                                                             \
                              .dense = true,                                                                 \
                              .alignment = _Alignof(c_type),                                                 \
                              .encoding = ENCODING_##kind,                                                   \
                              .external_size = external}
#define MARKER(handle, bound)                                                                                \
    [HANDLE_INDEX(handle)] = {{handle, .name = #handle},                                                     \
                              .uniform = handle,                                                             \
                              .predefined = true,                                                            \
                              .committed = true,                                                             \
                              .dense = true,                                                                 \
                              .bound = true,                                                                 \
                              .alignment = 1}

#define PAIRS(X)                                                                                             \
    X(FLOAT_INT, float, MPI_FLOAT, int, MPI_INT, 8)                                                          \
    X(DOUBLE_INT, double, MPI_DOUBLE, int, MPI_INT, 12)                                                      \
    X(LONG_INT, long, MPI_LONG, int, MPI_INT, 8)                                                             \
    X(SHORT_INT, short, MPI_SHORT, int, MPI_INT, 6)                                                          \
    X(2INT, int, MPI_INT, int, MPI_INT, 8)                                                                   \
    X(LONG_DOUBLE_INT, long double, MPI_LONG_DOUBLE, int, MPI_INT, 20)                                       \
    X(2INTEGER, int, MPI_INTEGER, int, MPI_INTEGER, 8)                                                       \
    X(2REAL, float, MPI_REAL, float, MPI_REAL, 8)                                                            \
    X(2DOUBLE_PRECISION, double, MPI_DOUBLE_PRECISION, double, MPI_DOUBLE_PRECISION, 16)

#define PAIR_LAYOUT(id, first_type, first, second_type, second, external)                                    \
    struct pair_##id {                                                                                       \
        first_type value;                                                                                    \
        second_type index;                                                                                   \
    };                                                                                                       \
    static struct block halves_##id[] = {                                                                    \
        {0, 1, 1, 0, &predefined_types[HANDLE_INDEX(first)]},                                                \
        {offsetof(struct pair_##id, index), 1, 1, 0, &predefined_types[HANDLE_INDEX(second)]}};
#define PAIR(id, first_type, first, second_type, second, external)                                           \
    [HANDLE_INDEX(MPI_##id)] = {{MPI_##id, .name = "MPI_" #id},                                              \
                                .size = sizeof(first_type) + sizeof(second_type),                            \
                                .extent = sizeof(struct pair_##id),                                          \
                                .true_ub = offsetof(struct pair_##id, index) + sizeof(second_type),          \
                                .elements = 2,                                                               \
                                .uniform = MPI_##id,                                                         \
                                .predefined = true,                                                          \
                                .committed = true,                                                           \
                                .dense = offsetof(struct pair_##id, index) == sizeof(first_type),            \
                                .alignment = _Alignof(struct pair_##id),                                     \
                                .external_size = external,                                                   \
                                .block_count = 2,                                                            \
                                .blocks = halves_##id},

PAIRS(PAIR_LAYOUT)

struct datatype predefined_types[PREDEFINED_TYPES] = {
    BASIC(MPI_CHAR, char, UNSIGNED, 1),
    BASIC(MPI_SIGNED_CHAR, signed char, SIGNED, 1),
    BASIC(MPI_UNSIGNED_CHAR, unsigned char, UNSIGNED, 1),
    BASIC(MPI_BYTE, char, UNSIGNED, 1),
    BASIC(MPI_WCHAR, wchar_t, UNSIGNED, 2),
    BASIC(MPI_SHORT, short, SIGNED, 2),
    BASIC(MPI_UNSIGNED_SHORT, unsigned short, UNSIGNED, 2),
    BASIC(MPI_INT, int, SIGNED, 4),
    BASIC(MPI_UNSIGNED, unsigned, UNSIGNED, 4),
    BASIC(MPI_LONG, long, SIGNED, 4),
    BASIC(MPI_UNSIGNED_LONG, unsigned long, UNSIGNED, 4),
    BASIC(MPI_LONG_LONG, long long, SIGNED, 8),
    BASIC(MPI_UNSIGNED_LONG_LONG, unsigned long long, UNSIGNED, 8),
    BASIC(MPI_FLOAT, float, REAL, 4),
    BASIC(MPI_DOUBLE, double, REAL, 8),
    BASIC(MPI_LONG_DOUBLE, long double, REAL, 16),
    BASIC(MPI_PACKED, char, UNSIGNED, 1),
    MARKER(MPI_LB, has_lb),
    MARKER(MPI_UB, has_ub),
    BASIC(MPI_C_BOOL, bool, UNSIGNED, 1),
    BASIC(MPI_INT8_T, int8_t, SIGNED, 1),
    BASIC(MPI_INT16_T, int16_t, SIGNED, 2),
    BASIC(MPI_INT32_T, int32_t, SIGNED, 4),
    BASIC(MPI_INT64_T, int64_t, SIGNED, 8),
    BASIC(MPI_UINT8_T, uint8_t, UNSIGNED, 1),
    BASIC(MPI_UINT16_T, uint16_t, UNSIGNED, 2),
    BASIC(MPI_UINT32_T, uint32_t, UNSIGNED, 4),
    BASIC(MPI_UINT64_T, uint64_t, UNSIGNED, 8),
    BASIC(MPI_C_FLOAT_COMPLEX, float _Complex, COMPLEX, 8),
    BASIC(MPI_C_DOUBLE_COMPLEX, double _Complex, COMPLEX, 16),
    BASIC(MPI_C_LONG_DOUBLE_COMPLEX, long double _Complex, COMPLEX, 32),
    BASIC(MPI_AINT, MPI_Aint, SIGNED, 8),
    BASIC(MPI_OFFSET, MPI_Offset, SIGNED, 8),
    BASIC(MPI_COUNT, MPI_Count, SIGNED, 8),
    BASIC(MPI_CXX_BOOL, bool, UNSIGNED, 1),
    BASIC(MPI_CXX_FLOAT_COMPLEX, float _Complex, COMPLEX, 8),
    BASIC(MPI_CXX_DOUBLE_COMPLEX, double _Complex, COMPLEX, 16),
    BASIC(MPI_CXX_LONG_DOUBLE_COMPLEX, long double _Complex, COMPLEX, 32),
    BASIC(MPI_CHARACTER, char, UNSIGNED, 1),
    BASIC(MPI_LOGICAL, int, SIGNED, 4),
    BASIC(MPI_INTEGER, int, SIGNED, 4),
    BASIC(MPI_REAL, float, REAL, 4),
    BASIC(MPI_DOUBLE_PRECISION, double, REAL, 8),
    BASIC(MPI_COMPLEX, float _Complex, COMPLEX, 8),
    BASIC(MPI_DOUBLE_COMPLEX, double _Complex, COMPLEX, 16),
    BASIC(MPI_INTEGER1, int8_t, SIGNED, 1),
    BASIC(MPI_INTEGER2, int16_t, SIGNED, 2),
    BASIC(MPI_INTEGER4, int32_t, SIGNED, 4),
    BASIC(MPI_INTEGER8, int64_t, SIGNED, 8),
    BASIC(MPI_INTEGER16, __int128, SIGNED, 16),
    BASIC(MPI_REAL4, float, REAL, 4),
    BASIC(MPI_REAL8, double, REAL, 8),
    BASIC(MPI_REAL16, long double, REAL, 16),
    BASIC(MPI_COMPLEX8, float _Complex, COMPLEX, 8),
    BASIC(MPI_COMPLEX16, double _Complex, COMPLEX, 16),
    BASIC(MPI_COMPLEX32, long double _Complex, COMPLEX, 32),
    PAIRS(PAIR)};

struct object *datatype_object(struct mpi_rank *mpi, struct datatype *type)
{
    if (!type->predefined)
        return &type->object;
    struct mpi_extras *extras = mpi_extras(mpi);
    if (!extras->predefined_types)
        extras->predefined_types = mpi_alloc(mpi, PREDEFINED_TYPES * sizeof(struct object));
    struct object *object = &extras->predefined_types[HANDLE_INDEX(type->object.handle)];
    object->handle = type->object.handle;
    return object;
}

void datatype_release(struct datatype *type)
{
    if (type->predefined || --type->references)
        return;
    for (int64_t i = 0; i < type->block_count; i++)
        datatype_release(type->blocks[i].type);
    for (int i = 0; type->recipe && i < type->recipe->type_count; i++)
        datatype_release(type->recipe->types[i]);
    object_clear(&type->object);
    mpi_free(type->recipe);
    mpi_free(type->blocks);
    mpi_free(type);
}

MPI_Datatype datatype_publish(struct mpi_rank *mpi, struct datatype *type)
{
    if (!type->predefined && !type->handles++)
        type->object.handle = handle_new(mpi, KIND_DATATYPE, datatype_hold(type));
    return type->object.handle;
}

void datatype_withdraw(struct mpi_rank *mpi, struct datatype *type)
{
    if (type->handles == 1)
        attributes_delete(mpi, &type->object);
    if (--type->handles)
        return;
    handle_free(mpi, type->object.handle);
    datatype_release(type);
}

int MPI_Type_commit(MPI_Datatype *type)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    datatype_get(mpi, *OUT(type))->committed = true;
    return MPI_SUCCESS;
}

int MPI_Type_free(MPI_Datatype *type)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    datatype_withdraw(mpi, handle_get(mpi, KIND_DATATYPE, *OUT(type)));
    *type = MPI_DATATYPE_NULL;
    return MPI_SUCCESS;
}

#define QUERY(name, result_type, answer)                                                                     \
    int name(MPI_Datatype handle, result_type *result)                                                       \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        const struct datatype *type = datatype_get(mpi, handle);                                             \
        *OUT(result) = answer;                                                                               \
        return MPI_SUCCESS;                                                                                  \
    }
#define BOUNDS(name, result_type, low, span)                                                                 \
    int name(MPI_Datatype handle, result_type *lb, result_type *extent)                                      \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        const struct datatype *type = datatype_get(mpi, handle);                                             \
        *OUT(lb) = low;                                                                                      \
        *OUT(extent) = span;                                                                                 \
        return MPI_SUCCESS;                                                                                  \
    }

QUERY(MPI_Type_size, int, type->size <= INT_MAX ? (int)type->size : MPI_UNDEFINED)
QUERY(MPI_Type_size_x, MPI_Count, type->size)
QUERY(MPI_Type_extent, MPI_Aint, type->extent)
QUERY(MPI_Type_lb, MPI_Aint, type->lb)
QUERY(MPI_Type_ub, MPI_Aint, type->lb + type->extent)
BOUNDS(MPI_Type_get_extent, MPI_Aint, type->lb, type->extent)
BOUNDS(MPI_Type_get_extent_x, MPI_Count, type->lb, type->extent)
BOUNDS(MPI_Type_get_true_extent, MPI_Aint, type->true_lb, type->true_ub - type->true_lb)
BOUNDS(MPI_Type_get_true_extent_x, MPI_Count, type->true_lb, type->true_ub - type->true_lb)

int MPI_Type_get_envelope(MPI_Datatype type, int *integers, int *addresses, int *types, int *combiner)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    static const struct recipe named = {MPI_COMBINER_NAMED};
    const struct datatype *found = datatype_get(mpi, type);
    const struct recipe *recipe = found->predefined ? &named : found->recipe;
    *OUT(integers) = recipe->integer_count;
    *OUT(addresses) = recipe->address_count;
    *OUT(types) = recipe->type_count;
    *OUT(combiner) = recipe->combiner;
    return MPI_SUCCESS;
}

int MPI_Type_get_contents(MPI_Datatype type, int most_integers, int most_addresses, int most_types,
                          int integers[], MPI_Aint addresses[], MPI_Datatype types[])
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    const struct recipe *recipe = ((struct datatype *)handle_get(mpi, KIND_DATATYPE, type))->recipe;
    MPI_REQUIRE(most_integers >= recipe->integer_count && most_addresses >= recipe->address_count &&
                    most_types >= recipe->type_count,
                MPI_ERR_ARG, "the arrays need room for %d integers, %d addresses and %d datatypes",
                recipe->integer_count, recipe->address_count, recipe->type_count);
    for (int i = 0; i < recipe->integer_count; i++)
        OUT(integers)[i] = recipe->integers[i];
    for (int i = 0; i < recipe->address_count; i++)
        OUT(addresses)[i] = recipe->addresses[i];
    for (int i = 0; i < recipe->type_count; i++)
        OUT(types)[i] = datatype_publish(mpi, recipe->types[i]);
    return MPI_SUCCESS;
}

int MPI_Type_match_size(int type_class, int size, MPI_Datatype *type)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    for (MPI_Datatype handle = MPI_INTEGER1; handle <= MPI_COMPLEX32; handle++) {
        int its_class = handle < MPI_REAL4      ? MPI_TYPECLASS_INTEGER
                        : handle < MPI_COMPLEX8 ? MPI_TYPECLASS_REAL
                                                : MPI_TYPECLASS_COMPLEX;
        if (its_class == type_class && datatype_predefined(handle)->size == size) {
            *OUT(type) = handle;
            return MPI_SUCCESS;
        }
    }
    mpi_raise(mpi, MPI_ERR_ARG, "no datatype of class %d has %d bytes", type_class, size);
}

int MPI_Get_address(const void *location, MPI_Aint *address)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(address) = (MPI_Aint)location;
    return MPI_SUCCESS;
}
MPI_ALIAS(MPI_Address, MPI_Get_address);

MPI_Aint MPI_Aint_add(MPI_Aint a, MPI_Aint b)
{
    return (MPI_Aint)((uintptr_t)a + (uintptr_t)b);
}

MPI_Aint MPI_Aint_diff(MPI_Aint a, MPI_Aint b)
{
    return (MPI_Aint)((uintptr_t)a - (uintptr_t)b);
}
