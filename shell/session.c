#include "shell/session.h"

#include "kernel/machine_file.h"
#include "kernel/sched/grm.h"
#include "pe/units.h"
#include "pe/watchdog.h"
#include "shell/command.h"
#include "shell/journal/journal.h"
#include "shell/output.h"
#include "shell/paths.h"
#include "shell/progress.h"
#include "shell/report/history.h"
#include "shell/trace.h"

#include <string.h>

enum { EVENTS_BETWEEN_LOOKS = 256 };

static struct session *interruptible;

static void on_interrupt(G_GNUC_UNUSED int number)
{
    interruptible->interrupted = true;
    interruptible->clock.stop = true;
    watchdog_arm(&interruptible->clock);
}

static bool is_awaited(const struct session *session, const struct app *app)
{
    for (GList *link = session->pending.head; link; link = link->next) {
        const struct call *call = link->data;
        if (call->app == app && !call->background)
            return true;
    }
    return false;
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct session *session = OWNER(listener, struct session, listener);
    const struct app *app = notice->app;
    if (app && app->unlogged)
        return;
    session_wake(session);
    if (!app || notice->kind != NOTICE_APP_ENDED || is_awaited(session, app) || session->quitting)
        return;
    const GArray *log = session->machine->log;
    if (session->interactive || app->state != APP_EXITED || app->exit_status)
        output_note("%s", g_array_index(log, struct log_entry, log->len - 1).text);
}

static void horizon_reached(struct event *event)
{
    session_wake(OWNER(event, struct session, horizon));
}

bool session_may_go_on(const struct session *session)
{
    return !session->interrupted && !session->quitting && event_scheduled(&session->horizon) &&
           !ferror_unlocked(stdout);
}

static bool open_trace(struct session *session, GError **error)
{
    return !session->trace_path ||
           (session->trace = trace_open(session->trace_path, session->trace_limit_bytes, error));
}

static void start_time(struct session *session)
{
    clock_init(&session->clock);
    session->horizon = (struct event){horizon_reached, .background = true};
    clock_schedule(&session->clock, &session->horizon, TIME_LIMIT + 1);
    session->history = history_new();
    journal_start(session);
}

bool session_open(struct session *session, GError **error)
{
    if (!open_trace(session, error))
        return false;
    start_time(session);
    session->listener.hear = hear;
    interruptible = session;
    sigaction(SIGINT, &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESTART}, NULL);
    return true;
}

static bool apply_overrides(struct params *params, char **overrides, GError **error)
{
    for (; overrides && *overrides; overrides++) {
        g_auto(GStrv) halves = g_strsplit(*overrides, "=", 2);
        if (g_strv_length(halves) != 2)
            return fail_usage(error, "--set takes SECTION.KEY=VALUE, not '%s'", *overrides);
        if (!params_set(params, g_strstrip(halves[0]), g_strstrip(halves[1]), "--set", error))
            return false;
    }
    return true;
}

bool session_boot(struct session *session, int32_t auto_size, GError **error)
{
    if (session->machine)
        return true;
    const char *wanted = session->machine_name ? session->machine_name : auto_size ? "auto" : "sn6702";
    if (g_str_equal(wanted, "auto") && !auto_size)
        return fail(error, "the machine 'auto' takes its size from a log, so replay one first");
    g_autofree char *name =
        g_str_equal(wanted, "auto") ? g_strdup_printf("t3e:%d", auto_size) : g_strdup(wanted);
    g_autofree char *folder = installed_path("share/t3e/machines");
    session->is_booting = true;
    struct params *params = machine_file_load(name, folder, error);
    session->is_booting = false;
    if (!params)
        return false;
    if (!apply_overrides(params, session->overrides, error)) {
        params_free(params);
        return false;
    }
    session->machine = machine_new(
        (struct machine_setup){&session->clock, params, name, session->seed, session->most_loops}, error);
    if (!session->machine)
        return false;
    session->journal->machine_name = g_strdup(name);
    machine_listen(session->machine, &session->listener);
    history_follow(session->history, session->machine);
    if (session->trace)
        trace_follow(session->trace, session->machine);
    return true;
}

static int conclude(struct call *call)
{
    if (call->pending && call->command->finish)
        call->command->finish(call, &call->error);
    if (call->error && !call->status)
        call->status = call->error->domain == T3E_ERROR ? call->error->code : ERROR_FAILED;
    output_result(call);
    history_keep(call->session->history, call);
    int status = call->status;
    call_free(call);
    return status;
}

/* Returns whether the call now waits for the clock. */
static bool start(struct session *session, struct call *call)
{
    const struct command *command = call->command;
    if (call->error || (!command->needs_no_machine && !session_boot(session, 0, &call->error)) ||
        !command->run(call, &call->error))
        call->pending = false;
    if (call->pending)
        g_queue_push_tail(&session->pending, call);
    return call->pending;
}

static struct call *take_due(struct session *session)
{
    struct call *call = g_queue_pop_head(&session->due);
    if (call)
        g_queue_unlink(&session->deferred, &call->deferred);
    return call;
}

static struct call *take_ready(struct session *session)
{
    for (GList *link = session->pending.head; link; link = link->next) {
        struct call *call = link->data;
        if (call->detached && call->command->ready(call)) {
            g_queue_delete_link(&session->pending, link);
            return call;
        }
    }
    return NULL;
}

static void attend(struct session *session)
{
    for (struct call *call;;) {
        if ((call = take_ready(session)) || ((call = take_due(session)) && !start(session, call)))
            conclude(call);
        else if (!call)
            return;
    }
}

static void show_progress(const struct session *session)
{
    double fraction = -1;
    for (GList *link = session->pending.head; link; link = link->next) {
        const struct call *call = link->data;
        if (call->command->progress)
            fraction = call->command->progress(call);
    }
    if (journal_is_rerunning(session))
        fraction = (double)session->clock.now / (double)MAX(1, session->journal->goal_ns);
    g_autofree char *text =
        g_strconcat(duration_text(session->clock.now).text, fraction < 0 ? "  Ctrl-C pauses" : "", NULL);
    progress_show(text, fraction);
}

static void run_clock(struct session *session)
{
    while (!session->clock.stop && session_may_go_on(session) && !clock_idle(&session->clock)) {
        clock_run(&session->clock, journal_allow_events(session, EVENTS_BETWEEN_LOOKS));
        if (progress_is_due())
            show_progress(session);
    }
    if (session->interrupted)
        watchdog_disarm();
}

void session_step(struct session *session)
{
    session->clock.stop = false;
    clock_run(&session->clock, EVENTS_BETWEEN_LOOKS);
    if (session->interrupted)
        watchdog_disarm();
    if (session->clock.stop)
        attend(session);
}

static int await(struct session *session, struct call *call, bool *is_cut)
{
    for (;; run_clock(session)) {
        session->clock.stop = false;
        attend(session);
        if (call->command->ready(call))
            break;
        *is_cut = session->interrupted;
        if (*is_cut && (session->interactive || journal_is_rerunning(session)) &&
            !call->command->only_waits) {
            call->detached = true;
            output_note("paused at %s; 'wait' goes on", duration_text(session->clock.now).text);
            return STATUS_INTERRUPTED;
        }
        call->cut_short = !session_may_go_on(session) || clock_idle(&session->clock);
        if (call->cut_short)
            break;
    }
    g_queue_remove(&session->pending, call);
    if (call->cut_short && session->interrupted) {
        call->status = STATUS_INTERRUPTED;
        (void)fail(&call->error, "interrupted at %s%s", duration_text(session->clock.now).text,
                   session->interactive ? "; the machine is paused, and 'wait' goes on" : "");
        call->pending = false;
    } else if (call->cut_short && !session->quitting && !session_may_go_on(session)) {
        (void)fail(&call->error, "stopped at %s, since %s", duration_text(session->clock.now).text,
                   ferror(stdout) ? "standard output is closed or full" : "virtual time ends there");
        call->pending = false;
    }
    return conclude(call);
}

static int run_call(struct session *session, struct call *call, bool *has_acted, bool *is_cut)
{
    int status = 0;
    bool is_understood = !call->error, waits = start(session, call);
    *has_acted = is_understood && (waits || !call->error || call->status);
    if (!waits)
        status = conclude(call);
    else if (call->background && !call->command->answers_at_once)
        call->detached = true;
    else
        status = await(session, call, is_cut);
    attend(session);
    return status;
}

int session_run(struct session *session, struct call *call)
{
    if (!journal_is_rerunning(session))
        progress_reset(&session->interrupted);
    return journal_record(session, call, run_call);
}

static void timer_due(struct event *event)
{
    struct call *call = OWNER(event, struct call, timer);
    if (g_steal_pointer(&call->deferred.data))
        g_queue_push_tail(&call->session->due, call);
    call->session->journal->timers_fired++;
    session_wake(call->session);
}

void session_wake_at(struct call *call, time_ns when)
{
    call->timer.fire = timer_due;
    clock_schedule(&call->session->clock, &call->timer, when);
}

void session_defer(struct session *session, struct call *call, time_ns when)
{
    call->detached = true;
    session_wake_at(call, when);
    call->deferred.data = call;
    g_queue_push_tail_link(&session->deferred, &call->deferred);
}

static void warn_of_running(const struct grm *grm)
{
    int64_t count = 0;
    for (unsigned i = 0; i < grm->apps->len; i++)
        count += !app_has_ended(grm->apps->pdata[i]);
    if (count)
        output_note("warning: ending %s application%s still running or queued; 'wait' would let %s finish",
                    count_text(count).text, count == 1 ? "" : "s", count == 1 ? "it" : "them");
}

static void end_time(struct session *session)
{
    session->quitting = true;
    g_queue_clear(&session->due);
    for (GList *link; (link = g_queue_pop_head_link(&session->deferred));) {
        struct call *call = OWNER(link, struct call, deferred);
        output_note("warning: a deferred '%s' never ran; 'wait' would let its time come",
                    call->command->name);
        call_free(call);
    }
    if (session->machine)
        warn_of_running(session->machine->grm);
    for (struct call *call; (call = g_queue_pop_head(&session->pending)); conclude(call))
        call->cut_short = true;
    g_autoptr(GError) error = NULL;
    if (session->trace && !trace_close(g_steal_pointer(&session->trace), &error)) {
        output_note("%s", error->message);
        session->lost_output = true;
    }
    g_clear_pointer(&session->machine, machine_free);
    history_free(session->history);
    clock_destroy(&session->clock);
}

bool session_restart(struct session *session, bool (*between)(GError **error), GError **error)
{
    end_time(session);
    bool well = !between || between(error);
    session->quitting = false;
    start_time(session);
    return well && open_trace(session, error);
}

void session_close(struct session *session)
{
    signal(SIGINT, SIG_DFL);
    end_time(session);
    progress_reset(NULL);
    journal_stop(session);
    g_strfreev(session->loaded_overrides);
}
