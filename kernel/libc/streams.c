/* A closed stream keeps its FILE, which then refuses everything until a later fopen takes it. So a program
 * that uses one after closing it cannot damage the emulator's heap. */
#include "kernel/libc/streams.h"

#include "kernel/libc/descriptors.h"

#include <fcntl.h>
#include <stdio_ext.h>
#include <string.h>
#include <unistd.h>

/* Takes a FILE off glibc's list of all streams, which it searches at each fclose and flushes at exit. */
void forget_file(FILE *file) __asm__("_IO_un_link");

enum { BUFFER_BYTES = 64 * 1024 };
enum { NO_READS = 0x4, NO_WRITES = 0x8, APPENDS = 0x1000 }; /* in a FILE's _flags, fixed by glibc's ABI */

struct stream {
    GList link;
    FILE *file;
    int descriptor; /* -1 while closed */
    bool abandoned;
    char *buffer;
};

/* These three run inside a stdio call, and may yield. */
#define OUTSIDE_STDIO(result, call)                                                                          \
    void *calls = fiber_swap_library_calls(NULL);                                                            \
    ssize_t result = stream->abandoned ? -EBADF : (call);                                                    \
    fiber_swap_library_calls(calls)

static struct rank *enter(const char *name)
{
    return rank_enter_as(name, current_rank()->call_site, true);
}

static ssize_t read_stream(void *cookie, char *text, size_t bytes)
{
    struct stream *stream = cookie;
    OUTSIDE_STDIO(result, descriptor_read(enter("read"), stream->descriptor, text, bytes));
    return posix_result(result);
}

static ssize_t write_stream(void *cookie, const char *text, size_t bytes)
{
    struct stream *stream = cookie;
    size_t done = 0;
    while (done < bytes) {
        OUTSIDE_STDIO(result,
                      descriptor_write(enter("write"), stream->descriptor, text + done, bytes - done));
        if (posix_result(result) <= 0)
            break;
        done += (size_t)result;
    }
    return (ssize_t)done;
}

static int seek_stream(void *cookie, off64_t *offset, int whence)
{
    struct stream *stream = cookie;
    OUTSIDE_STDIO(result, descriptor_seek(enter("lseek"), stream->descriptor, *offset, whence));
    *offset = result;
    return posix_result(result) < 0 ? -1 : 0;
}

static struct stream *new_stream(struct process *process)
{
    static const cookie_io_functions_t functions = {read_stream, write_stream, seek_stream};
    struct stream *stream = g_new(struct stream, 1);
    *stream = (struct stream){{.data = stream}, fopencookie(stream, "r+", functions), -1};
    g_assert(stream->file);
    forget_file(stream->file);
    __fsetlocking(stream->file, FSETLOCKING_BYCALLER);
    g_queue_push_tail_link(&process->streams, &stream->link);
    return stream;
}

/* Output to the terminal has no buffer here, so that what a rank printed before it crashed is seen. */
static void attach(struct stream *stream, int descriptor, int flags)
{
    FILE *file = stream->file;
    int access = flags & O_ACCMODE, target = descriptor_target(current_process(), descriptor);
    stream->descriptor = descriptor;
    file->_flags &= ~(NO_READS | NO_WRITES | APPENDS);
    file->_flags |= (access == O_WRONLY   ? NO_READS
                     : access == O_RDONLY ? NO_WRITES
                                          : 0) |
                    (flags & O_APPEND ? APPENDS : 0);
    clearerr(file);
    if (!is_terminal(target)) {
        stream->buffer = stream->buffer ? stream->buffer : g_malloc(BUFFER_BYTES);
        setvbuf(file, stream->buffer, _IOFBF, BUFFER_BYTES);
    } else if (target != STDIN_FILENO) {
        setvbuf(file, NULL, _IONBF, 0);
    }
}

/* Returns its descriptor, which is still open. */
static int detach(struct stream *stream)
{
    int descriptor = stream->descriptor;
    __fpurge(stream->file);
    setvbuf(stream->file, NULL, _IONBF, 0);
    stream->file->_flags |= NO_READS | NO_WRITES;
    stream->descriptor = -1;
    return descriptor;
}

void streams_open(struct process *process)
{
    const struct program_abi *abi = process->rank->image.abi;
    FILE **variables[STANDARD_STREAMS] = {abi->input, abi->output, abi->errors};
    for (int i = 0; i < STANDARD_STREAMS; i++) {
        struct stream *stream = new_stream(process);
        attach(stream, i, i == STDIN_FILENO ? O_RDONLY : O_WRONLY);
        *variables[i] = stream->file;
    }
}

int streams_flush(struct process *process)
{
    int result = 0;
    for (GList *link = process->streams.head; link; link = link->next) {
        FILE *file = ((struct stream *)link->data)->file;
        if (__fpending(file) && fflush(file))
            result = EOF;
    }
    return result;
}

void streams_destroy(struct process *process)
{
    for (GList *link; (link = g_queue_pop_head_link(&process->streams));) {
        g_autofree struct stream *stream = link->data;
        stream->abandoned = true;
        __fpurge(stream->file);
        fclose(stream->file);
        g_free(stream->buffer);
    }
}

/* NULL for a FILE that the host made, such as one from fmemopen. */
static struct stream *stream_of(const FILE *file)
{
    for (GList *link = current_process()->streams.head; link; link = link->next) {
        if (((struct stream *)link->data)->file == file)
            return link->data;
    }
    return NULL;
}

static FILE *open_stream(int descriptor, int flags)
{
    if (posix_result(descriptor) < 0)
        return NULL;
    struct process *process = current_process();
    GList *link = g_queue_peek_nth_link(&process->streams, STANDARD_STREAMS);
    while (link && ((struct stream *)link->data)->descriptor >= 0)
        link = link->next;
    struct stream *stream = link ? link->data : new_stream(process);
    attach(stream, descriptor, flags);
    return stream->file;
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
    struct stream *stream = stream_of(file);
    int flags = mode_flags(mode);
    if (posix_result(!stream ? -EBADF : flags) < 0)
        return NULL;
    fflush(file);
    struct rank *rank = SYSTEM_CALL("open");
    int old = detach(stream), descriptor = path ? open_path(rank, path, flags) : old;
    if (path && descriptor >= 0 && old >= 0 && descriptor != old) {
        int opened = descriptor;
        descriptor = descriptor_dup2(rank, opened, old);
        descriptor_close(rank, opened);
    }
    if (descriptor < 0)
        descriptor_close(rank, old);
    else
        attach(stream, descriptor, flags);
    return posix_result(descriptor) < 0 ? NULL : file;
}

LIBC(int, fclose, (FILE * file))
{
    struct stream *stream = stream_of(file);
    if (!stream)
        return memory_stream_close(current_process(), file);
    if (stream->descriptor < 0)
        crash_now(SIGABRT, "fclose of a stream that is not open");
    int flushed = __fpending(file) ? fflush(file) : 0;
    return posix_result(descriptor_close(SYSTEM_CALL("close"), detach(stream))) < 0 ? EOF : flushed;
}

LIBC(int, fflush, (FILE * file))
{
    return file ? fflush(file) : streams_flush(current_process());
}

LIBC(int, fileno, (FILE * file))
{
    struct stream *stream = stream_of(file);
    return (int)posix_result(stream && stream->descriptor >= 0 ? stream->descriptor : -EBADF);
}

/* The terminal's lines are kept whole in any case, and input without a buffer would cost a call a byte. */
LIBC(int, setvbuf, (FILE * file, char *buffer, int mode, size_t bytes))
{
    struct stream *stream = stream_of(file);
    if (mode != _IOFBF && mode != _IOLBF && mode != _IONBF)
        return EOF;
    if (stream && (is_terminal(descriptor_target(current_process(), stream->descriptor)) ||
                   (mode == _IONBF && !__fwritable(file))))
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
