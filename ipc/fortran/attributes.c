/* Attributes in Fortran, where a value is an integer and not a pointer, and callbacks are subroutines. */
#include "ipc/fortran/mpi.h"

/* One for each key, which may outlive its handle, so it lasts as long as the program. MPI 1's calls have
 * default integers in the place of MPI_Aint, and on this host those are its first half. */
struct key_callbacks {
    void (*copy)(int *object, int *key, MPI_Aint *extra, MPI_Aint *value, MPI_Aint *copy, int *keep,
                 int *ierror);
    void (*erase)(int *object, int *key, MPI_Aint *value, MPI_Aint *extra, int *ierror);
    MPI_Aint extra;
    bool is_narrow;
};

static int copy_attribute(int object, int key, void *state, void *value, void *copy, int *keep)
{
    struct key_callbacks *callbacks = state;
    MPI_Aint old = (MPI_Aint)value, made = 0;
    int code = MPI_SUCCESS;
    callbacks->copy(&object, &key, &callbacks->extra, &old, &made, keep, &code);
    *(void **)copy = (void *)(callbacks->is_narrow ? (int)made : made);
    return code;
}

static int erase_attribute(int object, int key, void *value, void *state)
{
    struct key_callbacks *callbacks = state;
    MPI_Aint old = (MPI_Aint)value;
    int code = MPI_SUCCESS;
    callbacks->erase(&object, &key, &old, &callbacks->extra, &code);
    return code;
}

static struct key_callbacks *keep_callbacks(struct key_callbacks wanted)
{
    struct key_callbacks *kept = malloc(sizeof *kept);
    if (!kept)
        abort();
    *kept = wanted;
    return kept;
}

/* C is given a pointer to the value of a predefined key, but for MPI_WIN_BASE. */
static MPI_Aint value_in_fortran(int key, void *value)
{
    if (key < MPI_TAG_UB || key > MPI_WIN_MODEL || key == MPI_WIN_BASE)
        return (MPI_Aint)value;
    return key == MPI_WIN_SIZE ? *(MPI_Aint *)value : *(int *)value;
}

#define ATTRIBUTE_CALLS(Value, create, c_create, set, c_set, get, c_get)                                     \
    BINDING(void, create, (void *copy, void *erase, int *key, const Value *extra, int *ierror))              \
    {                                                                                                        \
        struct key_callbacks wanted = {copy, erase, *extra, sizeof *extra < sizeof(MPI_Aint)};               \
        finish(ierror, c_create(copy_attribute, erase_attribute, key, keep_callbacks(wanted)));              \
    }                                                                                                        \
    BINDING(void, set, (const int *object, const int *key, const Value *value, int *ierror))                 \
    {                                                                                                        \
        finish(ierror, c_set(*object, *key, (void *)(MPI_Aint)*value));                                      \
    }                                                                                                        \
    BINDING(void, get, (const int *object, const int *key, Value *value, int *flag, int *ierror))            \
    {                                                                                                        \
        void *found;                                                                                         \
        *flag = false;                                                                                       \
        finish(ierror, c_get(*object, *key, (void *)&found, flag));                                          \
        if (*flag)                                                                                           \
            *value = (Value)value_in_fortran(*key, found);                                                   \
    }

#define PREDEFINED_CALLBACKS(Value, prefix)                                                                  \
    void prefix##_null_copy_fn_(UNUSED int *object, UNUSED int *key, UNUSED Value *extra,                    \
                                UNUSED Value *value, UNUSED Value *copy, int *keep, int *ierror)             \
    {                                                                                                        \
        *keep = false;                                                                                       \
        *ierror = MPI_SUCCESS;                                                                               \
    }                                                                                                        \
    void prefix##_dup_fn_(UNUSED int *object, UNUSED int *key, UNUSED Value *extra, const Value *value,      \
                          Value *copy, int *keep, int *ierror)                                               \
    {                                                                                                        \
        *copy = *value;                                                                                      \
        *keep = true;                                                                                        \
        *ierror = MPI_SUCCESS;                                                                               \
    }                                                                                                        \
    void prefix##_null_delete_fn_(UNUSED int *object, UNUSED int *key, UNUSED Value *value,                  \
                                  UNUSED Value *extra, int *ierror)                                          \
    {                                                                                                        \
        *ierror = MPI_SUCCESS;                                                                               \
    }

#define UNUSED __attribute__((unused))

#define OBJECT_CALLS(lower, upper)                                                                           \
    ATTRIBUTE_CALLS(MPI_Aint, lower##_create_keyval, upper##_create_keyval, lower##_set_attr,                \
                    upper##_set_attr, lower##_get_attr, upper##_get_attr)                                    \
    PREDEFINED_CALLBACKS(MPI_Aint, lower)

OBJECT_CALLS(mpi_comm, MPI_Comm)
OBJECT_CALLS(mpi_type, MPI_Type)
OBJECT_CALLS(mpi_win, MPI_Win)
ATTRIBUTE_CALLS(int, mpi_keyval_create, MPI_Keyval_create, mpi_attr_put, MPI_Attr_put, mpi_attr_get,
                MPI_Attr_get)
PREDEFINED_CALLBACKS(int, mpi)
