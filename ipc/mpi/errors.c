/* Error classes, codes and handlers, and the way out of a failing call. */
#include "ipc/mpi/comm.h"
#include "ipc/mpi/ft/survival.h"

#include <string.h>

/* It keeps its handle while the program or any object refers to it. */
struct errhandler {
    struct mpi_rank *mpi;
    MPI_Handler_function *function;
    enum kind kind;
    int handle, references, handles;
};

struct user_error {
    int error_class;
    char *text;
};

static struct errhandler errors_return = {.handle = MPI_ERRORS_RETURN};

#define CLASS(name, text) [name] = {#name, text}
static const struct {
    const char *name, *text;
} classes[] = {
    CLASS(MPI_SUCCESS, "no error"),
    CLASS(MPI_ERR_BUFFER, "invalid buffer"),
    CLASS(MPI_ERR_COUNT, "invalid count"),
    CLASS(MPI_ERR_TYPE, "invalid datatype"),
    CLASS(MPI_ERR_TAG, "invalid tag"),
    CLASS(MPI_ERR_COMM, "invalid communicator"),
    CLASS(MPI_ERR_RANK, "invalid rank"),
    CLASS(MPI_ERR_REQUEST, "invalid request"),
    CLASS(MPI_ERR_ROOT, "invalid root"),
    CLASS(MPI_ERR_GROUP, "invalid group"),
    CLASS(MPI_ERR_OP, "invalid operator"),
    CLASS(MPI_ERR_TOPOLOGY, "invalid topology"),
    CLASS(MPI_ERR_DIMS, "invalid dimensions"),
    CLASS(MPI_ERR_ARG, "invalid argument"),
    CLASS(MPI_ERR_UNKNOWN, "unknown error"),
    CLASS(MPI_ERR_TRUNCATE, "the message is longer than the receive buffer"),
    CLASS(MPI_ERR_OTHER, "an error of no other class"),
    CLASS(MPI_ERR_INTERN, "an error inside the library"),
    CLASS(MPI_ERR_IN_STATUS, "the statuses hold the errors"),
    CLASS(MPI_ERR_PENDING, "the request is still pending"),
    CLASS(MPI_ERR_KEYVAL, "invalid attribute key"),
    CLASS(MPI_ERR_NO_MEM, "out of memory"),
    CLASS(MPI_ERR_BASE, "the address is not from MPI_Alloc_mem"),
    CLASS(MPI_ERR_INFO_KEY, "invalid info key"),
    CLASS(MPI_ERR_INFO_VALUE, "invalid info value"),
    CLASS(MPI_ERR_INFO_NOKEY, "no such info key"),
    CLASS(MPI_ERR_SPAWN, "processes could not be started"),
    CLASS(MPI_ERR_PORT, "invalid port"),
    CLASS(MPI_ERR_SERVICE, "invalid service"),
    CLASS(MPI_ERR_NAME, "no such service"),
    CLASS(MPI_ERR_WIN, "invalid window"),
    CLASS(MPI_ERR_SIZE, "invalid size"),
    CLASS(MPI_ERR_DISP, "invalid displacement"),
    CLASS(MPI_ERR_INFO, "invalid info object"),
    CLASS(MPI_ERR_LOCKTYPE, "invalid kind of lock"),
    CLASS(MPI_ERR_ASSERT, "invalid assertion"),
    CLASS(MPI_ERR_RMA_CONFLICT, "accesses to the window conflict"),
    CLASS(MPI_ERR_RMA_SYNC, "the window is wrongly synchronized"),
    CLASS(MPI_ERR_RMA_RANGE, "the target is outside the window"),
    CLASS(MPI_ERR_RMA_ATTACH, "the memory cannot be attached"),
    CLASS(MPI_ERR_RMA_SHARED, "the memory cannot be shared"),
    CLASS(MPI_ERR_RMA_FLAVOR, "the window is of the wrong flavor"),
    CLASS(MPI_ERR_FILE, "invalid file"),
    CLASS(MPI_ERR_NOT_SAME, "the ranks' calls or arguments differ"),
    CLASS(MPI_ERR_AMODE, "invalid access mode"),
    CLASS(MPI_ERR_UNSUPPORTED_DATAREP, "unsupported data representation"),
    CLASS(MPI_ERR_UNSUPPORTED_OPERATION, "unsupported operation"),
    CLASS(MPI_ERR_NO_SUCH_FILE, "no such file"),
    CLASS(MPI_ERR_FILE_EXISTS, "the file exists"),
    CLASS(MPI_ERR_BAD_FILE, "invalid file name"),
    CLASS(MPI_ERR_ACCESS, "permission denied"),
    CLASS(MPI_ERR_NO_SPACE, "no space is left"),
    CLASS(MPI_ERR_QUOTA, "the quota is used up"),
    CLASS(MPI_ERR_READ_ONLY, "the file is read-only"),
    CLASS(MPI_ERR_FILE_IN_USE, "the file is in use"),
    CLASS(MPI_ERR_DUP_DATAREP, "the data representation is already defined"),
    CLASS(MPI_ERR_CONVERSION, "the data could not be converted"),
    CLASS(MPI_ERR_IO, "input or output failed"),
    CLASS(MPIX_ERR_PROC_FAILED, "a rank has failed"),
    CLASS(MPIX_ERR_PROC_FAILED_PENDING, "a rank that might have sent the message has failed"),
    CLASS(MPIX_ERR_REVOKED, "the communicator has been revoked"),
};

static bool is_predefined(int code)
{
    return code >= 0 && code < (int)G_N_ELEMENTS(classes);
}

/* NULL unless the program added that code. */
static struct user_error *user_error(const struct mpi_rank *mpi, int code)
{
    if (!mpi->extras || code <= MPI_ERR_LASTCODE || code - MPI_ERR_LASTCODE > mpi->extras->error_count)
        return NULL;
    return &mpi->extras->errors[code - MPI_ERR_LASTCODE - 1];
}

static const char *code_text(const struct mpi_rank *mpi, int code)
{
    const struct user_error *added = user_error(mpi, code);
    if (added)
        return added->text ? added->text : "";
    return classes[is_predefined(code) ? code : MPI_ERR_UNKNOWN].text;
}

static void handle_error(struct mpi_rank *mpi, const struct object *object, int code, const char *text)
{
    const struct errhandler *handler = object->errhandler;
    int handle = object->handle;
    struct survival *survival = mpi->rank->world->survival;
    if (!handler && is_failure_code(code) && survival && survival->known)
        survival->was_fatal = true;
    if (!handler && is_predefined(code))
        rank_fail(mpi->rank, 1, "%s (%s)", text, classes[code].name);
    if (!handler)
        rank_fail(mpi->rank, 1, "%s (error code %d)", text, code);
    if (handler->function)
        MPI_UPCALL(mpi, handler->function, WORD(&handle), WORD(&code));
}

void mpi_raise(struct mpi_rank *mpi, int code, const char *format, ...)
{
    char text[MPI_MAX_ERROR_STRING];
    va_list arguments;
    va_start(arguments, format);
    g_vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    handle_error(mpi, mpi->blamed ? mpi->blamed : &mpi->world->object, code, text);
    gate_return(code);
}

void mpi_refuse_call(struct mpi_rank *mpi)
{
    MPI_REQUIRE(mpi->phase != PHASE_RUNNING, MPI_ERR_OTHER, REENTRY_CAUSE);
    rank_fail(mpi->rank, 1,
              mpi->phase == PHASE_NEW ? "MPI_Init has not been called"
                                      : "MPI_Finalize has already been called");
}

static void errhandler_release(struct errhandler *handler)
{
    if (!handler || !handler->function || --handler->references)
        return;
    handle_free(handler->mpi, handler->handle);
    mpi_free(handler);
}

void errhandler_assign(struct errhandler **place, struct errhandler *handler)
{
    if (handler && handler->function)
        handler->references++;
    errhandler_release(*place);
    *place = handler;
}

struct object *null_file(struct mpi_rank *mpi)
{
    struct mpi_extras *extras = mpi_extras(mpi);
    if (!extras->null_file)
        extras->null_file =
            mpi_copy(mpi, &(struct object){.errhandler = &errors_return}, sizeof(struct object));
    return extras->null_file;
}

static struct errhandler *errhandler_get(struct mpi_rank *mpi, MPI_Errhandler handle)
{
    if (handle == MPI_ERRORS_ARE_FATAL)
        return NULL;
    return handle == MPI_ERRORS_RETURN ? &errors_return : handle_get(mpi, KIND_ERRHANDLER, handle);
}

static MPI_Errhandler errhandler_publish(struct errhandler *handler)
{
    if (!handler)
        return MPI_ERRORS_ARE_FATAL;
    if (handler->function && !handler->handles++)
        handler->references++;
    return handler->handle;
}

static int call(struct mpi_rank *mpi, const struct object *object, int code)
{
    const char *text = code_text(mpi, code);
    handle_error(mpi, object, code, *text ? text : "the program's own error");
    return MPI_SUCCESS;
}

static int create(struct mpi_rank *mpi, enum kind kind, MPI_Handler_function *function, MPI_Errhandler *made)
{
    MPI_REQUIRE(function && made, MPI_ERR_ARG, "the function or the place for the handler is NULL");
    struct errhandler *handler = mpi_alloc(mpi, sizeof *handler);
    *handler = (struct errhandler){mpi, function, kind, handle_new(mpi, KIND_ERRHANDLER, handler)};
    *made = errhandler_publish(handler);
    return MPI_SUCCESS;
}

static int set(struct mpi_rank *mpi, enum kind kind, int owner, MPI_Errhandler handle)
{
    struct object *object = object_get(mpi, kind, owner);
    struct errhandler *handler = errhandler_get(mpi, handle);
    MPI_REQUIRE(!handler || !handler->function || handler->kind == kind, MPI_ERR_ARG,
                "the error handler was made for another kind of object");
    errhandler_assign(&object->errhandler, handler);
    return MPI_SUCCESS;
}

#define HANDLER_CALLS(Kind, kind)                                                                            \
    int MPI_##Kind##_create_errhandler(MPI_Handler_function *function, MPI_Errhandler *handler)              \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return create(mpi, kind, function, handler);                                                         \
    }                                                                                                        \
    int MPI_##Kind##_set_errhandler(int object, MPI_Errhandler handler)                                      \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return set(mpi, kind, object, handler);                                                              \
    }                                                                                                        \
    int MPI_##Kind##_get_errhandler(int object, MPI_Errhandler *handler)                                     \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        struct errhandler *found = object_get(mpi, kind, object)->errhandler;                                \
        *OUT(handler) = errhandler_publish(found);                                                           \
        return MPI_SUCCESS;                                                                                  \
    }                                                                                                        \
    int MPI_##Kind##_call_errhandler(int object, int code)                                                   \
    {                                                                                                        \
        struct mpi_rank *mpi = mpi_enter(__func__);                                                          \
        return call(mpi, object_get(mpi, kind, object), code);                                               \
    }

HANDLER_CALLS(Comm, KIND_COMM)
HANDLER_CALLS(Win, KIND_WIN)
HANDLER_CALLS(File, KIND_FILE)
MPI_ALIAS(MPI_Errhandler_create, MPI_Comm_create_errhandler);
MPI_ALIAS(MPI_Errhandler_set, MPI_Comm_set_errhandler);
MPI_ALIAS(MPI_Errhandler_get, MPI_Comm_get_errhandler);

int MPI_Errhandler_free(MPI_Errhandler *handler)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct errhandler *found = errhandler_get(mpi, *OUT(handler));
    if (found && found->function) {
        MPI_REQUIRE(found->handles, MPI_ERR_ARG, "the error handler has been freed");
        if (!--found->handles)
            errhandler_release(found);
    }
    *handler = MPI_ERRHANDLER_NULL;
    return MPI_SUCCESS;
}

static int class_of(struct mpi_rank *mpi, int code)
{
    const struct user_error *added = user_error(mpi, code);
    MPI_REQUIRE(added || (code >= 0 && code <= MPI_ERR_LASTCODE), MPI_ERR_ARG, "%d is not an error code",
                code);
    return added ? added->error_class : code;
}

int MPI_Error_class(int code, int *error_class)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    *OUT(error_class) = class_of(mpi, code);
    return MPI_SUCCESS;
}

int MPI_Error_string(int code, char *text, int *length)
{
    struct mpi_rank *mpi = mpi_enter_any_time(__func__);
    class_of(mpi, code);
    if (is_predefined(code))
        *OUT(length) =
            g_snprintf(OUT(text), MPI_MAX_ERROR_STRING, "%s: %s", classes[code].name, classes[code].text);
    else
        *OUT(length) = (int)g_strlcpy(OUT(text), code_text(mpi, code), MPI_MAX_ERROR_STRING);
    return MPI_SUCCESS;
}

/* A class of -1 makes the code a class itself. */
static int add_code(struct mpi_rank *mpi, int error_class)
{
    struct mpi_extras *extras = mpi_extras(mpi);
    extras->errors = mpi_resize(mpi, extras->errors, (extras->error_count + 1) * sizeof *extras->errors);
    int code = extras->last_error = MPI_ERR_LASTCODE + ++extras->error_count;
    *user_error(mpi, code) = (struct user_error){error_class < 0 ? code : error_class};
    return code;
}

int MPI_Add_error_class(int *error_class)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    *OUT(error_class) = add_code(mpi, -1);
    return MPI_SUCCESS;
}

int MPI_Add_error_code(int error_class, int *code)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    MPI_REQUIRE(class_of(mpi, error_class) == error_class, MPI_ERR_ARG, "%d is a code, not a class",
                error_class);
    *OUT(code) = add_code(mpi, error_class);
    return MPI_SUCCESS;
}

int MPI_Add_error_string(int code, const char *text)
{
    struct mpi_rank *mpi = mpi_enter(__func__);
    struct user_error *added = user_error(mpi, code);
    MPI_REQUIRE(added, MPI_ERR_ARG, "%d is not a code or class that the program added", code);
    MPI_REQUIRE(strlen(OUT(text)) < MPI_MAX_ERROR_STRING, MPI_ERR_ARG,
                "the text is longer than %d characters", MPI_MAX_ERROR_STRING - 1);
    mpi_free(added->text);
    added->text = mpi_copy(mpi, text, strlen(text) + 1);
    return MPI_SUCCESS;
}
