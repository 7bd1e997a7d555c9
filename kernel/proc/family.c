#include "kernel/proc/family.h"

#include "ipc/rank_memory.h"
#include "kernel/libc/pipes.h"
#include "kernel/libc/terminal.h"
#include "kernel/proc/address_space.h"
#include "kernel/proc/diagnosis.h"
#include "kernel/syscalls/assistant.h"
#include "pe/loader/places.h"

#include <string.h>
#include <sys/wait.h>

PARAM(limit, "gpm.process_limit", PARAM_INTEGER, "256", "The most processes that one application may have",
      .least = 1, .most = 4096);

static struct app *app_of(const struct family *family)
{
    return &family->application->app;
}

static bool is_first(const struct proc *proc)
{
    return proc->entry != &proc->own_entry;
}

struct proc *proc_find(const struct family *family, pid_t pid)
{
    for (unsigned i = 0; i < family->procs->len; i++) {
        if (((struct proc *)family->procs->pdata[i])->pid == pid)
            return family->procs->pdata[i];
    }
    return NULL;
}

static void review_soon(struct family *family)
{
    struct clock *clock = app_of(family)->machine->clock;
    clock_schedule(clock, &family->review, clock->now);
}

static char *describe_deadlock(const struct family *family)
{
    enum { MOST_LISTED = 12 };
    GString *text = g_string_new("no process can go on");
    for (unsigned i = 0, listed = 0; i < family->procs->len && listed <= MOST_LISTED; i++) {
        const struct proc *proc = family->procs->pdata[i];
        const struct rank *rank = proc->rank;
        if (!rank || !rank->wait)
            continue;
        if (listed++ == MOST_LISTED) {
            g_string_append(text, "\n  and more");
            break;
        }
        g_autofree char *place = image_name_place(&rank->image, (const char *)rank->call_site - 1);
        g_string_append_printf(text, "\n  pid %d (%s) in %s%s%s\n    ", proc->pid, proc->entry->name,
                               rank->call, *place ? ", called by " : "", place);
        rank->wait->describe(rank->wait, text);
    }
    return g_string_free(text, false);
}

static void review(struct event *event)
{
    struct family *family = OWNER(event, struct family, review);
    struct app *app = app_of(family);
    bool has_living = false;
    if (family->exits_under_way || family->retired->len)
        return;
    for (unsigned i = 0; i < family->procs->len; i++) {
        const struct rank *rank = ((struct proc *)family->procs->pdata[i])->rank;
        if (rank && (rank->world->active || rank->world->failure_why))
            return;
        has_living |= rank != NULL;
    }
    if (has_living)
        app_end(app, APP_DEADLOCK, STATUS_DEADLOCK, describe_deadlock(family));
    else
        app_task_exited(app, app->entry.command_pe);
}

void proc_signal(struct proc *proc, int signal)
{
    if (!proc->rank)
        return;
    if (signal == SIGCONT)
        proc->is_stopped = proc->has_stop_to_report = false;
    signal_send(proc->rank, signal);
}

static void unlist(struct proc *proc)
{
    if (proc->is_listed)
        process_leave(app_of(proc->family)->machine, proc->entry);
    proc->is_listed = false;
}

static void free_proc(void *data)
{
    struct proc *proc = data;
    unlist(proc);
    g_clear_pointer(&proc->spawn_actions, g_array_unref);
    g_free(proc);
}

void proc_reap(struct proc *proc)
{
    g_ptr_array_remove(proc->family->procs, proc);
}

/* Init takes its children, and waits for those that have ended. */
static void orphan_children(const struct proc *parent)
{
    const GPtrArray *procs = parent->family->procs;
    for (unsigned i = procs->len; i--;) {
        struct proc *child = procs->pdata[i];
        if (child->parent != parent)
            continue;
        child->parent = NULL;
        child->entry->parent_pid = 0;
        if (child->state == PROC_ZOMBIE)
            proc_reap(child);
    }
}

/* An exit is two requests to the GPM: one ends the process, and one has its parent told. */
struct exit_call {
    struct rpc rpc;
    struct family *family; /* a reference */
    struct proc *proc;
    bool is_second;
};

static void exit_answered(struct rpc *rpc, enum rpc_status status)
{
    struct exit_call *call = OWNER(rpc, struct exit_call, rpc);
    struct family *family = call->family;
    struct proc *proc = call->proc;
    if (family->application && status == RPC_OK && proc->parent && !call->is_second) {
        call->is_second = true;
        gpm_call(family->gpm, &proc->entry->command_pe->port, rpc, GPM_SIGNAL, (uint32_t)proc->pid);
        return;
    }
    if (family->application) {
        struct proc *parent = proc->parent;
        proc->state = PROC_ZOMBIE;
        if (!parent || signal_is_ignored(parent->rank->process, SIGCHLD))
            proc_reap(proc);
        if (parent)
            proc_signal(parent, SIGCHLD);
        family->exits_under_way--;
        review_soon(family);
    }
    g_rc_box_release(family);
    g_free(call);
}

/* The application's own world has to last as long as the application. */
static void drop_context(struct rank *rank)
{
    struct program_app *own = program_app_of(rank);
    pipes_close_all(rank);
    address_space_leave(rank);
    if (own->is_context) {
        context_free(own);
        return;
    }
    rank_memory_give(rank, rank->memory_bytes);
    rank_ended(rank);
}

static void end_process(struct proc *proc, int status)
{
    struct family *family = proc->family;
    proc->state = PROC_EXITING;
    proc->status = status;
    proc->cpu_ns += proc->rank->task.paid_ns;
    if (is_first(proc))
        app_of(family)->exit_status = WEXITSTATUS(status);
    drop_context(g_steal_pointer(&proc->rank));
    orphan_children(proc);
    struct exit_call call = {{.queue = queue_for_nice(app_of(family)->nice), .done = exit_answered},
                             g_rc_box_acquire(family),
                             proc};
    family->exits_under_way++;
    gpm_call(family->gpm, &proc->entry->command_pe->port, g_memdup2(&call, sizeof call), GPM_EXIT,
             (uint32_t)proc->pid);
}

static void tell_user(const struct proc *proc, const char *text)
{
    g_autofree char *line = g_strdup_printf("t3e: pid %d (%s): %s\n", proc->pid, proc->entry->name, text);
    proc->family->terminal.write(&proc->family->terminal, 2, line, strlen(line));
}

static bool is_a_fault(int signal)
{
    return signal == SIGSEGV || signal == SIGBUS || signal == SIGFPE || signal == SIGILL || signal == SIGABRT;
}

static void task_ended(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    struct proc *proc = proc_of(rank);
    struct family *family = program_app_of(rank)->family;
    if (task->cut_off) {
        app_end(app_of(family), APP_KILLED, 128 + task->signal, diagnose_crash(rank));
    } else if (!proc) {
        g_ptr_array_remove(family->retired, program_app_of(rank));
        drop_context(rank);
        review_soon(family);
    } else if (task->signal && is_first(proc)) {
        app_end(app_of(family), APP_CRASHED, 128 + task->signal, diagnose_crash(rank));
    } else {
        g_autofree char *why = is_a_fault(task->signal) ? diagnose_crash(rank) : NULL;
        if (why)
            tell_user(proc, why);
        end_process(proc, W_EXITCODE(rank->process->exit_status, task->signal));
    }
}

static void world_failed(struct world *world, int status, const char *why)
{
    struct program_app *own = OWNER(world, struct program_app, world);
    g_autofree char *text = why && *why ? diagnose_failure(world, why) : NULL;
    if (!why || !own->proc) {
        review_soon(own->family);
    } else if (is_first(own->proc)) {
        enum app_state state = text ? APP_CRASHED : APP_EXITED;
        app_end(app_of(own->family), state, status, g_steal_pointer(&text));
    } else {
        if (text)
            tell_user(own->proc, text);
        end_process(own->proc, W_EXITCODE(status & 0xff, 0));
    }
}

static const char *state_word(const struct proc *proc)
{
    if (!proc || !proc->rank)
        return proc && proc->state == PROC_ZOMBIE ? "zombie" : "exited";
    return proc->is_stopped ? "stopped" : proc->rank->wait ? "blocked" : "running";
}

static void lose_child(struct process_entry *entry, const struct node *node)
{
    struct proc *proc = OWNER(entry, struct proc, own_entry);
    unlist(proc);
    if (proc->rank && node)
        tell_user(proc, "its PE went down");
    if (proc->rank)
        end_process(proc, W_EXITCODE(0, SIGKILL));
}

static const char *child_state(const struct process_entry *entry, G_GNUC_UNUSED int32_t index)
{
    return state_word(OWNER(entry, const struct proc, own_entry));
}

static struct family *family_of_first(const struct process_entry *entry)
{
    return OWNER(entry, struct program_app, app.entry)->family;
}

static void lose_first(struct process_entry *entry, const struct node *node)
{
    family_of_first(entry)->application_body->lose(entry, node);
}

static const char *first_state(const struct process_entry *entry, G_GNUC_UNUSED int32_t index)
{
    return state_word(proc_find(family_of_first(entry), entry->first_pid));
}

static const struct process_body of_child = {lose_child, child_state}, of_first = {lose_first, first_state};

/* The processes write to one terminal, so one of them may finish a line that another began. */
static void write_terminal(struct terminal *terminal, int stream, const char *text, size_t bytes)
{
    struct family *family = OWNER(terminal, struct family, terminal);
    if (bytes && (text[bytes - 1] != '\n' || family->open_line == stream))
        family->open_line = text[bytes - 1] == '\n' ? 0 : stream;
    family->real_terminal->write(family->real_terminal, stream, text, bytes);
}

static size_t read_terminal(struct terminal *terminal, char *text, size_t bytes)
{
    struct terminal *real = OWNER(terminal, struct family, terminal)->real_terminal;
    return real->read ? real->read(real, text, bytes) : 0;
}

static void end_family(struct cleanup *cleanup)
{
    struct family *family = OWNER(cleanup, struct family, cleanup);
    struct program_app *application = family->application;
    for (unsigned i = 0; i < family->procs->len; i++) {
        const struct rank *rank = ((struct proc *)family->procs->pdata[i])->rank;
        if (rank)
            g_ptr_array_add(family->retired, program_app_of(rank));
    }
    for (unsigned i = 0; i < family->retired->len; i++) {
        if (family->retired->pdata[i] != application)
            context_free(family->retired->pdata[i]);
    }
    g_ptr_array_unref(family->retired);
    g_ptr_array_unref(family->procs);
    g_clear_pointer(&family->pipes, g_ptr_array_unref);
    g_clear_pointer(&family->programs, g_hash_table_unref);
    clock_cancel(application->app.machine->clock, &family->review);
    if (family->open_line && !family->real_terminal->exclusive)
        write_terminal(&family->terminal, family->open_line, "\n", 1);
    application->terminal = family->real_terminal;
    application->app.entry.body = family->application_body;
    application->family = NULL;
    application->proc = NULL;
    family->application = NULL;
    g_rc_box_release(family);
}

static struct proc *begin_family(struct rank *rank)
{
    struct program_app *own = program_app_of(rank);
    struct process_entry *entry = &own->app.entry;
    struct family *family = own->family = g_rc_box_new(struct family);
    *family = (struct family){
        .application = own,
        .procs = g_ptr_array_new_with_free_func(free_proc),
        .retired = g_ptr_array_new(),
        .gpm = machine_part(own->app.machine, "gpm"),
        .review.fire = review,
        .application_body = entry->body,
        .terminal = {.write = write_terminal, .read = read_terminal, .exclusive = true, .prompts = true},
        .real_terminal = own->terminal};
    own->terminal = &family->terminal;
    terminal_send_unfinished(rank->process);
    own->proc = g_new(struct proc, 1);
    *own->proc = (struct proc){family,
                               .rank = rank,
                               .entry = entry,
                               .pid = entry->first_pid,
                               .group = entry->first_pid,
                               .session = entry->first_pid};
    g_ptr_array_add(family->procs, own->proc);
    entry->body = &of_first;
    rank->task.ended = task_ended;
    rank->world->failed = world_failed;
    world_on_destroy(rank->world, &family->cleanup, end_family);
    return own->proc;
}

struct proc *proc_require(struct rank *rank)
{
    if (proc_of(rank))
        return proc_of(rank);
    if (program_app_of(rank)->app.on_command_pe)
        return begin_family(rank);
    refuse(rank->call, "a PE runs one task of an application; processes live on the command PEs, where "
                       "mpprun -n 1 puts a program");
    return NULL;
}

bool proc_ask_gpm(struct rank *rank, enum gpm_request request, const char *name)
{
    const struct proc *proc = proc_of(rank);
    struct system_call *call = call_begin(rank);
    task_sync(&rank->task);
    gpm_call(proc->family->gpm, &rank_node(rank)->port, &call->request.rpc, request, (uint32_t)proc->pid);
    call_await(call);
    return call_end(call, call->status == RPC_OK ? 0 : -EIO, "request for %s", name) == 0;
}

bool family_has_room(struct rank *asker)
{
    const struct family *family = proc_of(asker)->family;
    int64_t most = params_integer(asker->world->params, "gpm.process_limit");
    if (family->procs->len < most)
        return true;
    rank_warn(context_rank(family->application), "process limit",
              "no process can be started: the application has %d already (gpm.process_limit)", (int)most);
    return false;
}

struct proc *proc_new(struct proc *parent, struct node *node)
{
    struct family *family = parent->family;
    struct proc *proc = g_new(struct proc, 1);
    *proc = (struct proc){family,
                          parent,
                          .entry = &proc->own_entry,
                          .group = parent->group,
                          .session = parent->session,
                          .is_listed = true};
    for (;;) {
        proc->own_entry = (struct process_entry){&of_child, .command_pe = node, .parent_pid = parent->pid};
        process_enter(app_of(family)->machine, proc->entry);
        proc->pid = proc->entry->first_pid;
        if (!proc_find(family, proc->pid))
            break;
        process_leave(app_of(family)->machine, proc->entry); /* the ids have come round again */
    }
    g_ptr_array_add(family->procs, proc);
    return proc;
}

void proc_start(struct proc *proc, struct program_app *context, struct node *node,
                void (*main)(struct task *))
{
    struct rank *from = current_rank(), *rank = context_rank(context);
    context->family = proc->family;
    context->proc = proc;
    context->app.entry.first_pid = proc->pid;
    rank->entropy = (struct random){random_next(&from->entropy)};
    rank->task.main = main;
    rank->task.ended = task_ended;
    rank_start(rank, node->pe, context->app.nice);
    process_inherit(rank, from);
    if (proc->rank) {
        proc->cpu_ns += from->task.paid_ns;
        program_app_of(from)->proc = NULL;
        g_ptr_array_add(proc->family->retired, program_app_of(from));
    }
    proc->rank = rank;
    proc->entry->name = context->app.name;
    process_move(proc->entry, node);
}

static int32_t describe_stop(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "stopped, until it gets SIGCONT");
    return -1;
}

void proc_stop(struct proc *proc, int signal)
{
    static const struct wait wait = {describe_stop};
    proc->is_stopped = proc->has_stop_to_report = true;
    proc->status = W_STOPCODE(signal);
    if (proc->parent)
        proc_signal(proc->parent, SIGCHLD);
    while (proc->is_stopped)
        rank_block(proc->rank, &wait);
}
