/* A rank's standard output and error. Whole lines reach the terminal, in the order of virtual time. */
#include "kernel/libc/process.h"

#include <string.h>

struct line {
    struct event event;
    struct stream *stream;
    GString *text;
};

static void show(const struct stream *stream, GString *text)
{
    struct terminal *terminal = program_app_of(stream->process->rank)->terminal;
    terminal->write(terminal, stream->number, text->str, text->len);
    g_string_free(text, true);
}

static void line_due(struct event *event)
{
    g_autofree struct line *line = OWNER(event, struct line, event);
    g_queue_remove(&line->stream->process->lines, line);
    show(line->stream, line->text);
}

static ssize_t write_stream(void *cookie, const char *text, size_t bytes)
{
    struct stream *stream = cookie;
    const char *last = memrchr(text, '\n', bytes);
    size_t whole = last ? (size_t)(last + 1 - text) : 0;
    if (whole) {
        struct task *task = &stream->process->rank->task;
        struct line *line = g_new(struct line, 1);
        *line =
            (struct line){{.fire = line_due}, stream, g_string_append_len(stream->line, text, (gssize)whole)};
        stream->line = g_string_new(NULL);
        g_queue_push_tail(&stream->process->lines, line);
        clock_schedule(task->pe->clock, &line->event, task_now(task));
    }
    g_string_append_len(stream->line, text + whole, (gssize)(bytes - whole));
    return (ssize_t)bytes;
}

void streams_open(struct process *process)
{
    for (int i = 0; i < 2; i++) {
        struct stream *stream = &process->streams[i];
        *stream = (struct stream){process, i + 1, NULL, g_string_new(NULL)};
        stream->file = fopencookie(stream, "w", (cookie_io_functions_t){.write = write_stream});
        setvbuf(stream->file, NULL, _IONBF, 0);
    }
    const struct program_abi *abi = process->rank->image.abi;
    *abi->input = stdin;
    *abi->output = process->streams[0].file;
    *abi->errors = process->streams[1].file;
}

void streams_close(struct process *process)
{
    for (struct line *line; (line = g_queue_pop_head(&process->lines)); g_free(line)) {
        clock_cancel(process->rank->task.pe->clock, &line->event);
        g_string_free(line->text, true);
    }
    for (int i = 0; i < 2; i++) {
        struct stream *stream = &process->streams[i];
        fclose(stream->file);
        show(stream, stream->line->len ? g_string_append_c(stream->line, '\n') : stream->line);
    }
}

static FILE *output(void)
{
    return *current_rank()->image.abi->output;
}

LIBC(int, printf, (const char *format, ...))
{
    va_list arguments;
    va_start(arguments, format);
    int written = vfprintf(output(), format, arguments);
    va_end(arguments);
    return written;
}

LIBC(int, puts, (const char *text))
{
    return fprintf(output(), "%s\n", text);
}

LIBC(int, putchar, (int character))
{
    return fputc(character, output());
}
