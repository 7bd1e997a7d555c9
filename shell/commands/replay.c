/* replay: runs a job log through the kernel. */
#include "shell/replay/replay.h"
#include "kernel/sched/placement.h"
#include "pe/units.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/paths.h"
#include "shell/replay/resample.h"
#include "shell/workload/workload.h"

#include <string.h>

struct state {
    struct replay replay;
    struct outfile jobs_file, runs_file;
    char buffer[1 << 18]; /* its stream's */
};

static bool open_output(const struct call *call, const char *option, struct outfile *file,
                        const char *log_path, GError **error)
{
    const char *path = option_text(call, option),
               *input = g_str_equal(log_path, "-") ? "/dev/stdin" : log_path;
    input = is_same_file(path, option_text(call, "faults")) || is_same_file(path, call->session->machine_name)
                ? path
                : input;
    return !path || outfile_open(file, path, input, error);
}

static bool check_alone(const struct call *call, GError **error)
{
    for (const GList *link = call->session->pending.head; link; link = link->next) {
        if (g_str_equal(((const struct call *)link->data)->word, call->word))
            return fail(error, "another replay is under way; 'wait' lets it finish");
    }
    return true;
}

static bool boot(struct replay *replay, bool bundled, GError **error)
{
    struct session *session = replay->session;
    replay->sized_for_log =
        !session->machine && (session->machine_name ? g_str_equal(session->machine_name, "auto") : !bundled);
    if (replay->sized_for_log && replay->log_pes > MOST_NODES / 2)
        return fail(
            error,
            "%s is from a machine of %s processors, and the limit is %s PEs; --cores-per-node N makes "
            "a PE a node, and -m t3e:N skips the jobs beyond N",
            replay->log.path, count_text(replay->log_pes).text, count_text(MOST_NODES / 2).text);
    return session_boot(session, replay->sized_for_log ? (int32_t)replay->log_pes : 0, error);
}

static bool read_logs(struct replay *replay, const struct call *call, const char *path, GError **error)
{
    const struct settings *settings = &replay->settings;
    const struct fault_settings *faults = &settings->faults;
    if (!job_log_read(&replay->log, path, option_text(call, "columns"), error))
        return false;
    replay->log_pes = settings_size_log(settings, &replay->log);
    if (!settings_select_jobs(settings, &replay->log, error))
        return false;
    replay->weeks_drawn = settings->resample ? job_log_resample(&replay->log, call->session->seed, error) : 0;
    return replay->weeks_drawn >= 0 &&
           (!faults->path || fault_log_read(&replay->outages.log, faults->path, faults->system, error));
}

static bool run(struct call *call, GError **error)
{
    if (!check_alone(call, error))
        return false;
    if (workload_recognize(call->operands[0]))
        return workload_run(call, error);
    struct state *state = call->state = g_new0(struct state, 1);
    struct replay *replay = &state->replay;
    g_autofree char *bundled = installed_file("share/t3e/workloads", call->operands[0], ".swf");
    const char *path = bundled ? bundled : call->operands[0];
    replay->session = call->session;
    if (!settings_read(&replay->settings, call, error) || !read_logs(replay, call, path, error))
        return false;
    if (bundled) {
        g_free(replay->log.path);
        replay->log.path = g_strdup(call->operands[0]);
    }
    call->pending = true;
    if (option_given(call, "runs") && g_strcmp0(option_text(call, "runs"), option_text(call, "output")) == 0)
        return fail_usage(error, "--runs and -o name the same file");
    if (!open_output(call, "output", &state->jobs_file, path, error) ||
        !open_output(call, "runs", &state->runs_file, path, error))
        return false;
    replay->runs_stream = state->runs_file.stream;
    if (replay->runs_stream)
        replay_write_runs_header(replay->runs_stream);
    return boot(replay, bundled, error) && replay_start(replay, error);
}

static bool ready(const struct call *call)
{
    return !((const struct state *)call->state)->replay.under_way;
}

static double progress(const struct call *call)
{
    const struct replay *replay = &((const struct state *)call->state)->replay;
    return (double)replay->ended / replay->log.jobs->len;
}

static bool refuse_unfinished(const struct replay *replay, GError **error)
{
    const struct grm *grm = replay->machine->grm;
    const struct app *head =
        grm->waiting.head && clock_idle(grm->machine->clock) ? grm->waiting.head->data : NULL;
    g_autofree char *why = head ? placement_explain(grm, head) : NULL;
    g_autofree char *cause =
        head ? g_strdup_printf(", as apid %d cannot start: %s", head->apid, why) : g_strdup("");
    return fail(error, "the replay stopped after %s of %s jobs%s", count_text(replay->ended).text,
                count_text(replay->log.jobs->len).text, cause);
}

static bool finish(struct call *call, GError **error)
{
    struct state *state = call->state;
    struct replay *replay = &state->replay;
    if (replay->error)
        return fail(error, "%s", replay->error->message);
    if (replay->ended < replay->log.jobs->len)
        return refuse_unfinished(replay, error);
    replay_stop(replay);
    replay_summarize(replay, call->result);
    if (replay->runs_stream && !outfile_commit(&state->runs_file, error))
        return false;
    if (!state->jobs_file.stream)
        return true;
    setvbuf(state->jobs_file.stream, state->buffer, _IOFBF, sizeof state->buffer);
    replay_write_jobs(replay, state->jobs_file.stream);
    return outfile_commit(&state->jobs_file, error);
}

static void release(struct call *call)
{
    struct state *state = call->state;
    replay_clear(&state->replay);
    outfile_discard(&state->jobs_file);
    outfile_discard(&state->runs_file);
    g_free(state);
}

COMMAND(
    replay, "replay", "LOG", "Studies", "Run a job log or a bundled workload through the machine",
    "LOG is SWF, an export of Slurm's sacct, a PBS accounting log, a Batsim workload, a jobs file or any "
    "table, plain or gzipped; - is standard input, and "
    "'demo' is bundled. Without -m, the machine is sized for the log. LOG may also be an operational "
    "workload, such as the bundled 'metoffice' and 'metoffice-lean', which takes only --from and --until. "
    "With &, you can look, inject faults and "
    "launch programs while it goes on, and its result is printed when it ends.",
    OPTIONS({"policy", 0, policy_names, "the order in which jobs start, or ./PROGRAM; default easy"},
            {"policy-timeout", 0, "DURATION", "how long ./PROGRAM may take over one answer; default 10s"},
            {"dependencies", 0, NULL, "a job waits for the one that its log says it follows"},
            {"placement", 0, "contiguous|any", "whether a job's PEs are consecutive; default contiguous"},
            {"migrate", 0, NULL, "close holes by migration"},
            {"gang", 0, "N", "let N jobs share a PE in time slices"},
            {"ideal", 0, NULL, "launch, exit and migration take no time and no messages"},
            {"from", 0, "TIME", "only work submitted from then on: a duration or a date"},
            {"until", 0, "TIME", "only work submitted before then"},
            {"warm", 0, NULL, "run the log up to --from first, so that the window starts on a busy machine"},
            {"resample", 0, NULL, "draw each user's weeks anew, by --seed"},
            {"overrun", 0, "cut|keep", "a job past its time limit ends there (default), or runs on"},
            {"load-factor", 0, "F", "divide submit times by F"},
            {"cores-per-node", 0, "N", "a PE is a node, and sizes are rounded up to nodes"},
            {"faults", 0, "FILE", "PE faults from a log: time,pe,duration, or Los Alamos's"},
            {"fault-system", 0, "ID", "the system in Los Alamos's log"},
            {"mtbf", 0, "DURATION", "random faults, with this mean gap on the machine"},
            {"pe-mtbf", 0, "DURATION", "random faults, with this mean gap on each PE"},
            {"repair", 0, "DURATION", "the time to mend a PE; default 4h"},
            {"recovery", 0, "reboot|node",
             "a reboot fills a PE's place (default), or it rejoins when mended"},
            {"reboot-after", 0, "N", "reboot once N PEs are down in the pool; default 4"},
            {"reboot-every", 0, "DURATION", "reboot on a schedule instead"},
            {"checkpoint", 0, "DURATION", "jobs save their work after so much of it"},
            {"checkpoint-cost", 0, "DURATION", "what that takes; default 1m"},
            {"columns", 0, "A,B,...",
             "FIELD=HEADER,... for any table; or the columns of an sacct export that has no header"},
            {"runs", 0, "FILE", "write one CSV row for each stay of a job on a set of PEs"},
            {"output", 'o', "FILE", "write one CSV row a job, with Batsim's columns"}),
    .needs_no_machine = true, .run = run, .ready = ready, .finish = finish, .progress = progress,
    .release = release, .show = replay_show);
