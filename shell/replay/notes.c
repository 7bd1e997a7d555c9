/* What a replay assumed, and what its reader should beware of, in sentences. */
#include "kernel/sched/policy.h"
#include "pe/units.h"
#include "shell/output.h"
#include "shell/replay/replay.h"

G_GNUC_PRINTF(2, 3) static void note(json_t *list, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    json_array_append_new(list, json_text(text));
}

static struct short_text jobs_text(int64_t count)
{
    struct short_text text = count_text(count);
    g_strlcat(text.text, count == 1 ? " job" : " jobs", sizeof text.text);
    return text;
}

struct census {
    int64_t no_limit, no_user, in_nodes, overruns;
};

static struct census take_census(const GArray *jobs)
{
    struct census census = {0};
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct job *job = &g_array_index(jobs, struct job, i);
        census.no_limit += !job->estimate_ns;
        census.overruns += job->estimate_ns && job->run_ns > job->estimate_ns;
        census.no_user += !job->user;
        census.in_nodes += job->in_nodes;
    }
    return census;
}

static const char *size_source(const struct replay *replay)
{
    return replay->log.pes ? "the log's header" : "the log's peak concurrent use";
}

static void note_machine(json_t *list, const struct replay *replay, const struct census *census)
{
    const struct machine *machine = replay->machine;
    int64_t cores = replay->settings.cores_per_node;
    g_autofree char *unit =
        cores > 1 ? g_strdup_printf("; a PE is a node of %d cores", (int)cores)
                  : g_strdup(replay->fit.resizes && !replay->fit.whole_nodes ? "; a PE is a core"
                             : census->in_nodes || replay->fit.whole_nodes   ? "; a PE is a node"
                                                                             : "");
    note(list, "Machine size: %s application PEs, from %s%s.", count_text(machine->layout.apps).text,
         replay->sized_for_log ? size_source(replay) : machine->name, unit);
    note(list, "Placement: %s.",
         replay->rules.scattered ? "any free PEs"
         : replay->rules.migrate ? "contiguous, and migration closes holes"
                                 : "contiguous, as on the T3E");
    if (replay->rules.gang > 1)
        note(list, "Gangs: up to %d jobs share a PE, in slices of %s.", replay->rules.gang,
             duration_text(replay->rules.slice_ns).text);
    if (replay->rules.ideal)
        note(list, "Ideal: launch, exit and migration take no time.");
}

static void note_site(json_t *list, const struct replay *replay)
{
    const struct site_fit *fit = &replay->fit;
    const char *unmodelled = params_text(replay->machine->params, "site.unmodelled");
    if (fit->resizes && !fit->whole_nodes)
        note(list,
             "Sizes: a job takes the largest of its shares of its partition's CPUs, memory and GPUs; that "
             "enlarged %s.",
             jobs_text(fit->enlarged).text);
    if (fit->limited)
        note(list, "Partitions: their time limits stand for a longer or missing one in %s.",
             jobs_text(fit->limited).text);
    if (replay->rules.user_jobs)
        note(list, "Limits: a user runs at most %s at once.", jobs_text(replay->rules.user_jobs).text);
    if (replay->rules.user_pes)
        note(list, "Limits: a user has at most %s PEs at once.", count_text(replay->rules.user_pes).text);
    if (*unmodelled)
        note(list, "Not modelled: %s.", unmodelled);
}

static bool expects_faults(const struct replay *replay)
{
    const struct fault_settings *faults = &replay->settings.faults;
    return faults->path || faults->mtbf_ns || faults->pe_mtbf_ns || faults->reboot_every_ns ||
           replay->outages.faults;
}

static void note_recovery(json_t *list, const struct replay *replay)
{
    const struct fault_settings *faults = &replay->settings.faults;
    g_autoptr(GString) when = g_string_new(NULL);
    if (faults->reboot_after)
        g_string_append_printf(when, "once %d are down, or ", (int)faults->reboot_after);
    g_string_append_printf(when, faults->reboot_every_ns ? "every %s" : "when no job can run without one",
                           duration_text(faults->reboot_every_ns).text);
    if (!expects_faults(replay))
        note(list, "Recovery: %s, but no PE fails.", faults->rejoin ? "node" : "reboot");
    else if (faults->rejoin && !faults->reboot_after && !faults->reboot_every_ns)
        note(list, "Recovery: node; a PE rejoins when it is mended.");
    else
        note(list, "Recovery: %s; a reboot of %s maps in up to %d spares %s.",
             faults->rejoin ? "node" : "reboot",
             duration_text(params_integer(replay->machine->params, "boot.time")).text,
             replay->machine->layout.spares, when->str);
}

static void note_faults(json_t *list, const struct replay *replay)
{
    const struct fault_settings *faults = &replay->settings.faults;
    const struct outages *outages = &replay->outages;
    struct checkpoints checkpoints = replay->settings.checkpoints;
    if (faults->path)
        note(list, "Faults: %s of the %s in %s fell within the replay%s.",
             count_text(outages->next_fault).text,
             count_text(outages->log.faults->len + replay->early_faults).text,
             outages->log.foreign ? "Los Alamos's log" : "the fault log",
             outages->folded ? "; node numbers beyond the pool wrap round" : "");
    if (faults->mtbf_ns || faults->pe_mtbf_ns)
        note(list, "Faults: at random, %s apart on %s; a repair takes %s.",
             duration_text(faults->mtbf_ns + faults->pe_mtbf_ns).text,
             faults->mtbf_ns ? "the machine" : "each PE", duration_text(faults->repair_ns).text);
    note_recovery(list, replay);
    if (checkpoints.every_ns)
        note(list, "Checkpoints: one after each %s of work, which takes %s.",
             duration_text(checkpoints.every_ns).text, duration_text(checkpoints.cost_ns).text);
    else if (expects_faults(replay))
        note(list, "Checkpoints: none, so a job that dies starts again.");
}

static void note_jobs(json_t *list, const struct replay *replay, const struct census *census,
                      const json_t *result)
{
    const struct settings *settings = &replay->settings;
    if (census->no_limit)
        note(list, "Time limits: missing for %s, so run times stand in; that flatters backfilling.",
             census->no_limit == replay->log.jobs->len ? "all jobs" : jobs_text(census->no_limit).text);
    double cut = get_number(result, "cut_pe_s");
    if (get_integer(result, "timed_out"))
        note(list, "Time limits: they cut %s short, which drops %.1f%% of the work; --overrun keep keeps it.",
             jobs_text(get_integer(result, "timed_out")).text,
             100 * cut / (cut + get_number(result, "useful_pe_s")));
    else if (census->overruns && settings->keep_overruns)
        note(list, "Time limits: %s ran on past them.", jobs_text(census->overruns).text);
    else if (!census->no_limit)
        note(list, "Time limits: every job has its own.");
    if (replay->log.deferred)
        note(list, "Waits: for %s they count from when the log calls it eligible, not from its submission.",
             jobs_text(replay->log.deferred).text);
    if (settings->from || settings->until)
        note(list, "Window: jobs submitted from %s until %s, on a machine %s the earlier ones.",
             settings->from ? settings->from : "the start", settings->until ? settings->until : "the end",
             settings->warm ? "that has run" : "without");
    if (replay->weeks_drawn >= 2)
        note(list, "Resampled: each user's %d whole weeks were drawn anew by the seed.", replay->weeks_drawn);
    if (settings->load_factor != 1)
        note(list, "Load: submit times are divided by %g.", settings->load_factor);
}

static void warn(json_t *list, const struct replay *replay, const struct census *census, const json_t *result)
{
    const struct machine *machine = replay->machine;
    const struct fault_log *faults = &replay->outages.log;
    int64_t killed = get_integer(result, "jobs") - get_integer(result, "completed") - replay->given_up;
    if (replay->log_pes != machine->layout.apps)
        note(list, "Going by %s, its machine had %s PEs, but %s has %s.", size_source(replay),
             count_text(replay->log_pes).text, machine->name, count_text(machine->layout.apps).text);
    if (replay->given_up)
        note(list,
             "%s had to be given up after %s runs in a row that saved nothing; try a shorter --checkpoint.",
             jobs_text(replay->given_up).text, count_text(MOST_FRUITLESS_RUNS).text);
    if (killed)
        note(list, "The operator killed %s.", jobs_text(killed).text);
    if (census->no_user == replay->log.jobs->len && g_str_equal(replay->rules.policy->name, "fairshare"))
        note(list, "The log names no users, so fair share is the same as easy.");
    if (replay->log.lacks_seconds)
        note(list, "The log's dates have no seconds; a spreadsheet may have dropped them.");
    if (replay->fit.strays)
        note(list,
             "%s named a partition that the site lacks, first '%s', and ran in the default one or anywhere.",
             jobs_text(replay->fit.strays).text, replay->fit.first_stray);
    if (replay->fit.orphans)
        note(list, "%s followed a job that was skipped or submitted later, and did not wait for it.",
             jobs_text(replay->fit.orphans).text);
    if (census->no_user && rules_limit_users(&replay->rules))
        note(list, "The log names no user for %s, so no user's limit applied to them.",
             jobs_text(census->no_user).text);
    if (replay->log.doubtful)
        note(list,
             "%s ran for no time, and may have been cancelled in the queue; export State and NodeList to "
             "tell.",
             jobs_text(replay->log.doubtful).text);
    if (replay->settings.resample && replay->weeks_drawn < 2)
        note(list, "--resample changed nothing, as the log spans less than two whole weeks.");
    if (faults->skipped)
        note(list, "Faults that name no node are left out: %s, the first at line %d.",
             count_text(faults->skipped).text, faults->first_skipped_line);
}

static void advise(json_t *list, const struct replay *replay, const struct census *census)
{
    g_autoptr(GString) options = g_string_new(NULL);
    g_string_append(options, replay->rules.scattered ? "" : " --placement any");
    g_string_append(options, replay->settings.faults.rejoin ? "" : " --recovery node");
    bool shared_nodes = replay->settings.cores_per_node == 1 && !replay->fit.resizes &&
                        census->in_nodes < replay->log.jobs->len;
    if (!replay->log.format->from_cluster)
        return;
    if (options->len)
        note(list, "For a cluster, add%s.", options->str);
    if (shared_nodes)
        note(list, "If jobs get whole nodes, add --cores-per-node N.");
    if (replay->sized_for_log)
        note(list, "If you know the machine's size, put -m t3e:N before 'replay'.");
}

void replay_add_notes(const struct replay *replay, json_t *result)
{
    struct census census = take_census(replay->log.jobs);
    json_t *assumptions = json_array(), *warnings = json_array(), *advice = json_array();
    note_machine(assumptions, replay, &census);
    note_site(assumptions, replay);
    note_faults(assumptions, replay);
    note_jobs(assumptions, replay, &census, result);
    warn(warnings, replay, &census, result);
    advise(advice, replay, &census);
    json_object_update_new(result, json_pack("{s:o, s:o, s:o}", "assumptions", assumptions, "warnings",
                                             warnings, "advice", advice));
}
