/* Submits a log's jobs as their times come, and follows them to their ends. */
#include "shell/replay/replay.h"

#include "kernel/sched/placement.h"
#include "kernel/servers/statistics.h"
#include "pe/units.h"
#include "shell/report/history.h"

/* Its limit allows for its checkpoints, and shrinks by the work that they have saved. */
static void set_limit(struct timed_app *timed)
{
    timed->app.limit_ns = checkpoints_stretch(
        timed->checkpoints, timed->asked_ns > timed->saved_ns ? timed->asked_ns - timed->saved_ns : SECOND);
}

static void submit(struct replay *replay, struct job *job)
{
    time_ns run_ns = replay->settings.keep_overruns ? job->run_ns : MIN(job->run_ns, job_estimate(job));
    struct timed_app *timed = job->timed = timed_batch_take(replay->batch, job->size, run_ns);
    timed->checkpoints = replay->settings.checkpoints;
    timed->asked_ns = job_estimate(job);
    set_limit(timed);
    timed->app.name = job->name ? job->name : "job";
    timed->app.user = job->user;
    timed->app.terms = replay_terms(replay, job);
    timed->app.ideal = replay->settings.ideal;
    timed->app.unlogged = timed->app.ends_in_time = timed->app.restart = true;
    timed->app.owner = replay;
    grm_submit(replay->machine->grm, &timed->app);
    history_name_job(replay->session->history, &timed->app, job->id, job->number);
}

static void submit_due(struct event *event)
{
    struct replay *replay = OWNER(event, struct replay, arrival);
    struct clock *clock = replay->machine->clock;
    for (; replay->submitted < replay->order->len; replay->submitted++) {
        struct job *job = replay->order->pdata[replay->submitted];
        if (job->submit_ns + replay->offset_ns > clock->now) {
            clock_schedule(clock, event, job->submit_ns + replay->offset_ns);
            return;
        }
        submit(replay, job);
    }
}

/* Applications leave their batch in the order of the jobs. */
struct job *replay_job_of(const struct replay *replay, const struct app *app)
{
    const struct job *first = replay->order->pdata[0];
    return app->owner == replay ? replay->order->pdata[OWNER(app, const struct timed_app, app) - first->timed]
                                : NULL;
}

static void record_run(const struct replay *replay, const struct notice *notice)
{
    struct job *job = notice->app ? replay_job_of(replay, notice->app) : NULL;
    if (!job || job->warm_up)
        return;
    if (notice->kind == NOTICE_APP_MOVED)
        replay_write_run(replay, job, notice->from, "migration");
    else if (notice->kind == NOTICE_APP_ENDED && notice->app->place.total)
        replay_write_run(replay, job, &notice->app->place,
                         notice->app->state == APP_QUEUED ? "requeue" : "end");
    if (notice->kind == NOTICE_APP_STARTED || notice->kind == NOTICE_APP_MOVED)
        job->placed_ns = replay->machine->clock->now;
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct replay *replay = OWNER(listener, struct replay, listener);
    if (replay->runs_stream)
        record_run(replay, notice);
    if (notice->kind != NOTICE_APP_ENDED || notice->app->owner != replay)
        return;
    struct timed_app *timed = OWNER(notice->app, struct timed_app, app);
    if (timed->app.state == APP_QUEUED) {
        replay->requeued += !replay_job_of(replay, &timed->app)->warm_up;
        set_limit(timed);
        timed->app.restart = timed->fruitless_runs + 1 < MOST_FRUITLESS_RUNS;
        return;
    }
    replay->given_up +=
        !timed->app.restart && timed->app.state != APP_EXITED && !replay_job_of(replay, &timed->app)->warm_up;
    if (++replay->ended == replay->order->len)
        clock_schedule(replay->machine->clock, &replay->ending, replay->machine->clock->now);
}

static void end(struct event *event)
{
    replay_stop(OWNER(event, struct replay, ending));
}

/* The warm start is over, and the accounts start again. */
static void open_window(struct event *event)
{
    struct replay *replay = OWNER(event, struct replay, opening);
    replay->usage = *meter_read(replay->machine->grm);
    timeline_stop(&replay->timeline);
    timeline_start(&replay->timeline, replay->machine->grm);
}

static void reach_horizon(struct event *event)
{
    struct replay *replay = OWNER(event, struct replay, horizon);
    (void)fail(&replay->error, "the machine's clock reached its limit of 100 years, with %s of %s jobs ended",
               count_text(replay->ended).text, count_text(replay->order->len).text);
    replay_stop(replay);
}

static void overrun(struct outages *outages)
{
    struct replay *replay = OWNER(outages, struct replay, outages);
    (void)fail(
        &replay->error,
        "the replay reached its limit of %s faults or reboots, with %s of %s jobs ended; make them rarer",
        count_text(MOST_FAULTS).text, count_text(replay->ended).text, count_text(replay->order->len).text);
    replay_stop(replay);
}

static char *name_job(struct program_policy *program, const struct app *app)
{
    const struct job *job = replay_job_of(OWNER(program, struct replay, program), app);
    return !job ? NULL : job->id ? g_strdup(job->id) : g_strdup_printf("%" G_GINT64_FORMAT, job->number);
}

/* The GRM is in its pass, so the replay stops only after that. */
static void policy_failed(struct program_policy *program, const char *why)
{
    struct replay *replay = OWNER(program, struct replay, program);
    (void)fail(&replay->error, "%s", why);
    clock_schedule(replay->machine->clock, &replay->ending, replay->machine->clock->now);
}

static bool start_policy_program(struct replay *replay, GError **error)
{
    if (replay->rules.gang > 1)
        return fail(error, "a policy that is a program cannot schedule gangs");
    replay->program = (struct program_policy){name_job, policy_failed};
    replay->rules.policy = &replay->program.policy;
    return program_policy_start(&replay->program, replay->settings.policy_program,
                                replay->settings.patience_ns, error);
}

/* Why the site would never run it, or NULL. */
static const char *find_obstacle(const struct replay *replay, const struct grm *grm, const struct job *job,
                                 int32_t room)
{
    const struct partition *partition = replay_partition_of(replay, job);
    if (job->size > replay->machine->layout.apps)
        return "it is larger than the machine";
    if (grm->rules.user_pes && job->user && job->size > grm->rules.user_pes)
        return "it is larger than sched.user_pes";
    if (!partition)
        return job->size > room ? "hard labels leave it no room" : NULL;
    struct app request = {.wanted_base = -1, .terms.partition = partition};
    return job->size > placement_room(grm, &request, &partition->pes) ? "its partition has no room for it"
                                                                      : NULL;
}

static bool skip_too_large(struct replay *replay, GError **error)
{
    struct job_log *log = &replay->log;
    const struct machine *machine = replay->machine;
    struct grm under_rules = *machine->grm;
    under_rules.rules = replay->rules;
    int32_t room =
        placement_room(&under_rules, &(struct app){.wanted_base = -1}, RANGES_OF(0, machine->layout.apps));
    struct job *jobs = (struct job *)log->jobs->data, *kept = jobs;
    for (const struct job *job = jobs; job < jobs + log->jobs->len; job++) {
        const char *obstacle = find_obstacle(replay, &under_rules, job, room);
        if (obstacle)
            job_log_skip(log, obstacle, job->line);
        else
            *kept++ = *job;
    }
    g_array_set_size(log->jobs, kept - jobs);
    g_autofree char *cure =
        g_strdup_printf("%s has room for %d PEs, and -m t3e:N boots a machine with N", machine->name, room);
    return job_log_check(log, cure, error);
}

static int compare_submits(const void *a, const void *b)
{
    time_ns x = (*(struct job *const *)a)->submit_ns, y = (*(struct job *const *)b)->submit_ns;
    return (x > y) - (x < y);
}

static GPtrArray *order_jobs(const GArray *jobs)
{
    GPtrArray *order = g_ptr_array_sized_new(jobs->len);
    bool sorted = true;
    for (unsigned i = 0; i < jobs->len; i++) {
        g_ptr_array_add(order, &g_array_index(jobs, struct job, i));
        sorted = sorted && (!i || compare_submits(&order->pdata[i - 1], &order->pdata[i]) <= 0);
    }
    if (!sorted)
        g_ptr_array_sort(order, compare_submits);
    return order;
}

/* Where both logs have dates, a fault falls on its own; those before the first job are dropped. */
static void align_faults(struct replay *replay, time_ns first_submit_ns)
{
    const struct fault_log *log = &replay->outages.log;
    if (!log->dated || !replay->log.dated)
        return;
    time_ns shift =
        CLAMP(log->first_date_s - replay->log.origin_s, -TIME_LIMIT / SECOND, TIME_LIMIT / SECOND) * SECOND;
    unsigned early = 0;
    for (unsigned i = 0; i < log->faults->len; i++) {
        struct fault *fault = &g_array_index(log->faults, struct fault, i);
        fault->when_ns = MIN(TIME_LIMIT, fault->when_ns + shift - first_submit_ns);
        early += fault->when_ns < 0;
    }
    g_array_remove_range(log->faults, 0, early);
    replay->early_faults = early;
}

bool replay_start(struct replay *replay, GError **error)
{
    struct machine *machine = replay->machine = replay->session->machine;
    struct clock *clock = machine->clock;
    replay->rules = settings_rules(&replay->settings, machine->params);
    replay->outages.settings = replay->settings.faults;
    replay->outages.overrun = overrun;
    if (!replay_fit_jobs(replay, error) || !skip_too_large(replay, error) ||
        !outages_check(&replay->outages, machine, error))
        return false;
    replay->order = order_jobs(replay->log.jobs);
    while (replay->warm_ups < replay->order->len &&
           ((struct job *)replay->order->pdata[replay->warm_ups])->warm_up)
        replay->warm_ups++;
    if (replay->warm_ups == replay->order->len)
        return fail(error, "no job that was submitted in that window fits on %s", machine->name);
    if (replay->settings.policy_program && !start_policy_program(replay, error))
        return false;
    replay->by_number = replay->settings.dependencies ? g_hash_table_new(NULL, NULL) : NULL;
    replay->batch = timed_batch_new(replay->order->len);
    replay->offset_ns = clock->now - ((struct job *)replay->order->pdata[0])->submit_ns;
    double zero_s = (double)replay->log.origin_s - ns_to_seconds(replay->offset_ns);
    history_offer_calendar(replay->session->history, replay->log.dated ? zero_s : 0, true);
    align_faults(replay, clock->now - replay->offset_ns);
    const struct job *last = replay->order->pdata[replay->order->len - 1];
    if (replay->settings.ideal) /* its jobs use no CPU, so fine samples would cost time and show nothing */
        statistics_expect(machine, MIN(TIME_LIMIT, last->submit_ns + replay->offset_ns));
    replay->rules_before = machine->grm->rules;
    grm_set_rules(machine->grm, replay->rules);
    replay->usage = *meter_read(machine->grm);
    replay->listener.hear = hear;
    machine_listen(machine, &replay->listener);
    replay->arrival.fire = submit_due;
    replay->ending.fire = end;
    replay->horizon = (struct event){reach_horizon, .background = true};
    clock_schedule(clock, &replay->arrival, clock->now);
    clock_schedule(clock, &replay->horizon, MAX(clock->now, TIME_LIMIT));
    replay->opening.fire = open_window;
    if (replay->warm_ups)
        clock_schedule(clock, &replay->opening,
                       ((struct job *)replay->order->pdata[replay->warm_ups])->submit_ns + replay->offset_ns);
    timeline_start(&replay->timeline, machine->grm);
    outages_start(&replay->outages, machine);
    return replay->under_way = true;
}

static void close_accounts(struct replay *replay)
{
    struct pool_usage *usage = &replay->usage, now = *meter_read(replay->machine->grm);
    for (int i = 0; i < ACTIVITIES; i++)
        usage->active[i] = now.active[i] - usage->active[i];
    usage->down = now.down - usage->down;
    usage->idle = now.idle - usage->idle;
    usage->fragmented = now.fragmented - usage->fragmented;
    usage->queued = now.queued - usage->queued;
    timeline_stop(&replay->timeline);
}

void replay_stop(struct replay *replay)
{
    if (!replay->under_way)
        return;
    struct machine *machine = replay->machine;
    replay->under_way = false;
    machine_unlisten(machine, &replay->listener);
    clock_cancel(machine->clock, &replay->arrival);
    clock_cancel(machine->clock, &replay->opening);
    clock_cancel(machine->clock, &replay->ending);
    clock_cancel(machine->clock, &replay->horizon);
    close_accounts(replay);
    outages_stop(&replay->outages);
    for (unsigned i = 0; replay->ended < replay->submitted && i < replay->submitted; i++) {
        struct app *app = &((struct job *)replay->order->pdata[i])->timed->app;
        if (!app_has_ended(app))
            app_end(app, APP_KILLED, STATUS_KILLED, g_strdup("its replay was stopped"));
    }
    grm_set_rules(machine->grm, replay->rules_before);
    session_wake(replay->session);
}

void replay_clear(struct replay *replay)
{
    replay_stop(replay);
    g_clear_pointer(&replay->order, g_ptr_array_unref);
    g_clear_pointer(&replay->batch, timed_batch_release);
    g_clear_pointer(&replay->by_number, g_hash_table_unref);
    program_policy_clear(&replay->program);
    g_clear_error(&replay->error);
    job_log_clear(&replay->log);
    fault_log_clear(&replay->outages.log);
}
