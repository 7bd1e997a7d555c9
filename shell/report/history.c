#include "shell/report/history.h"

#include "kernel/sched/grm.h"
#include "pe/names.h"
#include "shell/output.h"

static time_ns arrival(const struct history *history, const struct app *app)
{
    unsigned after = GPOINTER_TO_UINT(g_hash_table_lookup(history->latest, app));
    return MAX(app->start_ns, after ? g_array_index(history->stays, struct stay, after - 1).end_ns : 0);
}

/* The fault or reboot of this very moment. */
static const char *upset_now(const struct machine *machine)
{
    for (unsigned i = machine->log->len; i--;) {
        const struct log_entry *entry = &g_array_index(machine->log, struct log_entry, i);
        if (entry->when < machine->clock->now)
            break;
        if (g_str_equal(entry->kind, "fault") || g_str_equal(entry->kind, "reboot"))
            return entry->text;
    }
    return NULL;
}

static void note_stay(struct history *history, const struct notice *notice)
{
    bool moved = notice->kind == NOTICE_APP_MOVED && notice->from;
    if (!moved && (notice->kind != NOTICE_APP_ENDED || app_has_ended(notice->app)))
        return;
    struct stay stay = {notice->app,
                        {0},
                        arrival(history, notice->app),
                        history->machine->clock->now,
                        moved ? STAY_MOVED : STAY_LOST,
                        moved ? NULL : upset_now(history->machine)};
    ranges_add_all(&stay.place, moved ? notice->from : &notice->app->place);
    g_array_append_val(history->stays, stay);
    g_hash_table_insert(history->latest, notice->app, GUINT_TO_POINTER(history->stays->len));
}

struct meter_reading history_read_meter(const struct history *history)
{
    const struct pool_usage *usage = meter_read(history->machine->grm);
    return (struct meter_reading){
        history->machine->clock->now,
        pe_seconds(usage->active[ACTIVITY_REPLAYING] + usage->active[ACTIVITY_COMPUTING]),
        pe_seconds(usage->queued)};
}

static void thin_readings(struct history *history)
{
    struct meter_reading *readings = history->readings;
    int32_t kept = 1;
    history->reading_gap_ns =
        MAX(2 * history->reading_gap_ns, history->machine->clock->now / MOST_READINGS * 2);
    for (int32_t i = 1; i < history->reading_count; i++) {
        if (readings[i].when - readings[kept - 1].when >= history->reading_gap_ns)
            readings[kept++] = readings[i];
    }
    history->reading_count = kept;
}

/* The pool's use changes when applications come and go, so notices are the moments to read the meter at. */
static void note_meter(struct history *history)
{
    if (history->machine->clock->now - history->readings[history->reading_count - 1].when <
        history->reading_gap_ns)
        return;
    while (history->reading_count == MOST_READINGS)
        thin_readings(history);
    history->readings[history->reading_count++] = history_read_meter(history);
}

static void note_death(struct history *history, const struct node *node)
{
    g_autofree char *key = g_strdup_printf("%d", node->pe->number);
    json_object_set_new(history->deaths, key,
                        json_pack("{s:f, s:i, s:s}", "when", (double)history->machine->clock->now / SECOND,
                                  "pe", node->logical, "role", role_names[node->role]));
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct history *history = OWNER(listener, struct history, listener);
    note_meter(history);
    note_stay(history, notice);
    if (notice->kind == NOTICE_PE_DOWN)
        note_death(history, notice->node);
    if (notice->kind == NOTICE_MAPPED)
        history->mapped_ns = history->machine->clock->now;
}

static json_t *options_given(const struct call *call)
{
    json_t *given = json_object();
    for (const struct option_row *option = call->command->options; option->name; option++) {
        if (!option_given(call, option->name))
            continue;
        g_autofree char *values =
            option->value ? g_strjoinv(" ", option_values(call, option->name)) : g_strdup("");
        json_object_set_new(given, option->name, json_text(values));
    }
    return given;
}

/* Only the latest are kept. */
static void keep_program(struct history *history, json_t *result)
{
    enum { MOST_PROGRAMS = 8 };
    if (json_object_get(result, "profile") || json_object_get(result, "findings"))
        json_array_append(history->programs, result);
    if (json_array_size(history->programs) > MOST_PROGRAMS)
        json_array_remove(history->programs, 0);
}

void history_keep(struct history *history, const struct call *call)
{
    if (!call->error && g_str_equal(call->word, "netsim"))
        json_array_append_new(
            history->curves, json_pack("{s:O, s:o}", "result", call->result, "options", options_given(call)));
    if (!call->error && g_str_equal(call->word, "replay"))
        json_array_append(history->replays, call->result);
    if (call->app)
        keep_program(history, call->result);
}

void history_offer_calendar(struct history *history, double zero_s, bool dated)
{
    g_clear_pointer(&history->calendar, json_decref);
    if (!history->calendars_offered++ && zero_s > 0)
        history->calendar = json_pack("{s:f, s:b}", "zero", zero_s, "dated", dated);
}

void history_name_job(struct history *history, const struct app *app, const char *text, int64_t number)
{
    if (history->job_ids->len <= (unsigned)app->apid)
        g_array_set_size(history->job_ids, 2 * (unsigned)app->apid + 1);
    g_array_index(history->job_ids, struct job_id, app->apid) =
        (struct job_id){name_intern(text), number, true};
}

static void clear_stay(void *stay)
{
    ranges_clear(&((struct stay *)stay)->place);
}

struct history *history_new(void)
{
    struct history *history = g_new0(struct history, 1);
    history->listener.hear = hear;
    history->stays = g_array_new(false, false, sizeof(struct stay));
    g_array_set_clear_func(history->stays, clear_stay);
    history->latest = g_hash_table_new(NULL, NULL);
    history->job_ids = g_array_new(false, true, sizeof(struct job_id));
    history->curves = json_array();
    history->replays = json_array();
    history->programs = json_array();
    history->deaths = json_object();
    history->reading_gap_ns = 1;
    history->reading_count = 1;
    return history;
}

void history_follow(struct history *history, struct machine *machine)
{
    history->machine = machine;
    machine_listen(machine, &history->listener);
}

void history_free(struct history *history)
{
    g_array_unref(history->stays);
    g_hash_table_unref(history->latest);
    g_array_unref(history->job_ids);
    json_decref(history->curves);
    json_decref(history->replays);
    json_decref(history->programs);
    json_decref(history->deaths);
    json_decref(history->calendar);
    g_free(history);
}

void history_each(const struct history *history, void (*visit)(const struct stay *stay, void *data),
                  void *data)
{
    for (unsigned i = 0; i < history->stays->len; i++)
        visit(&g_array_index(history->stays, struct stay, i), data);
    const GPtrArray *apps = history->machine->grm->apps;
    for (unsigned i = 0; i < apps->len; i++) {
        const struct app *app = apps->pdata[i];
        time_ns end = app_has_ended(app) ? app->end_ns : history->machine->clock->now;
        if (app->state != APP_QUEUED && app->place.length)
            visit(&(struct stay){app, app->place, arrival(history, app), end, STAY_LAST}, data);
    }
}
