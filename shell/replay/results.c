/* A finished replay's figures. Waits and slowdowns are over the jobs that completed. */
#include "kernel/sched/policy.h"
#include "shell/output.h"
#include "shell/replay/dates.h"
#include "shell/replay/replay.h"

PARAM(idle_watts, "pe.idle_watts", PARAM_NUMBER, "0",
      "What an application PE draws while it has no job, with its share of the rest", .most = 1000000);
PARAM(busy_watts, "pe.busy_watts", PARAM_NUMBER, "0",
      "What it draws while it runs one; 0 is the same as idle", .most = 1000000);

enum { SHORT_RUN_S = 10 };

struct totals {
    int64_t completed, timed_out, migrations;
    double slowdown;
    pe_time useful, lost, checkpointing, cut;
    GArray *waits, *recorded_waits;
};

static void set_real(json_t *object, const char *key, double value)
{
    json_object_set_new(object, key, json_real(value));
}

static void add_job(struct totals *totals, const struct replay *replay, const struct job *job)
{
    const struct timed_app *timed = job->timed;
    const struct app *app = &timed->app;
    bool completed = app->state == APP_EXITED;
    if (job->warm_up)
        return;
    *(completed ? &totals->useful : &totals->lost) += (pe_time)timed->saved_ns * app->size;
    totals->lost += (pe_time)timed->lost_ns * app->size;
    totals->checkpointing += (pe_time)timed->checkpointing_ns * app->size;
    totals->migrations += app->moves;
    if (job->recorded_wait_ns >= 0)
        g_array_append_val(totals->recorded_waits, job->recorded_wait_ns);
    if (!completed)
        return;
    time_ns submit = job->submit_ns + replay->offset_ns, wait = app->start_ns - submit;
    g_array_append_val(totals->waits, wait);
    totals->completed++;
    totals->timed_out += job_was_cut(job);
    totals->cut += (pe_time)(job->run_ns - timed->run_ns) * app->size;
    totals->slowdown +=
        MAX(1, ns_to_seconds(app->end_ns - submit) / MAX(ns_to_seconds(timed->run_ns), SHORT_RUN_S));
}

/* Puts the value of that rank in its place, with none larger before it and none smaller after it. */
static void select_rank(time_ns *values, int64_t low, int64_t high, int64_t rank)
{
    struct random random = {0};
    while (low < high) {
        time_ns pivot = values[low + random_below(&random, high - low + 1)];
        int64_t i = low, j = high;
        while (i <= j) {
            while (values[i] < pivot)
                i++;
            while (values[j] > pivot)
                j--;
            if (i > j)
                break;
            time_ns held = values[i];
            values[i++] = values[j];
            values[j--] = held;
        }
        low = rank >= i ? i : rank > j ? high : low;
        high = rank <= j ? j : high;
    }
}

/* A percentile is the least wait that so many do not exceed. All are null if there is no wait. */
static void add_waits(json_t *result, const char *prefix, GArray *waits)
{
    static const struct {
        const char *name;
        int percent;
    } ranks[] = {{"mean", 0}, {"median", 50}, {"p95", 95}, {"p99", 99}, {"max", 100}};
    time_ns *values = (time_ns *)waits->data;
    int64_t count = waits->len, rank = 0;
    double value = 0;
    for (int64_t i = 0; i < count; i++)
        value += ns_to_seconds(values[i]);
    value /= (double)MAX(1, count);
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        if (count && ranks[i].percent) {
            int64_t low = rank;
            rank = (count * ranks[i].percent + 99) / 100 - 1;
            select_rank(values, low, count - 1, rank);
            value = ns_to_seconds(values[rank]);
        }
        g_autofree char *key = g_strdup_printf("%s%s_wait_s", prefix, ranks[i].name);
        json_object_set_new(result, key, count ? json_real(value) : json_null());
    }
    g_array_unref(waits);
}

static void add_setting(const struct replay *replay, json_t *result)
{
    const struct job_log *log = &replay->log;
    const struct rules *rules = &replay->rules;
    g_autofree char *start = log->dated ? date_text(log->origin_s) : NULL;
    json_object_update_new(
        result,
        json_pack("{s:o, s:s, s:o, s:o, s:o, s:i, s:o, s:s, s:b, s:i, s:b, s:s}", "log", json_text(log->path),
                  "format", log->format->name, "provider", json_text(log->provider), "log_start",
                  json_text(start), "machine", json_text(replay->machine->name), "pes",
                  replay->machine->layout.apps, "policy", json_text(rules->policy->name), "placement",
                  rules->scattered ? "any" : "contiguous", "migrate", rules->migrate, "gang", rules->gang,
                  "ideal", rules->ideal, "recovery", replay->settings.faults.rejoin ? "node" : "reboot"));
}

static json_t *list_skips(const struct job_log *log)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < log->skips->len; i++) {
        const struct skip *skip = &g_array_index(log->skips, struct skip, i);
        json_array_append_new(list, json_pack("{s:s, s:I, s:i, s:s}", "reason", skip->reason, "count",
                                              (json_int_t)skip->count, "first_line", skip->first_line, "unit",
                                              log->format->unit));
    }
    return list;
}

struct watts replay_watts(const struct replay *replay)
{
    double idle = params_number(replay->machine->params, "pe.idle_watts");
    double busy = params_number(replay->machine->params, "pe.busy_watts");
    return (struct watts){idle, busy > 0 ? busy : idle};
}

/* A PE that is down draws nothing. */
static void add_energy(const struct replay *replay, json_t *result)
{
    struct watts watts = replay_watts(replay);
    double joules = watts.idle * pe_seconds(replay->usage.idle);
    for (int activity = ACTIVITY_NONE + 1; activity < ACTIVITIES; activity++)
        joules += watts.busy * pe_seconds(replay->usage.active[activity]);
    json_object_set_new(result, "energy_j", watts.busy > 0 ? json_real(joules) : json_null());
}

/* The first three come from the jobs and the rest from the GRM's meter, so their sum is a real check. After a
 * warm start, only the meter knows how much of the earlier jobs' work fell within the window. */
static void add_accounts(const struct replay *replay, const struct totals *totals, json_t *result)
{
    const struct pool_usage *usage = &replay->usage;
    double span = ns_to_seconds(replay->timeline.end_ns - replay->timeline.start_ns);
    pe_time replayed = replay->warm_ups
                           ? usage->active[ACTIVITY_REPLAYING] - totals->lost - totals->checkpointing
                           : totals->useful;
    double total = span * replay->machine->layout.apps,
           useful = pe_seconds(replayed + usage->active[ACTIVITY_COMPUTING]);
    set_real(result, "utilization", total > 0 ? useful / total : 0);
    set_real(result, "fragmentation", total > 0 ? pe_seconds(usage->fragmented) / total : 0);
    set_real(result, "makespan_s", span);
    set_real(result, "mean_queue_length", span > 0 ? pe_seconds(usage->queued) / span : 0);
    set_real(result, "useful_pe_s", useful);
    set_real(result, "lost_pe_s", pe_seconds(totals->lost));
    set_real(result, "checkpointing_pe_s", pe_seconds(totals->checkpointing));
    set_real(result, "migrating_pe_s", pe_seconds(usage->active[ACTIVITY_MIGRATING]));
    set_real(result, "down_pe_s", pe_seconds(usage->down));
    set_real(result, "idle_pe_s", pe_seconds(usage->idle));
    set_real(result, "total_pe_s", total);
}

void replay_summarize(const struct replay *replay, json_t *result)
{
    const GArray *jobs = replay->log.jobs;
    struct totals totals = {.waits = g_array_sized_new(false, false, sizeof(time_ns), jobs->len),
                            .recorded_waits = g_array_sized_new(false, false, sizeof(time_ns), jobs->len)};
    for (unsigned i = 0; i < jobs->len; i++)
        add_job(&totals, replay, &g_array_index(jobs, struct job, i));
    add_setting(replay, result);
    set_integer(result, "jobs", jobs->len - replay->warm_ups);
    set_integer(result, "skipped", job_log_skipped(&replay->log));
    set_integer(result, "completed", totals.completed);
    set_integer(result, "timed_out", totals.timed_out);
    set_real(result, "cut_pe_s", pe_seconds(totals.cut));
    add_waits(result, "", totals.waits);
    add_waits(result, "recorded_", totals.recorded_waits);
    json_object_set_new(result, "mean_bounded_slowdown",
                        totals.completed ? json_real(totals.slowdown / (double)totals.completed)
                                         : json_null());
    set_integer(result, "migrations", totals.migrations);
    set_integer(result, "faults", replay->outages.faults);
    set_integer(result, "requeued", replay->requeued);
    set_integer(result, "reboots", replay->outages.reboots);
    add_accounts(replay, &totals, result);
    add_energy(replay, result);
    json_object_set_new(result, "skips", list_skips(&replay->log));
    replay_add_notes(replay, result);
    replay_add_trust(replay, result);
    json_object_set_new(result, "timeline", timeline_json(&replay->timeline));
}
