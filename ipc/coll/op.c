/* The predefined operators, all made from one list of types, and the program's own. */
#include "ipc/coll/op.h"

#include <limits.h>
#include <wchar.h>

/* clang-format off */
#define TYPES(X)                                                                                             \
    X(CHAR, INTEGER, char) X(SIGNED_CHAR, INTEGER, signed char) X(UNSIGNED_CHAR, INTEGER, unsigned char)     \
    X(SHORT, INTEGER, short) X(UNSIGNED_SHORT, INTEGER, unsigned short) X(WCHAR, INTEGER, wchar_t)           \
    X(INT, INTEGER, int) X(UNSIGNED, INTEGER, unsigned)                                                      \
    X(LONG, INTEGER, long) X(UNSIGNED_LONG, INTEGER, unsigned long)                                          \
    X(LONG_LONG_INT, INTEGER, long long) X(UNSIGNED_LONG_LONG, INTEGER, unsigned long long)                  \
    X(INT8_T, INTEGER, int8_t) X(INT16_T, INTEGER, int16_t)                                                  \
    X(INT32_T, INTEGER, int32_t) X(INT64_T, INTEGER, int64_t)                                                \
    X(UINT8_T, INTEGER, uint8_t) X(UINT16_T, INTEGER, uint16_t)                                              \
    X(UINT32_T, INTEGER, uint32_t) X(UINT64_T, INTEGER, uint64_t)                                            \
    X(AINT, INTEGER, MPI_Aint) X(OFFSET, INTEGER, MPI_Offset) X(COUNT, INTEGER, MPI_Count)                   \
    X(CHARACTER, INTEGER, char) X(INTEGER, INTEGER, int32_t) X(INTEGER1, INTEGER, int8_t)                    \
    X(INTEGER2, INTEGER, int16_t) X(INTEGER4, INTEGER, int32_t) X(INTEGER8, INTEGER, int64_t)                \
    X(INTEGER16, INTEGER, __int128)                                                                          \
    X(FLOAT, REAL, float) X(DOUBLE, REAL, double) X(LONG_DOUBLE, REAL, long double)                          \
    X(REAL, REAL, float) X(DOUBLE_PRECISION, REAL, double)                                                   \
    X(REAL4, REAL, float) X(REAL8, REAL, double) X(REAL16, REAL, long double)                                \
    X(C_FLOAT_COMPLEX, COMPLEX, float _Complex) X(CXX_FLOAT_COMPLEX, COMPLEX, float _Complex)                \
    X(C_DOUBLE_COMPLEX, COMPLEX, double _Complex) X(CXX_DOUBLE_COMPLEX, COMPLEX, double _Complex)            \
    X(C_LONG_DOUBLE_COMPLEX, COMPLEX, long double _Complex)                                                  \
    X(CXX_LONG_DOUBLE_COMPLEX, COMPLEX, long double _Complex)                                                \
    X(COMPLEX, COMPLEX, float _Complex) X(DOUBLE_COMPLEX, COMPLEX, double _Complex)                          \
    X(COMPLEX8, COMPLEX, float _Complex) X(COMPLEX16, COMPLEX, double _Complex)                              \
    X(COMPLEX32, COMPLEX, long double _Complex)                                                              \
    X(C_BOOL, LOGICAL, uint8_t) X(CXX_BOOL, LOGICAL, uint8_t) X(LOGICAL, LOGICAL, int32_t)                   \
    X(BYTE, INTEGER, uint8_t)                                                                                \
    X(FLOAT_INT, PAIR, PAIR_OF(float, int)) X(DOUBLE_INT, PAIR, PAIR_OF(double, int))                        \
    X(LONG_INT, PAIR, PAIR_OF(long, int)) X(SHORT_INT, PAIR, PAIR_OF(short, int))                            \
    X(2INT, PAIR, PAIR_OF(int, int)) X(LONG_DOUBLE_INT, PAIR, PAIR_OF(long double, int))                     \
    X(2INTEGER, PAIR, PAIR_OF(int32_t, int32_t)) X(2REAL, PAIR, PAIR_OF(float, float))                       \
    X(2DOUBLE_PRECISION, PAIR, PAIR_OF(double, double))

#define PAIR_OF(V, I) struct { V value; I index; }

/* The operators of each class of type, as statements on a[i] and b[i]. Integers wrap round. */
#define ORDER_OPS(X) X(MAX, b[i] = a[i] > b[i] ? a[i] : b[i]) X(MIN, b[i] = a[i] < b[i] ? a[i] : b[i])
#define COMPLEX_OPS(X) X(SUM, b[i] = a[i] + b[i]) X(PROD, b[i] = a[i] * b[i])
#define REAL_OPS(X) ORDER_OPS(X) COMPLEX_OPS(X) LOGICAL_OPS(X)
#define LOGICAL_OPS(X) X(LAND, b[i] = a[i] && b[i]) X(LOR, b[i] = a[i] || b[i]) X(LXOR, b[i] = !a[i] != !b[i])
#define BITS_OPS(X) X(BAND, b[i] &= a[i]) X(BOR, b[i] |= a[i]) X(BXOR, b[i] ^= a[i])
#define INTEGER_OPS(X) ORDER_OPS(X) LOGICAL_OPS(X) BITS_OPS(X)                                               \
    X(SUM, b[i] = (item)(WIDE(a[i]) + WIDE(b[i]))) X(PROD, b[i] = (item)(WIDE(a[i]) * WIDE(b[i])))
#define WIDE(value) ((unsigned __int128)(value))
#define BEATS(sign) (a[i].value sign b[i].value || (a[i].value == b[i].value && a[i].index < b[i].index))
#define PAIR_OPS(X) X(MINLOC, b[i] = BEATS(<) ? a[i] : b[i]) X(MAXLOC, b[i] = BEATS(>) ? a[i] : b[i])
/* clang-format on */

/* Runs of a fixed length are what the compiler turns into vector code. */
enum { RUN = 16 };

#define CASE(name, statement)                                                                                \
    case MPI_##name:                                                                                         \
        for (; count >= RUN; count -= RUN, a += RUN, b += RUN) {                                             \
            for (int i = 0; i < RUN; i++)                                                                    \
                statement;                                                                                   \
        }                                                                                                    \
        for (int i = 0; i < count; i++)                                                                      \
            statement;                                                                                       \
        break;

#define KERNEL(name, class, type)                                                                            \
    static void combine_##name(MPI_Op op, const void *restrict in, void *restrict inout, int64_t count)      \
    {                                                                                                        \
        typedef type item;                                                                                   \
        const item *a = in;                                                                                  \
        item *b = inout;                                                                                     \
        switch (op) {                                                                                        \
            class##_OPS(CASE)                                                                                \
        }                                                                                                    \
    }
TYPES(KERNEL)

#define BIT(name, statement) | 1U << HANDLE_INDEX(MPI_##name)
#define ROW(name, class, type) [HANDLE_INDEX(MPI_##name)] = {combine_##name, 0 class##_OPS(BIT)},
static const struct kernel {
    void (*combine)(MPI_Op op, const void *in, void *inout, int64_t count);
    uint32_t ops; /* a bit for each that is defined */
} kernels[HANDLE_FIRST] = {TYPES(ROW)};

#define NAME(name, statement) [HANDLE_INDEX(MPI_##name)] = "MPI_" #name,
static const char *const names[] = {INTEGER_OPS(NAME) PAIR_OPS(NAME) NAME(REPLACE, ) NAME(NO_OP, )};

struct user_op {
    MPI_User_function *function;
    bool commutes;
};

static bool is_predefined(MPI_Op op)
{
    return op >= MPI_MAX && op <= MPI_NO_OP;
}

const char *op_name(MPI_Op op)
{
    return is_predefined(op) ? names[HANDLE_INDEX(op)] : "an operator of the program's";
}

static bool is_defined(MPI_Op op, MPI_Datatype type)
{
    return kernels[HANDLE_INDEX(type)].ops & 1U << HANDLE_INDEX(op);
}

bool type_is_comparable(const struct datatype *type)
{
    return type->predefined && (is_defined(MPI_BAND, type->uniform) ||
                                (is_defined(MPI_LAND, type->uniform) && !is_defined(MPI_SUM, type->uniform)));
}

static struct reducer bind_predefined(struct mpi_rank *mpi, MPI_Op op, MPI_Datatype handle)
{
    struct datatype *type = datatype_get(mpi, handle);
    MPI_Datatype uniform = type->size ? type->uniform : MPI_BYTE;
    MPI_REQUIRE(uniform, MPI_ERR_OP, "%s needs a datatype that is made of one predefined type", op_name(op));
    struct datatype *item = type->predefined && type->size ? type : datatype_predefined(uniform);
    MPI_REQUIRE(op >= MPI_REPLACE || !type->size || is_defined(op, uniform), MPI_ERR_OP,
                "%s is not defined on %s", op_name(op), object_name(&item->object));
    return (struct reducer){kernels[HANDLE_INDEX(uniform)].combine, NULL, item, op, handle, true};
}

struct reducer reducer_get(struct mpi_rank *mpi, MPI_Op op, MPI_Datatype type)
{
    if (is_predefined(op)) {
        MPI_REQUIRE(op < MPI_REPLACE, MPI_ERR_OP, "%s is only for one-sided accumulation", op_name(op));
        return bind_predefined(mpi, op, type);
    }
    const struct user_op *user = handle_get(mpi, KIND_OP, op);
    return (struct reducer){NULL, user->function, datatype_get(mpi, type), op, type, user->commutes};
}

struct reducer reducer_predefined(MPI_Op op, MPI_Datatype type)
{
    g_assert(is_defined(op, type));
    return (struct reducer){
        kernels[HANDLE_INDEX(type)].combine, NULL, datatype_predefined(type), op, type, true};
}

struct reducer reducer_for_window(struct mpi_rank *mpi, MPI_Op op, MPI_Datatype type)
{
    MPI_REQUIRE(is_predefined(op), MPI_ERR_OP, "accumulation takes only the predefined operators");
    return bind_predefined(mpi, op, type);
}

void reducer_apply(const struct reducer *reducer, const char *in, char *inout, int64_t count)
{
    if (reducer->kernel) {
        reducer->kernel(reducer->op, in, inout, count);
        return;
    }
    for (int64_t done = 0; done < count; done += INT_MAX) {
        int length = (int)MIN(count - done, INT_MAX);
        MPI_Datatype type = reducer->type;
        uintptr_t skipped = done * reducer->item->extent;
        MPI_UPCALL(current_rank()->mpi, reducer->function, WORD(in) + skipped, WORD(inout) + skipped,
                   WORD(&length), WORD(&type));
    }
}

int MPI_Op_create(MPI_User_function *function, int commutes, MPI_Op *op)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE(function && op, MPI_ERR_ARG, "the argument '%s' is NULL", function ? "op" : "function");
    *op = handle_new(mpi, KIND_OP,
                     mpi_copy(mpi, &(struct user_op){function, commutes}, sizeof(struct user_op)));
    return MPI_SUCCESS;
}

int MPI_Op_commutative(MPI_Op op, int *commutes)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    if (is_predefined(op))
        *OUT(commutes) = op < MPI_REPLACE;
    else
        *OUT(commutes) = ((struct user_op *)handle_get(mpi, KIND_OP, op))->commutes;
    return MPI_SUCCESS;
}

int MPI_Op_free(MPI_Op *op)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE(!is_predefined(*OUT(op)), MPI_ERR_OP, "%s is predefined, and cannot be freed", op_name(*op));
    mpi_free(handle_get(mpi, KIND_OP, *op));
    handle_free(mpi, *op);
    *op = MPI_OP_NULL;
    return MPI_SUCCESS;
}
