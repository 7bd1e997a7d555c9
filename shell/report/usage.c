/* Utilization and queue length as means over equal steps of time, and the events that mark the charts. */
#include "kernel/sched/grm.h"
#include "shell/output.h"
#include "shell/report/sections.h"

enum { STEPS = 400, MOST_EVENTS_OF_A_KIND = 3000 };

/* The sum of steps that start and end anywhere, kept as differences so that adding one takes constant time.
 */
struct curve {
    double change[STEPS + 2];
};

struct usage {
    double step_ns;
    int32_t pool;
    struct curve used, queued;
};

static void rise(const struct usage *usage, struct curve *curve, time_ns when, double amount)
{
    double at = MIN(STEPS, (double)when / usage->step_ns), part = at - floor(at);
    curve->change[(int)at] += amount * (1 - part);
    curve->change[(int)at + 1] += amount * part;
}

static void add(const struct usage *usage, struct curve *curve, time_ns start, time_ns end, double amount)
{
    rise(usage, curve, start, amount);
    rise(usage, curve, end, -amount);
}

static void count_stay(const struct stay *stay, void *data)
{
    struct usage *usage = data;
    add(usage, &usage->queued, stay->start_ns, stay->end_ns, -1);
    if (!stay->app->on_command_pe)
        add(usage, &usage->used, stay->start_ns, stay->end_ns, 100.0 * stay->place.total / usage->pool);
}

static json_t *values(const struct curve *curve)
{
    json_t *list = json_array();
    double level = 0;
    for (int i = 0; i < STEPS; i++) {
        level += curve->change[i];
        json_array_append_new(list, json_real(MAX(0, round(level * 1000) / 1000)));
    }
    return list;
}

json_t *report_usage(const struct history *history)
{
    const struct machine *machine = history->machine;
    const GPtrArray *apps = machine->grm->apps;
    if (!apps->len || !machine->clock->now)
        return NULL;
    struct usage usage = {(double)machine->clock->now / STEPS, machine->layout.apps};
    for (unsigned i = 0; i < apps->len; i++) {
        const struct app *app = apps->pdata[i];
        add(&usage, &usage.queued, app->submit_ns, app_has_ended(app) ? app->end_ns : machine->clock->now, 1);
    }
    history_each(history, count_stay, &usage);
    return json_pack("{s:i, s:o, s:o}", "applications", apps->len, "utilization", values(&usage.used),
                     "queued", values(&usage.queued));
}

/* Evenly thinned, where there are too many. */
static json_t *thinned(json_t *all)
{
    size_t count = json_array_size(all), stride = count / MOST_EVENTS_OF_A_KIND + 1;
    json_t *shown = json_array();
    for (size_t i = 0; i < count; i += stride)
        json_array_append(shown, json_array_get(all, i));
    json_decref(all);
    return json_pack("{s:I, s:o}", "count", (json_int_t)count, "shown", shown);
}

static json_t *logged(const struct machine *machine, const char *kind)
{
    json_t *list = json_array();
    for (unsigned i = 0; i < machine->log->len; i++) {
        const struct log_entry *entry = &g_array_index(machine->log, struct log_entry, i);
        if (g_str_equal(entry->kind, kind))
            json_array_append_new(list, json_pack("[f, o]", in_seconds(entry->when), json_text(entry->text)));
    }
    return thinned(list);
}

json_t *report_events(const struct history *history)
{
    json_t *moves = json_array();
    for (unsigned i = 0; i < history->stays->len; i++) {
        const struct stay *stay = &g_array_index(history->stays, struct stay, i);
        if (stay->ending == STAY_MOVED)
            json_array_append_new(moves, json_pack("[f, o]", in_seconds(stay->end_ns),
                                                   json_sprintf("apid %d moves from PE %d", stay->app->apid,
                                                                stay->place.runs->first)));
    }
    return json_pack("{s:o, s:o, s:o}", "fault", logged(history->machine, "fault"), "reboot",
                     logged(history->machine, "reboot"), "migration", thinned(moves));
}
