/* The attributes and names of communicators, datatypes and windows. */
#include "ipc/mpi/comm.h"
#include "ipc/mpi/datatype.h"
#include "ipc/rank_memory.h"

#include <string.h>

/* It keeps its handle while the program or any attribute refers to it. */
struct keyval {
    MPI_Copy_function *on_copy;
    MPI_Delete_function *on_delete;
    void *extra;
    enum kind kind;
    int handle, references;
    bool is_freed;
};

struct attribute {
    struct attribute *next;
    int key;
    struct keyval *keyval; /* NULL if the key is predefined */
    void *value;
};

struct object *object_get(struct mpi_rank *mpi, enum kind kind, int handle)
{
    if (kind == KIND_COMM)
        return &comm_get(mpi, handle)->object;
    if (kind == KIND_DATATYPE)
        return datatype_object(mpi, datatype_get(mpi, handle));
    if (kind == KIND_FILE && handle == MPI_FILE_NULL)
        return null_file(mpi);
    struct object *object = handle_get(mpi, kind, handle);
    mpi_blame(mpi, object);
    return object;
}

void object_clear(struct object *object)
{
    errhandler_assign(&object->errhandler, NULL);
    g_clear_pointer(&object->name, mpi_free);
}

static bool is_predefined(int key)
{
    return key >= MPI_TAG_UB && key <= MPI_WIN_MODEL;
}

static struct keyval *keyval_get(struct mpi_rank *mpi, enum kind kind, int key)
{
    struct keyval *keyval = handle_get(mpi, KIND_KEYVAL, key);
    MPI_REQUIRE(keyval->kind == kind, MPI_ERR_KEYVAL,
                "the attribute key was made for another kind of object");
    return keyval;
}

static void keyval_release(struct mpi_rank *mpi, struct keyval *keyval)
{
    if (!keyval || --keyval->references)
        return;
    handle_free(mpi, keyval->handle);
    mpi_free(keyval);
}

static struct attribute **find(struct object *object, int key)
{
    struct attribute **link = &object->attributes;
    while (*link && (*link)->key != key)
        link = &(*link)->next;
    return link;
}

static void insert(struct mpi_rank *mpi, struct attribute **link, int key, struct keyval *keyval, void *value)
{
    *link = mpi_copy(mpi, &(struct attribute){*link, key, keyval, value}, sizeof **link);
    if (keyval)
        keyval->references++;
}

void attribute_preset(struct mpi_rank *mpi, struct object *object, int key, void *value)
{
    insert(mpi, &object->attributes, key, NULL, value);
}

/* The callback may set and delete attributes itself, so this one is out of the list meanwhile. */
static void erase(struct mpi_rank *mpi, struct object *object, struct attribute **link)
{
    struct attribute *attribute = *link;
    struct keyval *keyval = attribute->keyval;
    *link = attribute->next;
    int code = keyval && keyval->on_delete
                   ? MPI_UPCALL(mpi, keyval->on_delete, WORD(object->handle), WORD(attribute->key),
                                WORD(attribute->value), WORD(keyval->extra))
                   : MPI_SUCCESS;
    if (code) {
        attribute->next = object->attributes;
        object->attributes = attribute;
        mpi_raise(mpi, code, "an attribute's delete function failed");
    }
    keyval_release(mpi, keyval);
    mpi_free(attribute);
}

void attributes_delete(struct mpi_rank *mpi, struct object *object)
{
    while (object->attributes)
        erase(mpi, object, &object->attributes);
}

int attributes_copy(struct mpi_rank *mpi, const struct object *from, struct object *to)
{
    /* From a snapshot, oldest first, since the callbacks may change the list. */
    struct attribute *snapshot = NULL;
    for (const struct attribute *old = from->attributes; old; old = old->next) {
        if (old->keyval && old->keyval->on_copy)
            insert(mpi, &snapshot, old->key, old->keyval, old->value);
    }
    int code = MPI_SUCCESS;
    for (struct attribute *old; (old = snapshot); mpi_free(old)) {
        void *value = NULL;
        int keep = false;
        if (!code)
            code = MPI_UPCALL(mpi, old->keyval->on_copy, WORD(from->handle), WORD(old->key),
                              WORD(old->keyval->extra), WORD(old->value), WORD(&value), WORD(&keep));
        if (!code && keep)
            insert(mpi, &to->attributes, old->key, old->keyval, value);
        keyval_release(mpi, old->keyval);
        snapshot = old->next;
    }
    return code;
}

static int create_keyval(struct mpi_rank *mpi, struct keyval wanted, int *key)
{
    MPI_REQUIRE(key, MPI_ERR_ARG, "the argument 'key' is NULL");
    struct keyval *keyval = mpi_copy(mpi, &wanted, sizeof wanted);
    keyval->references = 1;
    *key = keyval->handle = handle_new(mpi, KIND_KEYVAL, keyval);
    return MPI_SUCCESS;
}

static int free_keyval(struct mpi_rank *mpi, enum kind kind, int *key)
{
    struct keyval *keyval = keyval_get(mpi, kind, *OUT(key));
    if (!keyval->is_freed) {
        keyval->is_freed = true;
        keyval_release(mpi, keyval);
    }
    *key = MPI_KEYVAL_INVALID;
    return MPI_SUCCESS;
}

/* Sets the attribute to *value, or deletes it if that is NULL. */
static int replace(struct mpi_rank *mpi, enum kind kind, int handle, int key, void *const *value)
{
    struct object *object = object_get(mpi, kind, handle);
    struct keyval *keyval = keyval_get(mpi, kind, key);
    struct attribute **link = find(object, key);
    keyval->references++;
    if (*link)
        erase(mpi, object, link);
    if (value)
        insert(mpi, &object->attributes, key, keyval, *value);
    keyval_release(mpi, keyval);
    return MPI_SUCCESS;
}

/* What every communicator says of the machine. NULL if it is not set. */
/* The program is handed a pointer to the value, so that lies in its own memory. */
static const int *environment_attribute(struct mpi_rank *mpi, int key)
{
    struct mpi_extras *extras = mpi_extras(mpi);
    const struct {
        int key, value;
    } table[] = {{MPI_TAG_UB, INT_MAX},
                 {MPI_HOST, MPI_PROC_NULL},
                 {MPI_IO, MPI_ANY_SOURCE},
                 {MPI_WTIME_IS_GLOBAL, true},
                 {MPI_APPNUM, mpi->rank->program_number},
                 {MPI_UNIVERSE_SIZE, mpi->world->size},
                 {MPI_LASTUSEDCODE, extras->last_error}};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (table[i].key != key)
            continue;
        if (!extras->attributes)
            extras->attributes = rank_lend(mpi->rank, G_N_ELEMENTS(table) * sizeof(int));
        extras->attributes[i] = table[i].value;
        return &extras->attributes[i];
    }
    return NULL;
}

static int get(struct mpi_rank *mpi, enum kind kind, int handle, int key, void *value, int *flag)
{
    struct object *object = object_get(mpi, kind, handle);
    if (!is_predefined(key))
        keyval_get(mpi, kind, key);
    const struct attribute *attribute = *find(object, key);
    const void *found = attribute           ? attribute->value
                        : kind == KIND_COMM ? environment_attribute(mpi, key)
                                            : NULL;
    *OUT(flag) = attribute || found;
    if (*flag)
        memcpy(OUT(value), &found, sizeof found);
    return MPI_SUCCESS;
}

static int set_name(struct mpi_rank *mpi, struct object *object, const char *name)
{
    size_t length = strnlen(OUT(name), MPI_MAX_OBJECT_NAME - 1);
    while (length && name[length - 1] == ' ')
        length--;
    mpi_free(object->name);
    object->name = memcpy(mpi_alloc(mpi, length + 1), name, length);
    return MPI_SUCCESS;
}

const char *object_name(const struct object *object)
{
    if (object->name)
        return object->name;
    if (object->handle == MPI_COMM_WORLD || object->handle == MPI_COMM_SELF)
        return object->handle == MPI_COMM_WORLD ? "MPI_COMM_WORLD" : "MPI_COMM_SELF";
    return datatype_is_predefined(object->handle) ? datatype_predefined(object->handle)->object.name : "";
}

#define OBJECT_CALLS(Kind, kind)                                                                             \
    int MPI_##Kind##_create_keyval(MPI_Copy_function *on_copy, MPI_Delete_function *on_delete, int *key,     \
                                   void *extra)                                                              \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return create_keyval(mpi, (struct keyval){on_copy, on_delete, extra, kind}, key);                    \
    }                                                                                                        \
    int MPI_##Kind##_free_keyval(int *key)                                                                   \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return free_keyval(mpi, kind, key);                                                                  \
    }                                                                                                        \
    int MPI_##Kind##_set_attr(int object, int key, void *value)                                              \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return replace(mpi, kind, object, key, &value);                                                      \
    }                                                                                                        \
    int MPI_##Kind##_delete_attr(int object, int key)                                                        \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return replace(mpi, kind, object, key, NULL);                                                        \
    }                                                                                                        \
    int MPI_##Kind##_get_attr(int object, int key, void *value, int *flag)                                   \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return get(mpi, kind, object, key, value, flag);                                                     \
    }                                                                                                        \
    int MPI_##Kind##_set_name(int object, const char *name)                                                  \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return set_name(mpi, object_get(mpi, kind, object), name);                                           \
    }                                                                                                        \
    int MPI_##Kind##_get_name(int object, char *name, int *length)                                           \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        const char *found = object_name(object_get(mpi, kind, object));                                      \
        *OUT(length) = (int)g_strlcpy(OUT(name), found, MPI_MAX_OBJECT_NAME);                                \
        return MPI_SUCCESS;                                                                                  \
    }

OBJECT_CALLS(Comm, KIND_COMM)
OBJECT_CALLS(Type, KIND_DATATYPE)
OBJECT_CALLS(Win, KIND_WIN)
MPI_ALIAS(MPI_Keyval_create, MPI_Comm_create_keyval);
MPI_ALIAS(MPI_Keyval_free, MPI_Comm_free_keyval);
MPI_ALIAS(MPI_Attr_put, MPI_Comm_set_attr);
MPI_ALIAS(MPI_Attr_get, MPI_Comm_get_attr);
MPI_ALIAS(MPI_Attr_delete, MPI_Comm_delete_attr);

int MPI_NULL_COPY_FN(G_GNUC_UNUSED int object, G_GNUC_UNUSED int key, G_GNUC_UNUSED void *extra,
                     G_GNUC_UNUSED void *value, G_GNUC_UNUSED void *copy, int *keep)
{
    *keep = false;
    return MPI_SUCCESS;
}

int MPI_DUP_FN(G_GNUC_UNUSED int object, G_GNUC_UNUSED int key, G_GNUC_UNUSED void *extra, void *value,
               void *copy, int *keep)
{
    memcpy(copy, &value, sizeof value);
    *keep = true;
    return MPI_SUCCESS;
}

int MPI_NULL_DELETE_FN(G_GNUC_UNUSED int object, G_GNUC_UNUSED int key, G_GNUC_UNUSED void *value,
                       G_GNUC_UNUSED void *extra)
{
    return MPI_SUCCESS;
}
