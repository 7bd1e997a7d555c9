#include "shell/replay/program_policy.h"

#include "pe/units.h"
#include "shell/output.h"
#include "shell/replay/log.h"

#include <string.h>

enum { MOST_IDLE_PASSES = 100000 };

static struct program_policy *self_of(const struct grm *grm)
{
    return OWNER(grm->rules.policy, struct program_policy, policy);
}

/* Whole seconds are written as integers, which every language reads exactly. */
static json_t *json_seconds(time_ns time)
{
    return time % SECOND ? json_real(ns_to_seconds(time)) : json_integer(time / SECOND);
}

static json_t *json_ranges(const struct ranges *pes)
{
    g_autoptr(GString) text = g_string_new(NULL);
    ranges_append_text(pes, text);
    return json_string(text->str);
}

static json_t *describe(struct grm *grm, const struct app *app)
{
    struct program_policy *self = self_of(grm);
    const struct partition *partition = site_partition_of(&grm->site, app);
    g_autofree char *job = self->name_job(self, app);
    json_t *entry =
        json_pack("{s:i, s:i, s:o, s:o, s:o, s:o}", "id", app->apid, "size", app->size, "estimate_s",
                  json_seconds(app->estimate_ns), "user", json_text(app->user), "submit_s",
                  json_seconds(app->submit_ns), "job", json_text(job ? job : app->name));
    if (partition)
        json_object_update_new(entry, json_pack("{s:o, s:i, s:i}", "partition", json_text(partition->name),
                                                "tier", partition->tier, "factor", partition->factor));
    if (app->terms.qos)
        json_object_set_new(entry, "qos", json_text(app->terms.qos));
    AUTO_RANGES scratch = {0};
    if (app->particular || grm->hard_labels)
        json_object_set_new(
            entry, "allowed_pes",
            json_ranges(placement_allowed(grm, app, RANGES_OF(0, grm->machine->pool_size), &scratch)));
    return entry;
}

/* One that is held or stranded leaves the program's queue, and joins it again when it is free. */
static void tell(struct grm *grm, struct app *app, json_t *submitted)
{
    struct program_policy *self = self_of(grm);
    if (app->state != APP_QUEUED || !app->accepted || app->on_command_pe)
        return;
    if (!app->stranded && g_hash_table_add(self->told, app))
        json_array_append_new(submitted, describe(grm, app));
    else if (app->stranded && g_hash_table_remove(self->told, app))
        g_array_append_val(self->ended, app->apid);
}

/* What changes seldom is sent only when it may have. */
static void add_setting(struct grm *grm, json_t *line)
{
    json_t *running = json_array(), *reservations = json_array();
    for (unsigned i = 0; i < grm->due->len; i++) {
        const struct due *due = &g_array_index(grm->due, struct due, i);
        json_t *entry = describe(grm, due->app);
        json_object_set_new(entry, "due_s", json_seconds(due->when));
        json_object_set_new(entry, "pes", json_ranges(&due->app->place));
        json_array_append_new(running, entry);
        g_hash_table_add(self_of(grm)->told, due->app);
    }
    for (unsigned i = 0; i < grm->site.reservations->len; i++) {
        const struct reservation *each = &g_array_index(grm->site.reservations, struct reservation, i);
        json_array_append_new(reservations,
                              json_pack("{s:o, s:o, s:o}", "from_s", json_seconds(each->from_ns), "until_s",
                                        json_seconds(each->until_ns), "pes",
                                        json_ranges(RANGES_OF(each->pes.first, each->pes.count))));
    }
    json_object_update_new(line, json_pack("{s:s, s:b, s:i, s:i, s:o, s:o, s:o}", "placement",
                                           grm->rules.scattered ? "any" : "contiguous", "migrate",
                                           grm->rules.migrate, "user_jobs", grm->rules.user_jobs, "user_pes",
                                           grm->rules.user_pes, "up_pes", json_ranges(&grm->up), "running",
                                           running, "reservations", reservations));
}

static void free_in_lanes(const struct grm *grm, struct ranges *free)
{
    for (int32_t lane = 0; lane < grm->lane_count; lane++)
        ranges_add_all(free, &grm->lanes[lane].free);
}

static json_t *compose(struct grm *grm)
{
    struct program_policy *self = self_of(grm);
    json_t *submitted = json_array(), *ended = json_array();
    for (GList *link = grm->upset ? grm->waiting.head : NULL; link; link = link->next)
        tell(grm, link->data, submitted);
    for (unsigned i = 0; i < grm->arrivals->len; i++)
        tell(grm, grm->arrivals->pdata[i], submitted);
    for (unsigned i = 0; i < self->ended->len; i++)
        json_array_append_new(ended, json_integer(g_array_index(self->ended, int32_t, i)));
    g_array_set_size(self->ended, 0);
    self->idle = grm->due->len || json_array_size(submitted) ? 0 : self->idle + 1;
    AUTO_RANGES free = {0};
    free_in_lanes(grm, &free);
    json_t *line = json_pack("{s:o, s:i, s:i, s:o, s:o, s:o}", "time_s",
                             json_seconds(grm->machine->clock->now), "pes", grm->up.total, "free", free.total,
                             "free_pes", json_ranges(&free), "submitted", submitted, "ended", ended);
    if (grm->upset)
        add_setting(grm, line);
    return line;
}

static char *name_of(struct grm *grm, const struct app *app)
{
    g_autofree char *job = self_of(grm)->name_job(self_of(grm), app);
    return g_strdup_printf("job %s (id %d)", job ? job : app->name, app->apid);
}

static bool read_pes(const struct grm *grm, const json_t *text, struct ranges *pes, GError **error)
{
    if (!json_is_string(text))
        return fail(error, "\"pes\" must be text such as \"0-3 8\"");
    g_auto(GStrv) words = g_strsplit_set(json_string_value(text), ", ", -1);
    for (char **word = words; *word; word++) {
        int64_t first, last;
        if (**word && !parse_range(*word, grm->machine->pool_size - 1, &first, &last, error))
            return false;
        if (**word)
            ranges_add(pes, (struct range){(int32_t)first, (int32_t)(last - first + 1)});
    }
    return true;
}

static bool start_on(struct grm *grm, struct app *app, const struct ranges *pes)
{
    for (int32_t lane = 0; pes->total == app->size && lane < grm->lane_count; lane++) {
        if (ranges_overlap(pes, &grm->lanes[lane].free) == app->size)
            return grm_start_among(grm, app, lane, pes);
    }
    return false;
}

/* An earlier start of the same answer may have brought its user to a limit. It is then passed over. */
static bool start(struct grm *grm, const json_t *order, GError **error)
{
    const json_t *id = json_is_object(order) ? json_object_get(order, "id") : order,
                 *chosen = json_object_get(order, "pes");
    struct app *app = json_is_integer(id) ? grm_find(grm, json_integer_value(id)) : NULL;
    if (!app)
        return json_is_integer(id)
                   ? fail(error, "there is no job with the id %lld", json_integer_value(id))
                   : fail(error, "each item of \"start\" must be an id, or an object with one");
    bool waits = app->state == APP_QUEUED && g_hash_table_contains(self_of(grm)->told, app);
    AUTO_RANGES pes = {0};
    if (chosen && !read_pes(grm, chosen, &pes, error))
        return false;
    if (waits && (app->stranded || (chosen ? start_on(grm, app, &pes) : grm_try_start(grm, app))))
        return true;
    g_autofree char *name = name_of(grm, app);
    if (!waits)
        return fail(error, "it starts %s, which is not waiting", name);
    if (chosen)
        return fail(error, "it starts %s on PEs that are not %d free%s ones open to it", name, app->size,
                    grm->rules.scattered ? "" : " consecutive");
    AUTO_RANGES free = {0};
    free_in_lanes(grm, &free);
    g_autofree char *why = placement_explain_room(grm, app);
    bool holes = !grm->rules.scattered && free.total >= app->size;
    return fail(error, "it starts %s, which does not fit: %s%s", name, why ? why : "no PEs are open to it",
                holes ? "; a policy that only counts PEs needs --placement any" : "");
}

static bool obey(struct grm *grm, const char *text, GError **error)
{
    json_auto_t *answer = json_loads(text, 0, NULL);
    const json_t *starts = json_object_get(answer, "start"), *wake = json_object_get(answer, "wake_s"),
                 *order;
    size_t i;
    if (!json_is_object(answer) || (starts && !json_is_array(starts)))
        return fail(error, "that is not a JSON object such as {\"start\": [7]}");
    if (!starts && !wake && json_object_size(answer))
        return fail(error, "it has neither \"start\" nor \"wake_s\"");
    if (wake && !json_is_null(wake)) {
        time_ns when = json_is_number(wake) ? seconds_to_ns(json_number_value(wake)) : -1;
        if (when <= grm->machine->clock->now || when > TIME_LIMIT)
            return fail(error, "\"wake_s\" must be later than \"time_s\", and within 100 years");
        grm->site.wanted_ns = when;
    }
    json_array_foreach (starts, i, order) {
        if (!start(grm, order, error))
            return false;
    }
    return self_of(grm)->idle < MOST_IDLE_PASSES ||
           fail(error, "it has left the machine empty for %s passes", count_text(MOST_IDLE_PASSES).text);
}

static void pass(struct grm *grm)
{
    struct program_policy *self = self_of(grm);
    if (self->broken || !grm->waiting.length)
        return;
    json_auto_t *line = compose(grm);
    g_autofree char *question = json_dumps(line, JSON_COMPACT);
    g_autoptr(GError) error = NULL;
    const char *answer = coprocess_ask(&self->process, question, &error);
    self->lines++;
    if (answer && obey(grm, answer, &error))
        return;
    const char *quoted = answer ? answer : question;
    g_autofree char *shown = text_excerpt(quoted, strchr(quoted, '\0'));
    g_autofree char *head = grm->waiting.head ? name_of(grm, grm->waiting.head->data) : g_strdup("no job");
    g_autofree char *why = g_strdup_printf(
        "the policy %s failed at line %s, at %s with %s first in the queue: %s; %s %s", self->policy.name,
        count_text(self->lines).text, duration_text(grm->machine->clock->now).text, head, error->message,
        answer ? "it answered" : "it was sent", shown);
    self->broken = true;
    self->failed(self, why);
}

static void leaving(struct grm *grm, struct app *app)
{
    if (g_hash_table_remove(self_of(grm)->told, app))
        g_array_append_val(self_of(grm)->ended, app->apid);
}

static void destroy(struct grm *grm)
{
    grm->site.wanted_ns = TIME_NEVER;
}

bool program_policy_start(struct program_policy *self, const char *path, time_ns patience_ns, GError **error)
{
    self->policy =
        (struct policy){path, pass, .destroy = destroy, .leaving = leaving, .sees_all_pools = true};
    self->told = g_hash_table_new(NULL, NULL);
    self->ended = g_array_new(false, false, sizeof(int32_t));
    return coprocess_start(&self->process, path, patience_ns, error);
}

void program_policy_clear(struct program_policy *self)
{
    coprocess_stop(&self->process);
    g_clear_pointer(&self->told, g_hash_table_unref);
    g_clear_pointer(&self->ended, g_array_unref);
}
