/* fmemopen and open_memstream are the host's. They are noted, so that they go when their process does. */
#include "kernel/libc/streams.h"

#include <stdio_ext.h>
#include <stdlib.h>

struct memory_stream {
    FILE *file;
    char **text; /* where open_memstream leaves its buffer, which is on the host's heap */
};

static struct memory_stream *note(struct memory_stream stream)
{
    GQueue *streams = &current_process()->memory_streams;
    g_queue_push_head(streams, g_memdup2(&stream, sizeof stream));
    return streams->head->data;
}

LIBC(FILE *, fmemopen, (void *buffer, size_t bytes, const char *mode))
{
    FILE *file = fmemopen(buffer, bytes, mode);
    return file ? note((struct memory_stream){file})->file : NULL;
}

LIBC(FILE *, open_memstream, (char **text, size_t *bytes))
{
    FILE *file = open_memstream(text, bytes);
    return file ? note((struct memory_stream){file, text})->file : NULL;
}

int memory_stream_close(struct process *process, FILE *file)
{
    if (!file)
        crash_now(SIGSEGV, "fclose of a null pointer");
    for (GList *link = process->memory_streams.head; link; link = link->next) {
        if (((struct memory_stream *)link->data)->file == file) {
            g_free(link->data);
            g_queue_delete_link(&process->memory_streams, link);
            break;
        }
    }
    return fclose(file);
}

void memory_streams_destroy(struct process *process)
{
    for (struct memory_stream *stream; (stream = g_queue_pop_head(&process->memory_streams));
         g_free(stream)) {
        __fpurge(stream->file);
        fclose(stream->file);
        if (stream->text)
            free(*stream->text);
    }
}
