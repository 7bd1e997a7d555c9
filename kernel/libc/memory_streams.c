/* The streams that are not of a descriptor: fmemopen, open_memstream and fopencookie. */
#include "kernel/libc/streams.h"

#include <string.h>

struct memory {
    char *data;
    size_t room, length, position;
    bool appends, is_own; /* is_own: fmemopen allocated the data */
    char **text;          /* where open_memstream tells the program of its data; NULL for fmemopen */
    size_t *bytes;
};

static ssize_t read_memory(void *state, char *to, size_t bytes)
{
    struct memory *memory = state;
    bytes = memory->position < memory->length ? MIN(bytes, memory->length - memory->position) : 0;
    memcpy(to, memory->data + memory->position, bytes);
    memory->position += bytes;
    return (ssize_t)bytes;
}

static void publish(const struct memory *memory)
{
    if (memory->text) {
        *memory->text = memory->data;
        *memory->bytes = memory->position;
    }
}

/* For open_memstream, which keeps zeros after its text. */
static bool make_room(struct memory *memory, size_t end)
{
    if (end < memory->room)
        return true;
    char *larger = t3e_libc_realloc(memory->data, 2 * end + 1);
    if (!larger)
        return false;
    memset(larger + memory->room, 0, 2 * end + 1 - memory->room);
    memory->data = larger;
    memory->room = 2 * end + 1;
    return true;
}

static ssize_t write_memory(void *state, const char *from, size_t bytes)
{
    struct memory *memory = state;
    size_t start = memory->appends ? memory->length : memory->position;
    if (memory->text && !make_room(memory, start + bytes))
        return -ENOMEM;
    bytes = MIN(bytes, memory->room - start);
    if (!bytes)
        return -ENOSPC;
    memcpy(memory->data + start, from, bytes);
    memory->position = start + bytes;
    if (memory->position > memory->length) {
        memory->length = memory->position;
        if (memory->length < memory->room || !memory->appends)
            memory->data[MIN(memory->length, memory->room - 1)] = '\0';
    }
    publish(memory);
    return (ssize_t)bytes;
}

static off_t seek_memory(void *state, off_t offset, int whence)
{
    struct memory *memory = state;
    offset += (off_t)(whence == SEEK_END ? memory->length : whence == SEEK_CUR ? memory->position : 0);
    if (offset < 0 || (memory->text ? !make_room(memory, offset) : (size_t)offset > memory->room))
        return -EINVAL;
    memory->position = offset;
    publish(memory);
    return offset;
}

static int close_memory(void *state)
{
    const struct memory *memory = state;
    publish(memory);
    if (memory->is_own)
        t3e_libc_free(memory->data);
    return 0;
}

static const struct stream_kind memory_kind = {read_memory, write_memory, seek_memory, close_memory};

LIBC(FILE *, fmemopen, (char *data, size_t room, const char *mode))
{
    struct memory memory = {data ? data : t3e_libc_calloc(1, room), room, .appends = *mode == 'a',
                            .is_own = !data};
    if (!memory.data)
        return NULL;
    if (*mode == 'w' && mode[1] == '+' && room)
        *memory.data = '\0';
    memory.length = *mode == 'r' ? room : memory.appends ? strnlen(memory.data, room) : 0;
    memory.position = memory.appends ? memory.length : 0;
    return stream_open(&memory_kind, &memory, sizeof memory, mode);
}

LIBC(FILE *, open_memstream, (char **text, size_t *bytes))
{
    struct memory memory = {.text = text, .bytes = bytes};
    if (!make_room(&memory, 0))
        return NULL;
    publish(&memory);
    return stream_open(&memory_kind, &memory, sizeof memory, "w");
}

struct cookie {
    void *argument;
    cookie_io_functions_t functions;
};

static ssize_t as_result(intptr_t returned)
{
    return returned < 0 ? -MAX(errno, 1) : returned;
}

static ssize_t read_cookie(void *state, char *to, size_t bytes)
{
    const struct cookie *own = state;
    return own->functions.read ? as_result(UPCALL(own->functions.read, WORD(own->argument), WORD(to), bytes))
                               : 0;
}

static ssize_t write_cookie(void *state, const char *from, size_t bytes)
{
    const struct cookie *own = state;
    return own->functions.write
               ? as_result(UPCALL(own->functions.write, WORD(own->argument), WORD(from), bytes))
               : (ssize_t)bytes;
}

static off_t seek_cookie(void *state, off_t offset, int whence)
{
    const struct cookie *own = state;
    if (!own->functions.seek ||
        (int)UPCALL(own->functions.seek, WORD(own->argument), WORD(&offset), WORD(whence)) < 0)
        return -ESPIPE;
    return offset;
}

static int close_cookie(void *state)
{
    const struct cookie *own = state;
    return own->functions.close ? (int)as_result((int)UPCALL(own->functions.close, WORD(own->argument))) : 0;
}

LIBC(FILE *, fopencookie, (void *argument, const char *mode, cookie_io_functions_t functions))
{
    static const struct stream_kind kind = {read_cookie, write_cookie, seek_cookie, close_cookie};
    return stream_open(&kind, &(struct cookie){argument, functions}, sizeof(struct cookie), mode);
}
