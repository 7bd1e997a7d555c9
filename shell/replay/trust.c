/* How far a replay can be trusted: what the log knew and the replay did not use, and whether the two agree.
 */
#include "kernel/sched/policy.h"
#include "pe/units.h"
#include "shell/output.h"
#include "shell/replay/replay.h"

#include <math.h>

static bool is_honoured(const struct replay *replay, enum trait trait)
{
    const struct machine *machine = replay->machine;
    g_autofree const char **levels = params_names(machine->params, "qos.");
    bool honoured[TRAIT_OTHER + 1] = {
        [TRAIT_PARTITION] = machine->grm->site.partitions->len > 0,
        [TRAIT_QOS] = *levels && g_str_equal(replay->rules.policy->name, "multifactor") &&
                      params_integer(machine->params, "priority.qos"),
        [TRAIT_NODES] = replay->settings.cores_per_node > 1 || replay->fit.whole_nodes,
        [TRAIT_GPUS] = replay->fit.resizes && !replay->fit.lacks_gpus,
        [TRAIT_MEMORY] = replay->fit.resizes && !replay->fit.lacks_memory,
        [TRAIT_DEPENDENCY] = replay->settings.dependencies};
    return honoured[trait];
}

static json_t *list_ignored(const struct replay *replay, GString *names)
{
    json_t *ignored = json_array();
    for (unsigned i = 0; i < replay->log.columns->len; i++) {
        const struct log_column *column = &g_array_index(replay->log.columns, struct log_column, i);
        if (is_honoured(replay, column->trait))
            continue;
        json_array_append_new(ignored, json_text(column->name));
        g_string_append_printf(names, names->len ? ", %s" : "%s", column->name);
    }
    return ignored;
}

static void add_cause(GString *causes, bool applies, const char *cause)
{
    if (applies)
        g_string_append_printf(causes, causes->len ? "; %s" : "%s", cause);
}

static void find_causes(GString *causes, const struct replay *replay, const json_t *result, bool shorter)
{
    const struct settings *settings = &replay->settings;
    int64_t pes = replay->machine->layout.apps;
    bool limitless = false;
    for (unsigned i = 0; i < replay->log.jobs->len; i++)
        limitless |= !g_array_index(replay->log.jobs, struct job, i).estimate_ns;
    add_cause(causes, settings->load_factor != 1, "--load-factor");
    add_cause(causes, shorter ? pes > replay->log_pes : pes < replay->log_pes, "a machine of another size");
    add_cause(causes, shorter && settings->from && !settings->warm,
              "a window that starts empty (try --warm)");
    add_cause(causes, shorter && get_number(result, "cut_pe_s") > 0.01 * get_number(result, "useful_pe_s"),
              "work that time limits cut (try --overrun keep)");
    add_cause(causes, shorter && get_integer(result, "skipped") > get_integer(result, "jobs") / 100,
              "the skipped records");
    add_cause(causes, json_array_size(json_object_get(result, "ignored")), "the ignored columns");
    add_cause(causes, *params_text(replay->machine->params, "site.unmodelled"),
              "the settings that are not modelled");
    add_cause(causes, !shorter && replay->fit.enlarged, "PEs that stand for memory or GPUs");
    add_cause(causes, shorter && limitless, "missing time limits");
    add_cause(causes, !shorter && !replay->rules.scattered && !replay->rules.migrate,
              "consecutive placement (try --placement any)");
    add_cause(causes, !shorter && get_integer(result, "requeued"), "faults");
    add_cause(causes, !shorter && !replay->log.pes && replay->sized_for_log,
              "a machine sized by its peak use");
    add_cause(causes, true,
              shorter ? "the site's own policy, limits for users, held jobs or downtime"
                      : "a policy other than the site's");
}

/* Launches alone make a wait of a fraction of a second, which a log rounds away. */
static char *compare_waits(const struct replay *replay, const json_t *result)
{
    if (!json_is_number(json_object_get(result, "mean_wait_s")) ||
        !json_is_number(json_object_get(result, "recorded_mean_wait_s")))
        return NULL;
    double replayed = get_number(result, "mean_wait_s"),
           recorded = get_number(result, "recorded_mean_wait_s");
    if (MAX(replayed, recorded) <= 2 * MIN(replayed, recorded) || fabs(replayed - recorded) <= 1)
        return NULL;
    g_autoptr(GString) causes = g_string_new(NULL);
    find_causes(causes, replay, result, replayed < recorded);
    return g_strdup_printf("The replayed mean wait, %s, is %s the %s that the log recorded, so do not take "
                           "these waits for the site's. Likely causes: %s.",
                           duration_text(llround(replayed * 1e3) * MILLISECOND).text,
                           replayed < recorded ? "less than half" : "more than twice",
                           duration_text(llround(recorded * 1e3) * MILLISECOND).text, causes->str);
}

void replay_add_trust(const struct replay *replay, json_t *result)
{
    g_autoptr(GString) names = g_string_new(NULL);
    json_object_set_new(result, "ignored", list_ignored(replay, names));
    g_autofree char *ignored = g_strdup_printf("Ignored, though they could matter: %s.", names->str);
    if (names->len)
        json_array_append_new(json_object_get(result, "assumptions"), json_text(ignored));
    g_autofree char *doubt = compare_waits(replay, result);
    json_object_set_new(result, "waits_disagree", json_boolean(doubt));
    if (doubt)
        json_array_insert_new(json_object_get(result, "warnings"), 0, json_text(doubt));
}
