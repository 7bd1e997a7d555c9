/* The GRM's meter through time, and the events that mark the charts. */
#include "kernel/sched/grm.h"
#include "shell/output.h"
#include "shell/report/sections.h"

enum { MOST_EVENTS_OF_A_KIND = 3000 };

/* Running totals, of which the page takes differences at any zoom. */
json_t *report_usage(const struct history *history)
{
    const struct machine *machine = history->machine;
    if (!machine->grm->apps->len || !machine->clock->now)
        return NULL;
    json_t *times = json_array(), *busy = json_array(), *queued = json_array();
    for (int32_t i = 0; i <= history->reading_count; i++) {
        struct meter_reading reading =
            i < history->reading_count ? history->readings[i] : history_read_meter(history);
        json_array_append_new(times, json_real(in_seconds(reading.when)));
        json_array_append_new(busy, json_real(reading.busy_pe_s / machine->layout.apps));
        json_array_append_new(queued, json_real(reading.queued_s));
    }
    return json_pack("{s:o, s:o, s:o}", "times", times, "busy", busy, "queued", queued);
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
