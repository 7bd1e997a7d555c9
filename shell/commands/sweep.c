/* sweep: one run of t3e for every combination of some values. */
#include "shell/sweep/sweep.h"

#include "pe/units.h"
#include "shell/output.h"
#include "shell/progress.h"

#include <inttypes.h>

enum { MOST_FAILURES_NAMED = 10 };

static bool seed_is_implied(const struct call *call)
{
    g_autofree char *all = g_strjoinv(" ", call->operands);
    for (char **vary = option_values(call, "vary"); *vary; vary++) {
        if (g_str_has_prefix(*vary, "seed="))
            return !strstr(all, "{seed}");
    }
    return false;
}

/* The options of the machine that stood before the word 'sweep' hold for the runs too. */
static char **whole_arguments(const struct call *call)
{
    const struct session *session = call->session;
    g_autoptr(GStrvBuilder) words = g_strv_builder_new();
    g_autofree char *seed = g_strdup_printf("%" PRIu64, session->seed);
    g_autofree char *loops = g_strdup_printf("%d", session->most_loops);
    if (session->machine_name)
        g_strv_builder_add_many(words, "-m", session->machine_name, NULL);
    if (seed_is_implied(call))
        g_strv_builder_add_many(words, "--seed", "{seed}", NULL);
    else if (session->seed != 1)
        g_strv_builder_add_many(words, "--seed", seed, NULL);
    if (session->most_loops)
        g_strv_builder_add_many(words, "--loops", loops, NULL);
    for (char **override = session->overrides; override && *override; override++)
        g_strv_builder_add_many(words, "--set", *override, NULL);
    g_strv_builder_addv(words, (const char **)call->operands);
    return g_strv_builder_end(words);
}

static bool run_missing(struct call *call, const struct sweep *sweep, int jobs, GError **error)
{
    g_autoptr(GPtrArray) folders = g_ptr_array_new();
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    int reused = 0;
    for (unsigned i = 0; i < sweep->runs->len; i++) {
        const struct run *run = &g_array_index(sweep->runs, struct run, i);
        if (run_status(run) == 0 && !run->lacks_output) {
            reused++;
        } else if (g_hash_table_add(seen, run->folder)) {
            if (!run_prepare(run, error))
                return false;
            g_ptr_array_add(folders, run->folder);
        }
    }
    set_integer(call->result, "runs", sweep->runs->len);
    set_integer(call->result, "reused", reused);
    if (folders->len && option_given(call, "slurm"))
        return sweep_run_on_slurm(call->session, sweep->folder, folders, jobs, error);
    return sweep_run_here(call->session, folders, jobs ? jobs : (int)g_get_num_processors(), error);
}

static void name_failure(const struct sweep *sweep, const struct run *run, int status)
{
    g_autoptr(GString) values = g_string_new(NULL);
    for (unsigned i = 0; i < sweep->names->len; i++)
        g_string_append_printf(values, " %s=%s", (char *)sweep->names->pdata[i], run->values[i]);
    json_t *result = run_last_result(run);
    if (status < 0)
        output_note("the run with%s did not finish; see %s/slurm", values->str, sweep->folder);
    else if (*get_text(result, "error"))
        output_note("the run with%s failed: %s", values->str, get_text(result, "error"));
    else
        output_note("the run with%s failed with status %d; see %s/stderr", values->str, status, run->folder);
    json_decref(result);
}

static bool conclude(struct call *call, const struct sweep *sweep, GError **error)
{
    if (call->session->interrupted) {
        call->status = STATUS_INTERRUPTED;
        return fail(error, "the sweep was interrupted; the same command resumes it");
    }
    int failed = 0;
    for (unsigned i = 0; i < sweep->runs->len; i++) {
        const struct run *run = &g_array_index(sweep->runs, struct run, i);
        int status = run_status(run);
        if (status && failed++ < MOST_FAILURES_NAMED)
            name_failure(sweep, run, status);
    }
    set_integer(call->result, "failed", failed);
    const char *folder = option_text(call, "output");
    set_message(call, "%u runs, %lld of them reused. See %s/report.html, results.csv and summary.csv.",
                sweep->runs->len, get_integer(call->result, "reused"), folder);
    return sweep_write_results(sweep, call->result, error) &&
           (!failed || fail(error, "%d of %u runs failed; %s/results.csv has them all", failed,
                            sweep->runs->len, folder));
}

static bool run(struct call *call, GError **error)
{
    int64_t jobs = 0;
    if (!option_integer(call, "jobs", 1, 4096, &jobs, error))
        return false;
    if (!option_given(call, "vary") || !option_given(call, "output"))
        return fail_usage(error, "the form is: sweep --vary NAME=A,B,... -o DIR -- ARGUMENTS");
    g_auto(GStrv) arguments = whole_arguments(call);
    __attribute__((cleanup(sweep_clear))) struct sweep sweep = {0};
    return sweep_plan(&sweep, option_text(call, "output"), option_values(call, "vary"), arguments, error) &&
           run_missing(call, &sweep, (int)jobs, error) && conclude(call, &sweep, error);
}

COMMAND(sweep_command, "sweep", "ARGUMENTS...", "Studies", "Run t3e for every combination of some values",
        "Put -- before the ARGUMENTS, in which {NAME} stands for a value. DIR keeps each run's output, "
        "results.csv, summary.csv with means and 95% intervals over the variable 'seed', and report.html, "
        "which plots them. "
        "Run it again to resume: runs whose arguments and input files are unchanged are reused.",
        OPTIONS({"vary", 0, "NAME=A,B,...",
                 "a variable and its values, or a range such as 1..10; \\, is a comma; repeatable"},
                {"output", 'o', "DIR", "the sweep's folder"},
                {"jobs", 'j', "N", "runs at a time; default one a core"},
                {"slurm", 0, NULL, "send the runs out as a Slurm job array"}),
        .options_first = true, .needs_no_machine = true, .run = run, .show = show_message);

static bool run_task(struct call *call, GError **error)
{
    int64_t first, step;
    return parse_integer(call->operands[1], 0, MOST_RUNS, &first, error) &&
           parse_integer(call->operands[2], 1, MOST_RUNS, &step, error) &&
           sweep_run_share(call->session, call->operands[0], first, step, error);
}

/* In no group, so help leaves it out. */
COMMAND(sweep_task, "sweep task", "FILE FIRST STEP", "", "Do one task of a job array",
        .needs_no_machine = true, .run = run_task);
