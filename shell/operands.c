#include "shell/operands.h"

#include "kernel/proc/rank_map.h"
#include "kernel/sched/placement.h"
#include "kernel/servers/servers.h"
#include "pe/units.h"
#include "shell/caveats.h"
#include "shell/output.h"

static node_id parse_position(const struct topology *topology, const char *text)
{
    g_auto(GStrv) words = g_strsplit(text, ",", -1);
    int32_t position[3] = {0};
    for (int d = 0; words[d]; d++) {
        int64_t value;
        if (d == 3 || !parse_integer(words[d], 0, MOST_NODES, &value, NULL))
            return -1;
        position[d] = (int32_t)value;
    }
    return g_strv_length(words) >= (unsigned)CLAMP(topology->dimensions, 2, 3)
               ? topology_node_at(topology, position)
               : -1;
}

struct node *parse_pe(const struct machine *machine, const char *text, GError **error)
{
    int64_t number;
    if (parse_integer(text, 0, machine->count - 1, &number, NULL))
        return machine->map[number];
    const struct server *server = server_find(machine, text);
    if (server)
        return server_node(server);
    node_id node = parse_position(machine->network->topology, text);
    if (node >= 0)
        return &machine->nodes[node];
    (void)fail(
        error,
        "%s has no PE '%s': give a number from 0 to %d, a position X,Y,Z that exists, or a server's name",
        machine->name, text, machine->count - 1);
    return NULL;
}

struct app *parse_apid(const struct machine *machine, const char *text, GError **error)
{
    int64_t apid;
    struct app *app = parse_integer(text, 1, INT32_MAX, &apid, NULL) ? grm_find(machine->grm, apid) : NULL;
    if (!app)
        (void)fail(error, "there is no application '%s'; 'ps -a' lists them", text);
    return app;
}

bool check_time(time_ns when, GError **error)
{
    return when <= TIME_LIMIT || fail(error, "virtual time ends at %s", duration_text(TIME_LIMIT).text);
}

json_t *add_app(json_t *object, const struct app *app)
{
    bool queued = app->state == APP_QUEUED, placed = !queued && app->place.length;
    g_autofree char *reason = queued ? placement_explain(app->machine->grm, app) : g_strdup(app->why);
    g_autoptr(GString) place = g_string_new(NULL);
    if (placed)
        ranges_append_text(&app->place, place);
    json_object_update_new(
        object, json_pack("{s:i, s:o, s:i, s:s, s:o, s:I, s:o, s:o, s:o, s:s, s:i, s:o}", "apid", app->apid,
                          "base", placed ? json_integer(app->place.runs->first) : json_null(), "size",
                          app->size, "state", app_state_names[app->state], "exit_status",
                          app_has_ended(app) ? json_integer(app->exit_status) : json_null(), "elapsed_ns",
                          (json_int_t)app_elapsed(app), "name", json_text(app->name), "user",
                          json_text(app->user), "label", json_text(app->label), "place", place->str, "runs",
                          app->runs, "reason", json_text(reason)));
    if (app_ranks(app) != app->size)
        json_object_set_new(object, "ranks", json_integer(app_ranks(app)));
    caveats_add(object, app);
    return object;
}

json_t *add_position(json_t *object, const struct machine *machine, const struct node *node)
{
    int32_t at[3];
    topology_position(machine->network->topology, node->pe->number, at);
    json_object_update_new(object, json_pack("{s:i, s:i, s:i}", "x", at[0], "y", at[1], "z", at[2]));
    return object;
}
