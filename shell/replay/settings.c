#include "shell/replay/settings.h"

#include "pe/units.h"
#include "shell/replay/dates.h"

#include <math.h>
#include <string.h>

enum { DEFAULT_REBOOT_AFTER = 4 };

static bool read_choice(const struct call *call, const char *name, const char *first, const char *second,
                        const char **choice, GError **error)
{
    const char *text = option_text(call, name);
    if (text && g_ascii_strcasecmp(text, first) != 0 && g_ascii_strcasecmp(text, second) != 0)
        return fail_usage(error, "--%s is %s or %s, not '%s'", name, first, second, text);
    *choice = !text ? NULL : g_ascii_strcasecmp(text, first) == 0 ? first : second;
    return true;
}

/* Shorter ones would only make a replay endless. 0 turns the thing off. */
static bool read_period(const struct call *call, const char *name, time_ns *value, GError **error)
{
    return option_duration(call, name, value, error) &&
           (!*value || *value >= SECOND ||
            fail_usage(error, "--%s must be at least 1s, or 0 for never", name));
}

static bool check_needs(const struct call *call, const char *name, const char *other, GError **error)
{
    return !option_given(call, name) || option_given(call, other) ||
           fail_usage(error, "--%s has no effect without --%s", name, other);
}

bool settings_read_faults(struct fault_settings *faults, const struct call *call, GError **error)
{
    const char *recovery;
    *faults = (struct fault_settings){option_text(call, "faults"), option_text(call, "fault-system"),
                                      .repair_ns = 4 * HOUR};
    if (!check_needs(call, "fault-system", "faults", error) ||
        !read_period(call, "mtbf", &faults->mtbf_ns, error) ||
        !read_period(call, "pe-mtbf", &faults->pe_mtbf_ns, error) ||
        !option_duration(call, "repair", &faults->repair_ns, error) ||
        !read_choice(call, "recovery", "reboot", "node", &recovery, error) ||
        !read_period(call, "reboot-every", &faults->reboot_every_ns, error))
        return false;
    if (faults->mtbf_ns && faults->pe_mtbf_ns)
        return fail_usage(error, "give --mtbf for the machine or --pe-mtbf for each PE, but not both");
    faults->rejoin = g_strcmp0(recovery, "node") == 0;
    faults->reboot_after = faults->rejoin || faults->reboot_every_ns ? 0 : DEFAULT_REBOOT_AFTER;
    return option_integer(call, "reboot-after", 0, MOST_NODES, &faults->reboot_after, error);
}

bool settings_read(struct settings *settings, const struct call *call, GError **error)
{
    const char *policy = option_text(call, "policy"), *overrun = NULL;
    *settings = (struct settings){.migrate = option_given(call, "migrate"),
                                  .ideal = option_given(call, "ideal"),
                                  .policy_program = policy && strchr(policy, '/') ? policy : NULL,
                                  .patience_ns = 10 * SECOND,
                                  .dependencies = option_given(call, "dependencies"),
                                  .warm = option_given(call, "warm"),
                                  .resample = option_given(call, "resample"),
                                  .from = option_text(call, "from"),
                                  .until = option_text(call, "until"),
                                  .load_factor = 1,
                                  .cores_per_node = 1,
                                  .checkpoints.cost_ns = MINUTE};
    if (!read_choice(call, "overrun", "cut", "keep", &overrun, error) ||
        !check_needs(call, "warm", "from", error))
        return false;
    settings->keep_overruns = g_strcmp0(overrun, "keep") == 0;
    if (policy && !settings->policy_program && !policy_find(policy, NULL) &&
        g_file_test(policy, G_FILE_TEST_IS_REGULAR))
        return fail_usage(error, "a policy that is a program needs a slash, as in --policy ./%s", policy);
    return option_duration(call, "policy-timeout", &settings->patience_ns, error) &&
           (!policy || settings->policy_program || (settings->policy = policy_find(policy, error))) &&
           read_choice(call, "placement", "contiguous", "any", &settings->placement, error) &&
           option_integer(call, "gang", 1, MOST_GANG, &settings->gang, error) &&
           option_number(call, "load-factor", 0.001, 1e6, &settings->load_factor, error) &&
           option_integer(call, "cores-per-node", 1, 1 << 20, &settings->cores_per_node, error) &&
           check_needs(call, "checkpoint-cost", "checkpoint", error) &&
           read_period(call, "checkpoint", &settings->checkpoints.every_ns, error) &&
           option_duration(call, "checkpoint-cost", &settings->checkpoints.cost_ns, error) &&
           settings_read_faults(&settings->faults, call, error);
}

struct rules settings_rules(const struct settings *settings, const struct params *params)
{
    struct rules rules = rules_default(params, true);
    rules.policy = settings->policy ? settings->policy : rules.policy;
    rules.scattered = settings->placement ? g_str_equal(settings->placement, "any") : rules.scattered;
    rules.migrate |= settings->migrate;
    rules.gang = settings->gang ? (int32_t)settings->gang : rules.gang;
    rules.ideal = settings->ideal;
    return rules;
}

static int64_t in_nodes(const struct settings *settings, int64_t cores)
{
    return (cores + settings->cores_per_node - 1) / settings->cores_per_node;
}

int64_t settings_size_log(const struct settings *settings, struct job_log *log)
{
    for (unsigned i = 0; settings->cores_per_node > 1 && i < log->jobs->len; i++) {
        struct job *job = &g_array_index(log->jobs, struct job, i);
        job->size = job->in_nodes ? job->size : MAX(job->nodes, (int32_t)in_nodes(settings, job->size));
    }
    return !log->pes ? job_log_peak(log) : log->pes_in_nodes ? log->pes : in_nodes(settings, log->pes);
}

static bool read_moment(const struct job_log *log, const char *name, const char *text, time_ns *when,
                        GError **error)
{
    struct date date;
    if (!text || parse_duration(text, when, NULL))
        return true;
    if (!date_parse(text, ORDER_UNKNOWN, &date) || date.ambiguous)
        return fail_usage(error,
                          "--%s: '%s' is neither a duration such as 30d nor a date such as 1997-01-31T09:00",
                          name, text);
    if (!log->dated)
        return fail(error, "%s does not say at what date it starts, so give --%s as a duration such as 30d",
                    log->path, name);
    *when = CLAMP(date.seconds - log->origin_s, -TIME_LIMIT / SECOND, 2 * TIME_LIMIT / SECOND) * SECOND;
    return true;
}

static bool refuse_window(const struct job_log *log, time_ns first, time_ns last, GError **error)
{
    g_autofree char *from = date_text(log->origin_s + first / SECOND),
                    *to = date_text(log->origin_s + last / SECOND);
    g_autofree char *dates = log->dated ? g_strdup_printf(" (%s to %s)", from, to) : g_strdup("");
    return fail(error, "no job was submitted in that window; those of %s were submitted from %s to %s%s",
                log->path, duration_text(first).text, duration_text(last).text, dates);
}

bool settings_select_jobs(const struct settings *settings, struct job_log *log, GError **error)
{
    time_ns from = 0, until = TIME_NEVER, first = TIME_NEVER, last = 0;
    if (!read_moment(log, "from", settings->from, &from, error) ||
        !read_moment(log, "until", settings->until, &until, error))
        return false;
    if (settings->from && from >= until)
        return fail_usage(error, "--from %s is not before --until %s", settings->from, settings->until);
    struct job *jobs = (struct job *)log->jobs->data, *kept = jobs;
    bool any = false;
    for (struct job *job = jobs; job < jobs + log->jobs->len; job++) {
        first = MIN(first, job->submit_ns);
        last = MAX(last, job->submit_ns);
        job->warm_up = job->submit_ns < from;
        if ((job->warm_up && !settings->warm) || job->submit_ns >= until)
            continue;
        any |= !job->warm_up;
        if (settings->load_factor != 1)
            job->submit_ns = seconds_to_ns(floor(ns_to_seconds(job->submit_ns) / settings->load_factor));
        if (job->submit_ns > TIME_LIMIT)
            return fail(error, "--load-factor %g would stretch the log beyond 100 years",
                        settings->load_factor);
        *kept++ = *job;
    }
    g_array_set_size(log->jobs, kept - jobs);
    return any || refuse_window(log, first, last, error);
}
