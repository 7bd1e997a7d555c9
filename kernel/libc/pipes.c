#include "kernel/libc/pipes.h"

#include "kernel/libc/descriptors.h"
#include "kernel/proc/family.h"
#include "kernel/syscalls/assistant.h"
#include "pe/guarded.h"

#include <limits.h>
#include <poll.h>

enum { READING, WRITING, CAPACITY_BYTES = 64 * 1024 };

struct pipe {
    GByteArray *data;
    int32_t descriptors[2]; /* for each end; with none for either, the pipe is free for reuse */
    bool never_blocks[2];
};

struct pipe_wait {
    struct wait wait;
    const struct family *family;
    int target;
};

static int end_of(int target)
{
    return target % 2;
}

static int number_of(int target)
{
    return (target - FIRST_PIPE_TARGET) / 2;
}

static struct pipe *pipe_of(const struct rank *rank, int target)
{
    return program_app_of(rank)->family->pipes->pdata[number_of(target)];
}

static bool holds(const struct rank *rank, int target)
{
    const GArray *table = rank ? rank->process->descriptors : NULL;
    for (unsigned i = 0; table && i < table->len; i++) {
        if (g_array_index(table, int, i) == target)
            return true;
    }
    return false;
}

/* Whoever holds the other end may be waiting for what has just happened at this one. */
static void wake_other_end(const struct rank *rank, int target)
{
    const GPtrArray *procs = program_app_of(rank)->family->procs;
    for (unsigned i = 0; i < procs->len; i++) {
        struct rank *other = ((struct proc *)procs->pdata[i])->rank;
        if (holds(other, target ^ 1))
            rank_wake(other);
    }
}

static void free_pipe(void *pipe)
{
    g_byte_array_unref(((struct pipe *)pipe)->data);
    g_free(pipe);
}

static bool ask_file_server(struct rank *rank, const char *name, int number, size_t bytes)
{
    struct system_call *call = call_begin(rank);
    call->request.file = (uint32_t)number;
    call->request.bytes = (int64_t)MIN(bytes, CAPACITY_BYTES);
    return call_end(call, call_make(call, FILE_PIPE, host_nothing), "request to %s pipe %d", name, number) >=
           0;
}

int pipe_create(struct rank *rank)
{
    const struct proc *proc = proc_require(rank);
    if (!proc)
        return -ENOSYS;
    struct family *family = proc->family;
    family->pipes = family->pipes ? family->pipes : g_ptr_array_new_with_free_func(free_pipe);
    unsigned number = 0;
    struct pipe *pipe = NULL;
    for (; number < family->pipes->len; number++) {
        pipe = family->pipes->pdata[number];
        if (!pipe->descriptors[READING] && !pipe->descriptors[WRITING])
            break;
    }
    if (number == family->pipes->len)
        g_ptr_array_add(family->pipes, g_memdup2(&(struct pipe){g_byte_array_new()}, sizeof *pipe));
    pipe = family->pipes->pdata[number];
    *pipe = (struct pipe){g_byte_array_set_size(pipe->data, 0), {1, 1}};
    ask_file_server(rank, "create", (int)number, 0);
    return FIRST_PIPE_TARGET + 2 * (int)number;
}

void pipe_hold(const struct rank *rank, int target)
{
    pipe_of(rank, target)->descriptors[end_of(target)]++;
}

void pipe_release(const struct rank *rank, int target)
{
    if (--pipe_of(rank, target)->descriptors[end_of(target)] == 0)
        wake_other_end(rank, target);
}

void pipes_close_all(struct rank *rank)
{
    GArray *table = rank->process->descriptors;
    for (unsigned i = 0; table && i < table->len; i++) {
        int target = g_array_index(table, int, i);
        g_array_index(table, int, i) = -EBADF;
        if (is_pipe(target))
            pipe_release(rank, target);
    }
}

static int32_t describe_wait(const struct wait *wait, GString *text)
{
    const struct pipe_wait *own = OWNER(wait, const struct pipe_wait, wait);
    bool reads = end_of(own->target) == READING;
    g_string_append_printf(text, "pipe %d is %s, and is open for %s in pid", number_of(own->target),
                           reads ? "empty" : "full", reads ? "writing" : "reading");
    for (unsigned i = 0; i < own->family->procs->len; i++) {
        const struct proc *proc = own->family->procs->pdata[i];
        if (holds(proc->rank, own->target ^ 1))
            g_string_append_printf(text, " %d", proc->pid);
    }
    return -1;
}

/* Waits until `needed` bytes can be moved, or the other end is closed. Returns 0 or -errno. */
static int await(struct rank *rank, int target, size_t needed)
{
    const struct pipe *pipe = pipe_of(rank, target);
    struct pipe_wait wait = {{describe_wait}, program_app_of(rank)->family, target};
    unsigned interruptions = signal_interruptions(rank->process);
    int end = end_of(target);
    while (pipe->descriptors[!end] &&
           (end == READING ? pipe->data->len : CAPACITY_BYTES - pipe->data->len) < needed) {
        if (pipe->never_blocks[end])
            return -EAGAIN;
        if (signal_interruptions(rank->process) != interruptions)
            return -EINTR;
        rank_block(rank, &wait.wait);
    }
    return 0;
}

ssize_t pipe_read(struct rank *rank, int target, void *buffer, size_t bytes)
{
    GByteArray *data = pipe_of(rank, target)->data;
    if (end_of(target) != READING)
        return -EBADF;
    if (!ask_file_server(rank, "read", number_of(target), MIN(bytes, data->len)))
        return -EIO;
    int result = await(rank, target, bytes > 0);
    bytes = MIN(bytes, data->len);
    if (result < 0 || !guarded_copy(buffer, data->data, bytes))
        return result < 0 ? result : -EFAULT;
    g_byte_array_remove_range(data, 0, (unsigned)bytes);
    wake_other_end(rank, target);
    return (ssize_t)bytes;
}

/* Up to PIPE_BUF bytes go in whole, so that the lines of several writers do not mix. */
static ssize_t write_some(struct rank *rank, int target, const char *buffer, size_t bytes)
{
    struct pipe *pipe = pipe_of(rank, target);
    if (!ask_file_server(rank, "write", number_of(target), bytes))
        return -EIO;
    int result = await(rank, target, MIN(bytes, PIPE_BUF));
    if (result < 0)
        return result;
    if (!pipe->descriptors[READING]) {
        t3e_libc_raise(SIGPIPE);
        return -EPIPE;
    }
    unsigned held = pipe->data->len;
    bytes = MIN(bytes, CAPACITY_BYTES - held);
    g_byte_array_set_size(pipe->data, held + (unsigned)bytes);
    if (!guarded_copy(pipe->data->data + held, buffer, bytes)) {
        g_byte_array_set_size(pipe->data, held);
        return -EFAULT;
    }
    wake_other_end(rank, target);
    return (ssize_t)bytes;
}

ssize_t pipe_write(struct rank *rank, int target, const void *buffer, size_t bytes)
{
    size_t done = 0;
    if (end_of(target) != WRITING)
        return -EBADF;
    while (done < bytes) {
        ssize_t more = write_some(rank, target, (const char *)buffer + done, bytes - done);
        if (more < 0)
            return done ? (ssize_t)done : more;
        done += (size_t)more;
    }
    return (ssize_t)done;
}

int pipe_flags(const struct rank *rank, int target)
{
    return (end_of(target) == READING ? O_RDONLY : O_WRONLY) |
           (pipe_of(rank, target)->never_blocks[end_of(target)] ? O_NONBLOCK : 0);
}

void pipe_set_flags(const struct rank *rank, int target, int flags)
{
    pipe_of(rank, target)->never_blocks[end_of(target)] = flags & O_NONBLOCK;
}

short pipe_events(const struct rank *rank, int target)
{
    const struct pipe *pipe = pipe_of(rank, target);
    if (end_of(target) == READING)
        return (short)((pipe->data->len ? POLLIN : 0) | (pipe->descriptors[WRITING] ? 0 : POLLHUP));
    return (short)((CAPACITY_BYTES - pipe->data->len >= PIPE_BUF ? POLLOUT : 0) |
                   (pipe->descriptors[READING] ? 0 : POLLERR));
}
