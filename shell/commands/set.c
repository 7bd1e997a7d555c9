/* set and renice: changes to the running machine. */
#include "kernel/proc/priority.h"
#include "kernel/sched/grm.h"
#include "pe/cpu.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"

#include <string.h>

enum effect { AT_ONCE, AT_LAUNCH, PRIORITIES, SCHEDULER, IDLE_SCHEDULER };

/* Any other key gives the machine its shape, and is read only at the first boot. */
static const struct {
    const char *pattern;
    enum effect effect;
} changeable[] = {
    {"costs.*", AT_ONCE},
    {"ipc.reply_cost", AT_ONCE},
    {"io.seek", AT_ONCE},
    {"io.timeout", AT_ONCE},
    {"io.*_bandwidth", AT_ONCE},
    {"gpm.process_limit", AT_ONCE},
    {"boot.server_restart", AT_ONCE},
    {"pe.cycles_per_*", AT_LAUNCH},
    {"pe.local_call", AT_LAUNCH},
    {"pe.stack", AT_LAUNCH},
    {"pe.slice", AT_LAUNCH},
    {"processor.*", AT_LAUNCH},
    {"cache.*", AT_LAUNCH},
    {"mpi.*", AT_LAUNCH},
    {"shmem.*", AT_LAUNCH},
    {"collectives.*", AT_LAUNCH},
    {"priority.*", PRIORITIES},
    {"qos.*", PRIORITIES},
    {"sched.policy", SCHEDULER},
    {"sched.migrate", SCHEDULER},
    {"sched.slice", SCHEDULER},
    {"sched.user_*", SCHEDULER},
    {"sched.placement", IDLE_SCHEDULER},
    {"sched.gang", IDLE_SCHEDULER},
};

static bool find_effect(const struct machine *machine, const char *key, enum effect *effect, GError **error)
{
    size_t row = 0;
    while (row < G_N_ELEMENTS(changeable) && !g_pattern_match_simple(changeable[row].pattern, key))
        row++;
    if (row == G_N_ELEMENTS(changeable))
        return fail(error, "%s is read only at the first boot; start t3e with --set %s=VALUE%s", key, key,
                    g_str_has_prefix(key, "servers.") ? ", or use 'servers move'" : "");
    *effect = changeable[row].effect;
    if (*effect >= SCHEDULER && machine->grm->rules.of_replay)
        return fail(
            error,
            "%s cannot change during a replay, whose result is for one set of rules; 'wait' for it first",
            key);
    const GPtrArray *apps = machine->grm->apps;
    for (unsigned i = 0; *effect == IDLE_SCHEDULER && i < apps->len; i++) {
        const struct app *app = apps->pdata[i];
        if (!app_has_ended(app) && !app->on_command_pe)
            return fail(error, "%s cannot change under apid %d; 'wait' for it first", key, app->apid);
    }
    return true;
}

static bool run_set(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    const char *equals = strchr(call->operands[0], '=');
    if (!equals)
        return fail_usage(error, "write KEY=VALUE, as in: set costs.file_open=1ms");
    g_autofree char *key = g_ascii_strdown(call->operands[0], equals - call->operands[0]);
    enum effect effect = AT_ONCE;
    if (param_find(key) && !find_effect(machine, key, &effect, error))
        return false;
    if (!params_set(machine->params, key, equals + 1, "set", error))
        return false;
    for (node_id i = 0; g_str_equal(key, "ipc.reply_cost") && i < machine->count; i++)
        machine->nodes[i].port.reply_cost_ns = params_integer(machine->params, key);
    grm_load_operations(machine->grm);
    if (effect == PRIORITIES)
        grm_set_rules(machine->grm, machine->grm->rules);
    else if (effect >= SCHEDULER)
        grm_set_rules(machine->grm, rules_default(machine->params, false));
    const char *value = params_text(machine->params, key);
    machine_log(machine, "set", "%s is now %s", key, value);
    machine_notify(machine, (struct notice){.kind = NOTICE_SETTINGS_CHANGED});
    json_object_update_new(call->result,
                           json_pack("{s:o, s:o}", "key", json_text(key), "value", json_text(value)));
    set_message(call, "%s is now %s%s.", key, value,
                effect == AT_LAUNCH ? ", for programs launched from now on" : "");
    return true;
}

COMMAND(set, "set", "KEY=VALUE", "System", "Change a cost or a scheduling rule of the running machine",
        "'config' lists the keys. Those that give the machine its shape are refused: they take --set.",
        .run = run_set, .show = show_message);

static bool run_renice(struct call *call, GError **error)
{
    struct app *app = parse_apid(call->session->machine, call->operands[0], error);
    int64_t nice;
    if (!app || !parse_integer(call->operands[1], 0, NICE_MOST, &nice, error))
        return false;
    if (app_has_ended(app))
        return fail(error, "apid %d (%s) has ended", app->apid, app->name);
    app_set_nice(app, (int)nice);
    set_integer(add_app(call->result, app), "nice", nice);
    set_message(call, "apid %d (%s) has nice value %d; its next calls take the %s queue.", app->apid,
                app->name, app->nice, queue_names[queue_for_nice(app->nice)]);
    return true;
}

COMMAND(renice, "renice", "APID NICE", "Programs", "Change an application's priority",
        "NICE is 0-39, and 20 at first. A lower value gets more of a shared CPU, and one below 20 uses the "
        "express queue. A call that waits already keeps its place.",
        .run = run_renice, .show = show_message);
