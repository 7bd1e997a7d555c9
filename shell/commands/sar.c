/* sar: what the PEs did between two samples, and which server is the bottleneck. */
#include "kernel/servers/servers.h"
#include "kernel/servers/statistics.h"
#include "pe/units.h"
#include "shell/output.h"
#include "shell/sar_text.h"
#include "shell/workload/time_of_day.h"

enum { PERIODS = 12 };

/* From one sample to a later one. */
struct window {
    const struct machine *machine;
    const struct series *series;
    int32_t first, last;
};

static time_ns window_start(struct window window)
{
    return series_time(window.series, window.first);
}

static time_ns window_end(struct window window)
{
    return series_time(window.series, window.last);
}

static struct usage usage_of(struct window window, const struct node *node)
{
    const struct usage *a = series_cell(window.series, window.first, node->pe->number);
    const struct usage *b = series_cell(window.series, window.last, node->pe->number);
    return (struct usage){b->user_ns - a->user_ns, b->system_ns - a->system_ns, b->messages - a->messages};
}

static double share(struct window window, double busy_ns)
{
    return busy_ns / (double)MAX(1, window_end(window) - window_start(window));
}

static json_t *add_shares(json_t *object, struct window window, double user_ns, double system_ns,
                          int64_t messages)
{
    double user = share(window, user_ns), system = share(window, system_ns);
    json_object_update_new(object, json_pack("{s:f, s:f, s:f, s:I}", "user", user, "system", system, "idle",
                                             MAX(0, 1 - user - system), "messages", (json_int_t)messages));
    return object;
}

static json_t *describe_pe(struct window window, const struct node *node)
{
    struct usage usage = usage_of(window, node);
    json_t *pe = json_pack("{s:i, s:s}", "pe", node->logical, "role", role_names[node->role]);
    if (node->role == ROLE_OS)
        json_object_set_new(
            pe, "server",
            json_text(server_busiest_at(window.machine, node, window_start(window), window_end(window))));
    return add_shares(pe, window, (double)usage.user_ns, (double)usage.system_ns, usage.messages);
}

/* PEs that a reboot has taken out belong to no pool. */
static json_t *describe_pool(struct window window, enum role role)
{
    double user_ns = 0, system_ns = 0;
    int64_t messages = 0, size = 0;
    for (node_id i = 0; i < window.machine->count; i++) {
        const struct node *node = &window.machine->nodes[i];
        if (node->role != role || (node->down && node->logical >= window.machine->pool_size))
            continue;
        struct usage usage = usage_of(window, node);
        user_ns += (double)usage.user_ns;
        system_ns += (double)usage.system_ns;
        messages += usage.messages;
        size++;
    }
    json_t *pool = json_pack("{s:I, s:f}", "size", (json_int_t)size, "user_s", user_ns / SECOND);
    return add_shares(pool, window, user_ns / (double)MAX(1, size), system_ns / (double)MAX(1, size),
                      messages);
}

/* Of the OS PEs. */
static const struct node *find_leader(struct window window, bool by_messages)
{
    const struct node *leader = NULL;
    int64_t most = -1;
    for (int32_t i = 0; i < window.machine->layout.os; i++) {
        const struct node *node = statistics_os_node(window.machine, i);
        struct usage usage = usage_of(window, node);
        int64_t amount = by_messages ? usage.messages : usage.user_ns + usage.system_ns;
        leader = amount > most ? node : leader;
        most = MAX(most, amount);
    }
    return leader;
}

static json_t *describe_window(struct window window)
{
    json_t *pools = json_object();
    for (int role = ROLE_APP; role <= ROLE_OS; role++)
        json_object_set_new(pools, role_names[role], describe_pool(window, role));
    return json_pack("{s:I, s:I, s:o, s:o, s:o}", "from_ns", (json_int_t)window_start(window), "until_ns",
                     (json_int_t)window_end(window), "pools", pools, "bottleneck",
                     describe_pe(window, find_leader(window, false)), "most_messages",
                     describe_pe(window, find_leader(window, true)));
}

/* The last of at most `most` parts takes what is left. */
static json_t *describe_parts(struct window whole, int32_t stride, int32_t most)
{
    json_t *list = json_array();
    for (struct window part = whole; part.first < whole.last; part.first = part.last) {
        part.last = --most ? MIN(part.first + stride, whole.last) : whole.last;
        json_array_append_new(list, describe_window(part));
    }
    return list;
}

/* A little past a round time, such as the end of a day, does not change the length of the periods. */
static json_t *describe_periods(struct window whole)
{
    int32_t samples = whole.last - whole.first;
    return describe_parts(whole, MAX(1, (samples - samples / 30 + PERIODS - 1) / PERIODS), PERIODS);
}

/* A list for each measure, with a value for each sample. */
static json_t *describe_series(struct window whole, const struct node *node)
{
    json_t *user = json_array(), *system = json_array(), *messages = json_array();
    for (struct window part = whole; part.first < whole.last; part.first++) {
        part.last = part.first + 1;
        struct usage usage = usage_of(part, node);
        json_array_append_new(user, json_real(share(part, (double)usage.user_ns)));
        json_array_append_new(system, json_real(share(part, (double)usage.system_ns)));
        json_array_append_new(messages, json_integer(usage.messages));
    }
    return json_pack("{s:o, s:o, s:o}", "user", user, "system", system, "messages", messages);
}

static double peak_of(struct window whole, const struct node *node)
{
    double peak = 0;
    for (struct window part = whole; part.first < whole.last; part.first++) {
        part.last = part.first + 1;
        struct usage usage = usage_of(part, node);
        if (part.first == whole.first || window_end(part) - window_start(part) == whole.series->interval_ns)
            peak = MAX(peak, share(part, (double)(usage.user_ns + usage.system_ns)));
    }
    return peak;
}

static bool shares_its_pe(const struct machine *machine, const struct node *node, const char *name)
{
    g_autoptr(GPtrArray) instances = servers_list(machine);
    for (unsigned i = 0; i < instances->len; i++) {
        const struct server *other = &((struct instance *)instances->pdata[i])->server;
        if (server_node(other) == node && !g_str_equal(other->name, name) &&
            other->busy_ns > machine->clock->now / 10)
            return true;
    }
    return false;
}

static char *advise(const struct machine *machine, const struct node *node, const char *name, double peak)
{
    const struct server *server = server_find(machine, name);
    if (!server || peak < 0.5)
        return g_strdup("No server is strained.");
    if (shares_its_pe(machine, node, name))
        return g_strdup_printf("It shares that PE with another busy server; 'servers move %s PE' would help.",
                               name);
    const struct service *service = server_instance(server)->service;
    int32_t count = MIN(MAX(4, 2 * service->active), machine->layout.os);
    const char *besides = g_str_equal(name, "gpm")
                              ? ", and so would scripts that start fewer external commands"
                          : g_str_equal(name, "packet") ? ", and so would a larger io.packet"
                                                        : "";
    if (!service->can_split)
        return g_strdup("It cannot be split, so only fewer requests would help.");
    if (count == service->active)
        return g_strdup_printf("It has every OS PE, so more of those (pools.os) would help%s.", besides);
    return g_strdup_printf("'servers split %s %d' would help%s.", name, count, besides);
}

/* Widens the times to whole samples. */
static bool find_window(const struct call *call, struct window *window, GError **error)
{
    const struct series *series = window->series;
    time_ns from = 0, until = TIME_NEVER;
    if (!option_window(call, &from, &until, error))
        return false;
    if (from && from >= series->now_ns)
        return fail(error, "--from %s has not come yet: the machine has run for %s",
                    option_text(call, "from"), duration_text(series->now_ns).text);
    int32_t end =
        series->count - (series_time(series, series->count - 1) == series->now_ns && series->now_ns);
    window->first = (int32_t)MIN(from / series->interval_ns, end - 1);
    window->last = (int32_t)MIN((until - 1) / series->interval_ns + 1, end);
    return true;
}

static bool run(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    struct window window = {machine, statistics_all(machine)};
    if (!find_window(call, &window, error))
        return false;
    json_t *result = call->result, *pes = json_array();
    json_object_update_new(result, describe_window(window));
    const struct node *busiest = find_leader(window, false);
    json_t *bottleneck = json_object_get(result, "bottleneck");
    double peak = peak_of(window, busiest);
    g_autofree char *advice = advise(machine, busiest, get_text(bottleneck, "server"), peak);
    json_object_set_new(bottleneck, "peak", json_real(peak));
    json_object_set_new(result, "advice", json_string(advice));
    json_object_set(result, "application_cpu_s",
                    json_object_get(json_object_get(json_object_get(result, "pools"), "app"), "user_s"));
    set_integer(result, "interval_ns", window.series->interval_ns);
    json_object_set_new(result, "periods", describe_periods(window));
    if (option_given(call, "samples"))
        json_object_set_new(result, "samples", describe_parts(window, 1, INT32_MAX));
    for (logical_pe pe = 0; pe < machine->count; pe++) {
        json_t *entry = describe_pe(window, machine->map[pe]);
        if (option_given(call, "samples") && call->session->json)
            json_object_set_new(entry, "series", describe_series(window, machine->map[pe]));
        json_array_append_new(pes, entry);
    }
    json_object_set_new(result, "pes", pes);
    return true;
}

COMMAND(sar, "sar", NULL, "System", "CPU use and messages received; names the bottleneck",
        "Times are virtual times, as 9h or 09:00, and are widened to whole samples. Samples are "
        "statistics.interval apart, 5 minutes by default; a long run keeps fewer. --json has every PE.",
        OPTIONS({"from", 0, "T", "leave out what was before"}, {"until", 0, "T", "leave out what was after"},
                {"samples", 0, NULL, "add a line for each sample"}),
        .run = run, .show = sar_show);
