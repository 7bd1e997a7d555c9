/* A finished replay's summary and jobs file. */
#include "kernel/sched/policy.h"
#include "shell/output.h"
#include "shell/replay/replay.h"

#include <inttypes.h>

static double seconds(time_ns time)
{
    return (double)time / SECOND;
}

void replay_summarize(const struct replay *replay, json_t *result)
{
    const GArray *jobs = replay->log->jobs;
    double waited = 0, slowdown = 0, used = 0;
    time_ns first = TIME_NEVER, last = 0;
    int completed = 0;
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct app *app = g_array_index(jobs, struct job, i).app;
        double wait = seconds(app->start_ns - app->submit_ns), run = seconds(app_elapsed(app));
        waited += wait;
        slowdown += MAX(1, (wait + run) / MAX(run, 10));
        used += run * app->size;
        first = MIN(first, app->submit_ns);
        last = MAX(last, app->end_ns);
        completed += app->state == APP_EXITED;
    }
    const struct machine *machine = replay->machine;
    json_object_update_new(
        result, json_pack("{s:o, s:s, s:i, s:I, s:i, s:f, s:f, s:f, s:f}", "machine",
                          json_text(machine->name), "policy", machine->grm->rules.policy->name, "jobs",
                          jobs->len, "skipped", (json_int_t)replay->log->skipped, "completed", completed,
                          "mean_wait_s", waited / jobs->len, "mean_bounded_slowdown", slowdown / jobs->len,
                          "utilization", used / (machine->layout.apps * seconds(MAX(1, last - first))),
                          "makespan_s", seconds(last - first)));
}

void replay_write_jobs(const struct replay *replay, FILE *stream)
{
    fputs(
        "job_id,workload_name,submission_time,requested_number_of_resources,requested_time,success,final_"
        "state,"
        "starting_time,execution_time,finish_time,waiting_time,turnaround_time,stretch,allocated_resources\n",
        stream);
    g_autoptr(GString) place = g_string_new(NULL);
    for (unsigned i = 0; i < replay->log->jobs->len; i++) {
        const struct job *job = &g_array_index(replay->log->jobs, struct job, i);
        const struct app *app = job->app;
        double submit = seconds(job->submit_ns), start = seconds(app->start_ns - replay->offset_ns);
        double end = seconds(app->end_ns - replay->offset_ns);
        ranges_append_text(&app->place, g_string_truncate(place, 0));
        fprintf(stream, "%" PRId64 ",w0,%.15g,%d,%.15g,%d,%s,%.15g,%.15g,%.15g,%.15g,%.15g,%.6g,%s\n",
                job->id, submit, job->size, seconds(job->estimate_ns), app->state == APP_EXITED,
                app->state == APP_EXITED ? "COMPLETED_SUCCESSFULLY" : "COMPLETED_KILLED", start, end - start,
                end, start - submit, end - submit, (end - submit) / (end - start), place->str);
    }
}
