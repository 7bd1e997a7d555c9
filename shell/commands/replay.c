/* replay: runs a job log through the kernel. */
#include "shell/replay/replay.h"
#include "kernel/sched/grm.h"
#include "pe/units.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/paths.h"

struct state {
    struct job_log log;
    struct replay replay;
    struct outfile jobs_file;
};

static void wake(struct replay *replay)
{
    session_wake(replay->owner);
}

static bool run(struct call *call, GError **error)
{
    struct session *session = call->session;
    struct state *state = call->state = g_new0(struct state, 1);
    g_autofree char *folder = installed_path("share/t3e/workloads");
    g_autofree char *bundled = g_strdup_printf("%s/%s.swf", folder, call->operands[0]);
    const char *path = g_file_test(bundled, G_FILE_TEST_EXISTS) ? bundled : call->operands[0];
    const char *output = option_text(call, "output"), *policy = option_text(call, "policy");
    if (!swf_read(&state->log, path, error) ||
        (output && !outfile_open(&state->jobs_file, output, path, error)) ||
        !session_boot(session, state->log.pes, error))
        return false;
    struct rules rules = session->machine->grm->rules;
    if (policy && !(rules.policy = policy_find(policy, error)))
        return false;
    grm_set_rules(session->machine->grm, rules);
    state->replay = (struct replay){
        .log = &state->log, .ideal = option_given(call, "ideal"), .done = wake, .owner = session};
    call->pending = true;
    return replay_start(&state->replay, session->machine, error);
}

static bool ready(const struct call *call)
{
    const struct state *state = call->state;
    return state->replay.ended == state->log.jobs->len;
}

static double progress(const struct call *call)
{
    const struct state *state = call->state;
    return (double)state->replay.ended / state->log.jobs->len;
}

static bool finish(struct call *call, GError **error)
{
    struct state *state = call->state;
    if (call->cut_short)
        return fail(error, "the replay stopped after %u of %u jobs", state->replay.ended,
                    state->log.jobs->len);
    replay_summarize(&state->replay, call->result);
    if (!state->jobs_file.stream)
        return true;
    replay_write_jobs(&state->replay, state->jobs_file.stream);
    return outfile_commit(&state->jobs_file, error);
}

static void release(struct call *call)
{
    struct state *state = call->state;
    replay_stop(&state->replay);
    outfile_discard(&state->jobs_file);
    g_clear_pointer(&state->log.jobs, g_array_unref);
    g_free(state);
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    printf("%s jobs on %s under %s; %s skipped\n", count_text(get_integer(result, "jobs")).text,
           get_text(result, "machine"), get_text(result, "policy"),
           count_text(get_integer(result, "skipped")).text);
    printf("mean wait %s, bounded slowdown %.2f, utilization %.1f%% over %s\n",
           duration_text(llround(get_number(result, "mean_wait_s") * SECOND)).text,
           get_number(result, "mean_bounded_slowdown"), 100 * get_number(result, "utilization"),
           duration_text(llround(get_number(result, "makespan_s") * SECOND)).text);
}

COMMAND(replay, "replay", "LOG", "Studies", "Run a job log through the machine",
        "LOG is an SWF file, plain or gzipped, or the bundled workload 'demo'. With & its result is printed "
        "when it ends.",
        OPTIONS({"policy", 0, "fcfs", "the order in which jobs start"},
                {"ideal", 0, NULL, "launch and exit take no time and no messages"},
                {"output", 'o', "FILE", "write one CSV row a job"}),
        .needs_no_machine = true, .run = run, .ready = ready, .finish = finish, .progress = progress,
        .release = release, .show = show);
