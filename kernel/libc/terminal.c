#include "kernel/libc/terminal.h"

#include <string.h>

/* A longer line is broken, unless the program has the terminal to itself. */
enum { LONGEST_LINE = 1 << 20 };

struct line {
    struct event event;
    GList link;
    struct process *process;
    int stream;
    GString *text;
};

static struct terminal *terminal_of(const struct process *process)
{
    return program_app_of(process->rank)->terminal;
}

/* No other text can land in the middle of its lines. */
static bool is_alone(const struct process *process)
{
    return process->rank->world->size == 1 && terminal_of(process)->exclusive;
}

static void show(const struct process *process, int stream, GString *text)
{
    terminal_of(process)->write(terminal_of(process), stream, text->str, text->len);
    g_string_free(text, true);
}

static void line_due(struct event *event)
{
    g_autofree struct line *line = OWNER(event, struct line, event);
    g_queue_unlink(&line->process->lines, &line->link);
    show(line->process, line->stream, line->text);
}

static void send_unfinished(struct process *process, int stream)
{
    struct task *task = &process->rank->task;
    struct line *line = g_new(struct line, 1);
    *line = (struct line){
        {.fire = line_due}, {.data = line}, process, stream, g_steal_pointer(&process->unfinished[stream])};
    g_queue_push_tail_link(&process->lines, &line->link);
    clock_schedule(task->pe->clock, &line->event, task_now(task));
}

void terminal_send_unfinished(struct process *process)
{
    for (int stream = 1; stream < STANDARD_STREAMS; stream++) {
        if (process->unfinished[stream])
            send_unfinished(process, stream);
    }
}

static void append(struct process *process, int stream, const char *text, size_t bytes)
{
    if (!process->unfinished[stream])
        process->unfinished[stream] = g_string_new(NULL);
    g_string_append_len(process->unfinished[stream], text, (gssize)bytes);
}

void terminal_write(struct process *process, int stream, const char *text, size_t bytes)
{
    const char *last = memrchr(text, '\n', bytes);
    size_t whole = is_alone(process) ? bytes : last ? (size_t)(last + 1 - text) : 0;
    charge_local_call(process->rank);
    if (whole) {
        append(process, stream, text, whole);
        send_unfinished(process, stream);
    }
    if (whole == bytes)
        return;
    append(process, stream, text + whole, bytes - whole);
    if (process->unfinished[stream]->len > LONGEST_LINE) {
        append(process, stream, "\n", 1);
        send_unfinished(process, stream);
    }
}

size_t terminal_read(struct process *process, char *text, size_t bytes)
{
    struct terminal *terminal = terminal_of(process);
    charge_local_call(process->rank);
    if (process->rank->number != 0 || !terminal->read)
        return 0;
    if (terminal->prompts)
        terminal_send_unfinished(process);
    task_charge(&process->rank->task, 1); /* so that it resumes after those lines are shown */
    task_sync(&process->rank->task);
    return terminal->read(terminal, text, bytes);
}

void terminal_finish_lines(struct process *process)
{
    for (int stream = 1; stream < STANDARD_STREAMS; stream++) {
        if (process->unfinished[stream]) {
            append(process, stream, "\n", 1);
            send_unfinished(process, stream);
        }
    }
}

void terminal_leave(struct process *process)
{
    struct clock *clock = process->rank->task.pe->clock;
    bool keeps_all = process->rank->task.cut_off;
    bool ran_ahead = process->lines.length && !keeps_all; /* so what is unfinished lies in the future too */
    for (GList *link; (link = g_queue_pop_head_link(&process->lines));) {
        g_autofree struct line *line = link->data;
        clock_cancel(clock, &line->event);
        show(process, line->stream, keeps_all ? line->text : g_string_truncate(line->text, 0));
    }
    for (int stream = 1; stream < STANDARD_STREAMS; stream++) {
        GString *text = process->unfinished[stream];
        if (text)
            show(process, stream, ran_ahead ? g_string_truncate(text, 0) : g_string_append_c(text, '\n'));
    }
}
