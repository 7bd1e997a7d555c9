/* An application's life, from launch to end. */
#include "kernel/proc/app.h"

#include "kernel/proc/rank_map.h"
#include "kernel/sched/grm.h"
#include "pe/units.h"

const char *const app_state_names[] = {"queued",  "running",  "exited",  "killed",
                                       "crashed", "deadlock", "pe-fault"};

static void lose_pe(struct process_entry *entry, const struct node *node)
{
    struct app *app = OWNER(entry, struct app, entry);
    const struct machine *machine = app->machine;
    const struct node *dead = node ? node : machine->halted_by;
    if (dead)
        app_interrupt(app, APP_PE_FAULT, STATUS_PE_FAULT,
                      g_strdup_printf("%s%s went down", node ? "" : "OS ", node_name(machine, dead).text));
    else
        app_interrupt(app, APP_KILLED, STATUS_KILLED, g_strdup("the system was rebooted"));
}

static const char *task_state(const struct process_entry *entry, int32_t index)
{
    const struct app *app = OWNER(entry, const struct app, entry);
    if (!app->body_started || app->holds)
        return app->body_started ? "stopped" : "starting";
    return app->body->task_state ? app->body->task_state(app, index) : "running";
}

static bool outlives(struct process_entry *entry, const struct node *node)
{
    struct app *app = OWNER(entry, struct app, entry);
    return app->body_started && app->body->outlives && app->body->outlives(app, node);
}

static GArray *list_pes(const struct process_entry *entry)
{
    return rank_map_pes(OWNER(entry, const struct app, entry));
}

static const struct process_body of_application = {lose_pe, task_state, outlives, list_pes};

static void start_body(struct app *app, G_GNUC_UNUSED int32_t tag)
{
    app->tasks_left = app_ranks(app);
    app->body_started = true;
    app->body->start(app);
    if (app->holds)
        app->body->pause(app);
    meter_note(app);
}

static void limit_reached(struct event *event)
{
    struct app *app = OWNER(event, struct app, limit);
    app_end(app, APP_KILLED, STATUS_KILLED,
            g_strdup_printf("it reached its time limit of %s", duration_text(app->limit_ns).text));
}

static void arm_limit(struct app *app)
{
    app->limit.fire = limit_reached;
    app->limit_since_ns = app->machine->clock->now;
    if (app->limit_ns && !app->ends_in_time)
        clock_schedule(app->machine->clock, &app->limit, app->limit_since_ns + app->limit_left_ns);
}

void app_hold(struct app *app)
{
    if (app->holds++ == 0) {
        clock_cancel(app->machine->clock, &app->limit);
        app->limit_left_ns -= app->machine->clock->now - app->limit_since_ns;
        if (app->body_started)
            app->body->pause(app);
    }
    meter_note(app);
}

void app_release(struct app *app)
{
    g_assert(app->holds > 0);
    if (--app->holds == 0) {
        arm_limit(app);
        if (app->body_started)
            app->body->resume(app);
    }
    meter_note(app);
}

void app_launch(struct app *app)
{
    struct machine *machine = app->machine;
    app->state = APP_RUNNING;
    app->start_ns = machine->clock->now;
    app->queued_ns += app->start_ns - (app->runs++ ? app->end_ns : app->submit_ns);
    app->entry = (struct process_entry){&of_application, app->name,
                                        app->on_command_pe ? machine->map[app->place.runs->first] : NULL,
                                        &app->place, process_first_pid(app->apid)};
    process_enter(machine, &app->entry);
    app->exit_status = 0;
    app->limit_left_ns = app->limit_ns;
    arm_limit(app);
    g_clear_pointer(&app->why, g_free);
    if (!app->unlogged) {
        g_autoptr(GString) place = g_string_new(NULL);
        ranges_append_text(&app->place, place);
        machine_log(machine, "launch", "apid %d (%s) starts on PE %s", app->apid, app->name, place->str);
    }
    machine_notify(machine, (struct notice){.kind = NOTICE_APP_STARTED, .app = app});
    if (app->ideal)
        start_body(app, 0);
    else
        app_call_managers(app, machine->grm->server, &machine->grm->operations[PM_LAUNCH], start_body, 0);
}

static void stop_body(struct app *app)
{
    if (app->body_started)
        app->body->stop(app);
    app->body_started = app->moving = app->suspended = app->finishing = false;
    app->holds = 0;
    clock_cancel(app->machine->clock, &app->limit);
    clock_cancel(app->machine->clock, &app->copy);
    meter_note(app);
}

void app_end(struct app *app, enum app_state state, int exit_status, char *why)
{
    struct machine *machine = app->machine;
    time_ns now = machine->clock->now;
    g_assert(!app_has_ended(app));
    stop_body(app);
    if (app->state == APP_RUNNING && state != APP_EXITED && !app->ideal && machine->state == MACHINE_UP)
        app_call_managers(app, machine->grm->server, &machine->grm->operations[PM_END], NULL, 0);
    if (app->state == APP_QUEUED) {
        app->queued_ns += now - (app->runs ? app->end_ns : app->submit_ns);
        app->start_ns = now;
        ranges_clear(&app->place);
    }
    if (app->state == APP_RUNNING)
        process_leave(machine, &app->entry);
    grm_withdraw(machine->grm, app);
    g_free(app->why);
    app->why = why;
    app->state = state;
    app->exit_status = exit_status;
    app->end_ns = now;
    if (!app->unlogged)
        machine_log(machine, "end", "apid %d (%s) %s, status %d%s%s", app->apid, app->name,
                    state == APP_QUEUED ? "is queued again" : app_state_names[state], exit_status,
                    why ? ": " : "", why ? why : "");
    machine_notify(machine, (struct notice){.kind = NOTICE_APP_ENDED, .app = app});
}

void app_interrupt(struct app *app, enum app_state state, int exit_status, char *why)
{
    app_end(app, app->restart ? APP_QUEUED : state, exit_status, why);
    if (app->state == APP_QUEUED)
        grm_accept(app->machine->grm, app);
}

time_ns app_elapsed(const struct app *app)
{
    if (app->state == APP_QUEUED)
        return 0;
    return (app->state == APP_RUNNING ? app->machine->clock->now : app->end_ns) - app->start_ns;
}
