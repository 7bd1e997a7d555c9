/* Reservations and holds. */
#include "kernel/sched/grm.h"
#include "pe/units.h"

struct holding {
    int64_t jobs, pes;
};

const struct ranges *site_unreserved(const struct site *site, const struct ranges *among, time_ns from,
                                     time_ns until, struct ranges *scratch)
{
    for (unsigned i = 0; i < site->reservations->len; i++) {
        const struct reservation *reservation = &g_array_index(site->reservations, struct reservation, i);
        if (reservation->from_ns >= until || reservation->until_ns <= from)
            continue;
        if (among != scratch)
            ranges_copy(scratch, among);
        ranges_remove(scratch, reservation->pes);
        among = scratch;
    }
    return among;
}

time_ns site_next_opening(const struct site *site, time_ns after)
{
    time_ns first = TIME_NEVER;
    for (unsigned i = 0; i < site->reservations->len; i++) {
        time_ns until = g_array_index(site->reservations, struct reservation, i).until_ns;
        first = until > after ? MIN(first, until) : first;
    }
    return first;
}

bool site_drop_reservations(struct site *site, time_ns now)
{
    unsigned before = site->reservations->len;
    for (unsigned i = before; i--;) {
        if (g_array_index(site->reservations, struct reservation, i).until_ns <= now)
            g_array_remove_index(site->reservations, i);
    }
    return site->reservations->len < before;
}

void site_count_holdings(struct grm *grm)
{
    g_hash_table_remove_all(grm->site.holdings);
    for (const GList *link = grm->running.head; rules_limit_users(&grm->rules) && link; link = link->next) {
        const struct app *app = link->data;
        struct holding *holding = g_hash_table_lookup(grm->site.holdings, app->user);
        if (!holding)
            g_hash_table_insert(grm->site.holdings, (void *)app->user, holding = g_new0(struct holding, 1));
        holding->jobs += !app->on_command_pe;
        holding->pes += app->on_command_pe ? 0 : app->size;
    }
}

time_ns site_release_time(const struct app *app)
{
    const struct app *after = app->terms.after;
    return after && app_has_ended(after) ? after->end_ns + app->terms.think_ns : TIME_NEVER;
}

static bool awaits_another(const struct grm *grm, const struct app *app, char **why)
{
    const struct app *after = app->terms.after;
    if (!after || site_release_time(app) <= grm->machine->clock->now)
        return false;
    if (why && app_has_ended(after))
        *why = g_strdup_printf("it depends on apid %d, and follows its end by %s", after->apid,
                               duration_text(app->terms.think_ns).text);
    else if (why)
        *why = g_strdup_printf("it depends on apid %d, which has not ended", after->apid);
    return true;
}

/* Work that names no user is nobody's, and has no limit. */
static bool is_limited(const struct grm *grm, const struct app *app)
{
    return rules_limit_users(&grm->rules) && app->user && !app->on_command_pe;
}

static bool exceeds_limit(const struct grm *grm, const struct app *app, char **why)
{
    const struct rules *rules = &grm->rules;
    const struct holding none = {0}, *holding = g_hash_table_lookup(grm->site.holdings, app->user) ?: &none;
    bool jobs = rules->user_jobs && holding->jobs >= rules->user_jobs;
    bool pes = rules->user_pes && holding->pes + app->size > rules->user_pes;
    if (why && jobs)
        *why = g_strdup_printf("user %s is at the limit of %d running (sched.user_jobs)", app->user,
                               rules->user_jobs);
    else if (why && pes)
        *why = g_strdup_printf("user %s has %d PEs, and %d more would pass the limit of %d (sched.user_pes)",
                               app->user, (int)holding->pes, app->size, rules->user_pes);
    return jobs || pes;
}

bool site_holds(const struct grm *grm, const struct app *app, char **why)
{
    return awaits_another(grm, app, why) || (is_limited(grm, app) && exceeds_limit(grm, app, why));
}

bool site_check_request(const struct grm *grm, const struct app *app, GError **error)
{
    const struct partition *partition = site_partition_of(&grm->site, app);
    if (is_limited(grm, app) && grm->rules.user_pes && app->size > grm->rules.user_pes)
        return fail(error, "%d PEs are wanted, but a user may have only %d (sched.user_pes)", app->size,
                    grm->rules.user_pes);
    if (partition && app->size > partition->pes.total)
        return fail(error, "%d PEs are wanted, but partition %s has only %d", app->size, partition->name,
                    partition->pes.total);
    if (partition && partition->limit_ns && app->limit_ns > partition->limit_ns)
        return fail(error, "%s is wanted, but the time limit of partition %s is %s",
                    duration_text(app->limit_ns).text, partition->name,
                    duration_text(partition->limit_ns).text);
    return true;
}
