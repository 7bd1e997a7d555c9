#include "shell/report/history.h"

#include "kernel/sched/grm.h"

static time_ns arrival(const struct history *history, const struct app *app)
{
    unsigned after = GPOINTER_TO_UINT(g_hash_table_lookup(history->latest, app));
    return MAX(app->start_ns, after ? g_array_index(history->stays, struct stay, after - 1).end_ns : 0);
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct history *history = OWNER(listener, struct history, listener);
    bool moved = notice->kind == NOTICE_APP_MOVED && notice->from;
    if (!moved && (notice->kind != NOTICE_APP_ENDED || app_has_ended(notice->app)))
        return;
    struct stay stay = {notice->app,
                        {0},
                        arrival(history, notice->app),
                        history->machine->clock->now,
                        moved ? STAY_MOVED : STAY_LOST};
    ranges_add_all(&stay.place, moved ? notice->from : &notice->app->place);
    g_array_append_val(history->stays, stay);
    g_hash_table_insert(history->latest, notice->app, GUINT_TO_POINTER(history->stays->len));
}

static void clear_stay(void *stay)
{
    ranges_clear(&((struct stay *)stay)->place);
}

struct history *history_new(void)
{
    struct history history = {{hear},
                              NULL,
                              g_array_new(false, false, sizeof(struct stay)),
                              g_hash_table_new(NULL, NULL),
                              json_array()};
    g_array_set_clear_func(history.stays, clear_stay);
    return g_memdup2(&history, sizeof history);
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
    json_decref(history->curves);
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
