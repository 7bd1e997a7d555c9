/* A closed stream keeps its FILE, which then refuses everything until a later fopen takes it. Nothing reads a
 * FILE once its process has ended, so one that the program has overwritten harms only that program. */
#include "kernel/libc/streams.h"

#include "kernel/libc/descriptors.h"
#include "kernel/libc/variables.h"

#include <fcntl.h>
#include <malloc.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

/* Takes a FILE off glibc's list of all streams, which it searches at each fclose and flushes at exit. */
void forget_file(FILE *file) __asm__("_IO_un_link");

enum { BUFFER_BYTES = 64 * 1024, MOST_STREAMS = 2 * FILE_MOST_DESCRIPTORS };
enum { NO_READS = 0x4, NO_WRITES = 0x8, APPENDS = 0x1000 }; /* in a FILE's _flags, fixed by glibc's ABI */

struct stdio_stream {
    FILE *file;
    char *buffer; /* in the rank's memory, like the FILE */
    size_t buffer_bytes;
    const struct stream_kind *kind; /* NULL while closed */
    union {
        int descriptor;
        max_align_t state[2];
    };
};

static ssize_t read_descriptor(void *descriptor, char *to, size_t bytes)
{
    return descriptor_read(SYSTEM_CALL("read"), *(int *)descriptor, to, bytes);
}

static ssize_t write_descriptor(void *descriptor, const char *from, size_t bytes)
{
    return descriptor_write(SYSTEM_CALL("write"), *(int *)descriptor, from, bytes);
}

static off_t seek_descriptor(void *descriptor, off_t offset, int whence)
{
    return descriptor_seek(SYSTEM_CALL("lseek"), *(int *)descriptor, offset, whence);
}

static int close_descriptor(void *descriptor)
{
    return descriptor_close(SYSTEM_CALL("close"), *(int *)descriptor);
}

static const struct stream_kind of_descriptor = {read_descriptor, write_descriptor, seek_descriptor,
                                                 close_descriptor};

/* A FILE's cookie is its stream's index. NULL if that is closed. */
static struct stdio_stream *open_stream_at(void *cookie)
{
    const GPtrArray *streams = current_process()->streams;
    if ((size_t)cookie >= streams->len)
        crash_now(SIGABRT, "a FILE was overwritten");
    struct stdio_stream *stream = streams->pdata[(size_t)cookie];
    return stream->kind ? stream : NULL;
}

/* These three run inside a stdio call, and may yield. See fiber_swap_library_calls. */

static ssize_t read_stream(void *cookie, char *text, size_t bytes)
{
    struct stdio_stream *stream = open_stream_at(cookie);
    void *calls = fiber_swap_library_calls(NULL);
    ssize_t result = stream ? stream->kind->read(stream->state, text, bytes) : -EBADF;
    fiber_swap_library_calls(calls);
    return posix_result(result);
}

static ssize_t write_stream(void *cookie, const char *text, size_t bytes)
{
    struct stdio_stream *stream = open_stream_at(cookie);
    void *calls = fiber_swap_library_calls(NULL);
    size_t done = 0;
    for (ssize_t more = 1; more > 0 && done < bytes; done += (size_t)MAX(0, more))
        more = posix_result(stream ? stream->kind->write(stream->state, text + done, bytes - done) : -EBADF);
    fiber_swap_library_calls(calls);
    return (ssize_t)done;
}

static int seek_stream(void *cookie, off64_t *offset, int whence)
{
    struct stdio_stream *stream = open_stream_at(cookie);
    void *calls = fiber_swap_library_calls(NULL);
    *offset = stream ? stream->kind->seek(stream->state, *offset, whence) : -EBADF;
    fiber_swap_library_calls(calls);
    return posix_result(*offset) < 0 ? -1 : 0;
}

/* The host makes the FILE in its own heap, with the lock at the end, and it is moved from there to `room`. */
static struct stdio_stream *new_stream(struct process *process, char *room)
{
    static const cookie_io_functions_t functions = {read_stream, write_stream, seek_stream};
    FILE *made = fopencookie((void *)(size_t)process->streams->len, "r+", functions);
    g_assert(made && malloc_usable_size(made) <= FILE_ROOM_BYTES);
    forget_file(made);
    __fsetlocking(made, FSETLOCKING_BYCALLER);
    FILE *file = memcpy(room, made, malloc_usable_size(made));
    file->_lock = room + ((char *)made->_lock - (char *)made);
    g_free(made);
    struct stdio_stream *stream = g_memdup2(&(struct stdio_stream){file}, sizeof *stream);
    g_ptr_array_add(process->streams, stream);
    return stream;
}

/* Output to the terminal has no buffer here, so that what a rank printed before it crashed is seen. */
static void attach(struct stdio_stream *stream, const struct stream_kind *kind, int flags)
{
    FILE *file = stream->file;
    int access = flags & O_ACCMODE;
    int target = kind == &of_descriptor ? descriptor_target(current_process(), stream->descriptor) : -EBADF;
    stream->kind = kind;
    file->_flags &= ~(NO_READS | NO_WRITES | APPENDS);
    file->_flags |= (access == O_WRONLY   ? NO_READS
                     : access == O_RDONLY ? NO_WRITES
                                          : 0) |
                    (flags & O_APPEND ? APPENDS : 0);
    clearerr(file);
    if (!is_terminal(target) && stream->buffer_bytes < BUFFER_BYTES)
        stream->buffer = library_alloc(stream->buffer_bytes = BUFFER_BYTES);
    if (!is_terminal(target) || (target == STDIN_FILENO && stream->buffer))
        setvbuf(file, stream->buffer, _IOFBF, stream->buffer_bytes);
    else
        setvbuf(file, NULL, _IONBF, 0);
}

static void detach(struct stdio_stream *stream)
{
    __fpurge(stream->file);
    setvbuf(stream->file, NULL, _IONBF, 0);
    stream->file->_flags |= NO_READS | NO_WRITES;
    stream->kind = NULL;
}

void streams_open(struct process *process, char *input_buffer)
{
    const struct program_abi *abi = &process->rank->image.abi;
    FILE **variables[STANDARD_STREAMS] = {abi->input, abi->output, abi->errors};
    process->streams = g_ptr_array_new_with_free_func(g_free);
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        struct stdio_stream *stream = new_stream(process, variables_of(process->rank)->standard_files[i]);
        stream->descriptor = i;
        stream->buffer = i == STDIN_FILENO ? input_buffer : NULL;
        stream->buffer_bytes = i == STDIN_FILENO ? INPUT_BUFFER_BYTES : 0;
        attach(stream, &of_descriptor, i == STDIN_FILENO ? O_RDONLY : O_WRONLY);
        if (i == STDERR_FILENO)
            setvbuf(stream->file, NULL, _IONBF, 0);
        *variables[i] = stream->file;
    }
}

static void *copy_stream(const void *stream, G_GNUC_UNUSED void *nothing)
{
    return g_memdup2(stream, sizeof(struct stdio_stream));
}

GPtrArray *streams_copy(GPtrArray *streams)
{
    return g_ptr_array_copy(streams, copy_stream, NULL);
}

int streams_flush(struct process *process)
{
    int result = 0;
    for (unsigned i = 0; i < process->streams->len; i++) {
        FILE *file = ((struct stdio_stream *)process->streams->pdata[i])->file;
        if (__fpending(file) && fflush(file))
            result = EOF;
    }
    return result;
}

/* Ends the rank unless the FILE is one of its own. */
static struct stdio_stream *stream_of(const FILE *file)
{
    const GPtrArray *streams = current_process()->streams;
    for (unsigned i = 0; i < streams->len; i++) {
        if (((struct stdio_stream *)streams->pdata[i])->file == file)
            return streams->pdata[i];
    }
    crash_now(SIGSEGV,
              file ? "use of a FILE that fopen did not return" : "use of a FILE that is a null pointer");
}

static FILE *open_any(const struct stream_kind *kind, const void *state, size_t state_bytes, int flags)
{
    struct process *process = current_process();
    unsigned index = STANDARD_STREAMS;
    while (index < process->streams->len && open_stream_at((void *)(size_t)index))
        index++;
    if (posix_result(flags < 0 ? flags : index == MOST_STREAMS ? -EMFILE : 0) < 0)
        return NULL;
    struct stdio_stream *stream = index < process->streams->len
                                      ? process->streams->pdata[index]
                                      : new_stream(process, library_alloc(FILE_ROOM_BYTES));
    g_assert(state_bytes <= sizeof stream->state);
    memcpy(stream->state, state, state_bytes);
    attach(stream, kind, flags);
    return stream->file;
}

static FILE *open_stream(int descriptor, int flags)
{
    return open_any(&of_descriptor, &descriptor, sizeof descriptor, descriptor < 0 ? descriptor : flags);
}

/* Or -EINVAL. */
static int mode_flags(const char *mode)
{
    if (!*mode || !strchr("rwa", *mode))
        return -EINVAL;
    int access = strchr(mode, '+') ? O_RDWR : *mode == 'r' ? O_RDONLY : O_WRONLY;
    if (*mode == 'r')
        return access;
    return access | O_CREAT | (*mode == 'w' ? O_TRUNC : O_APPEND) | (strchr(mode, 'x') ? O_EXCL : 0);
}

FILE *stream_open(const struct stream_kind *kind, const void *state, size_t state_bytes, const char *mode)
{
    return open_any(kind, state, state_bytes, mode_flags(mode));
}

static int open_path(struct rank *rank, const char *path, int flags)
{
    int descriptor = flags < 0 ? flags : descriptor_open(rank, path, flags, 0666);
    if (descriptor >= 0 && (flags & (O_APPEND | O_ACCMODE)) == (O_APPEND | O_WRONLY))
        descriptor_seek(rank, descriptor, 0, SEEK_END);
    return descriptor;
}

LIBC(FILE *, fopen, (const char *path, const char *mode))
{
    int flags = mode_flags(mode);
    return open_stream(open_path(SYSTEM_CALL("open"), path, flags), flags);
}

LIBC(FILE *, fdopen, (int descriptor, const char *mode))
{
    int flags = mode_flags(mode), held = descriptor_flags(SYSTEM_CALL("fcntl"), descriptor);
    bool allowed = (held & O_ACCMODE) == O_RDWR || (held & O_ACCMODE) == (flags & O_ACCMODE);
    return open_stream(held < 0 ? held : flags < 0 || !allowed ? -EINVAL : descriptor, flags);
}

LIBC(FILE *, tmpfile, (void))
{
    struct rank *rank = SYSTEM_CALL("open");
    char path[PATH_MAX];
    g_snprintf(path, sizeof path, "%s/t3eXXXXXX", g_get_tmp_dir());
    int descriptor = descriptor_open_unique(rank, path, 0, 0);
    if (descriptor >= 0)
        file_unlink(rank, path);
    return open_stream(descriptor, O_RDWR);
}

LIBC(FILE *, freopen, (const char *path, const char *mode, FILE *file))
{
    struct stdio_stream *stream = stream_of(file);
    int flags = mode_flags(mode);
    if (posix_result(stream->kind && stream->kind != &of_descriptor ? -EBADF : flags) < 0)
        return NULL;
    fflush(file);
    struct rank *rank = SYSTEM_CALL("open");
    int old = stream->kind ? stream->descriptor : -EBADF;
    detach(stream);
    int descriptor = path ? open_path(rank, path, flags) : old;
    if (path && descriptor >= 0 && old >= 0 && descriptor != old) {
        int opened = descriptor;
        descriptor = descriptor_dup2(rank, opened, old);
        descriptor_close(rank, opened);
    }
    stream->descriptor = descriptor;
    if (descriptor < 0)
        descriptor_close(rank, old);
    else
        attach(stream, &of_descriptor, flags);
    return posix_result(descriptor) < 0 ? NULL : file;
}

LIBC(int, fclose, (FILE * file))
{
    if (!file)
        crash_now(SIGSEGV, "fclose of a null pointer");
    struct stdio_stream *stream = stream_of(file);
    if (!stream->kind)
        crash_now(SIGABRT, "fclose of a stream that is not open");
    int flushed = __fpending(file) ? fflush(file) : 0;
    struct stdio_stream closed = *stream;
    detach(stream);
    return posix_result(closed.kind->close(closed.state)) < 0 ? EOF : flushed;
}

LIBC(int, fflush, (FILE * file))
{
    return file ? fflush(file) : streams_flush(current_process());
}

LIBC(int, fcloseall, (void))
{
    return streams_flush(current_process());
}

/* A rank's streams are never locked. */
LIBC(int, fsetlocking, (void))
{
    return FSETLOCKING_BYCALLER;
}

LIBC(int, fileno, (FILE * file))
{
    struct stdio_stream *stream = stream_of(file);
    return (int)posix_result(stream->kind == &of_descriptor ? stream->descriptor : -EBADF);
}

/* The terminal's lines are kept whole in any case, and input without a buffer would cost a call a byte. */
LIBC(int, setvbuf, (FILE * file, char *buffer, int mode, size_t bytes))
{
    struct stdio_stream *stream = stream_of(file);
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF)
        return EOF;
    if ((stream->kind == &of_descriptor &&
         is_terminal(descriptor_target(current_process(), stream->descriptor))) ||
        (mode == _IONBF && !__fwritable(file)))
        return 0;
    return setvbuf(file, buffer, mode, bytes);
}

LIBC(void, setbuffer, (FILE * file, char *buffer, size_t bytes))
{
    t3e_libc_setvbuf(file, buffer, buffer ? _IOFBF : _IONBF, bytes);
}

LIBC(void, setbuf, (FILE * file, char *buffer))
{
    t3e_libc_setbuffer(file, buffer, BUFSIZ);
}

LIBC(void, setlinebuf, (FILE * file))
{
    t3e_libc_setvbuf(file, NULL, _IOLBF, 0);
}
