#include "shell/workload/summary.h"

#include "shell/output.h"
#include "shell/workload/time_of_day.h"

enum { SLOWDOWN_FLOOR_S = 10, NAME_COLUMNS = 14 };

static double mean(double total, int64_t count)
{
    return total / (double)MAX(1, count);
}

static json_t *describe_feed(const struct feed *feed)
{
    const struct stream *stream = feed->stream;
    return json_pack("{s:o, s:s, s:I, s:I, s:I, s:I, s:I, s:I, s:f, s:f}", "name", json_text(stream->name),
                     "kind", stream_kind_names[stream->kind], "started", (json_int_t)feed->started,
                     "completed", (json_int_t)feed->completed, "lost", (json_int_t)feed->lost, "skipped",
                     (json_int_t)feed->skipped, "calls", (json_int_t)feed->processes.calls, "failed_calls",
                     (json_int_t)feed->processes.failed_calls, "cpu_s", feed->cpu_s, "mean_elapsed_s",
                     mean(feed->elapsed_s, feed->completed));
}

G_GNUC_PRINTF(3, 4) static void warn(json_t *warnings, const struct feed *feed, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *what = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_autofree char *text =
        g_strdup_printf("[%s %s] %s", stream_kind_names[feed->stream->kind], feed->stream->name, what);
    json_array_append_new(warnings, json_text(text));
}

static void add_warnings(json_t *warnings, const struct feed *feed)
{
    if (feed->skipped)
        warn(warnings, feed, "was skipped: %s", feed->refusal);
    if (feed->lost)
        warn(warnings, feed, "lost %s to faults, reboots or kills", count_text(feed->lost).text);
    if (feed->processes.failed_calls)
        warn(warnings, feed, "had %s reads and writes fail for want of a path",
             count_text(feed->processes.failed_calls).text);
}

static int compare_waits(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void add_waits(json_t *result, const GArray *jobs)
{
    g_autofree double *waits = g_new0(double, jobs->len + 1);
    double total = 0, slowdown = 0;
    for (unsigned i = 0; i < jobs->len; i++) {
        const struct played_job *job = &g_array_index(jobs, struct played_job, i);
        double run = (double)job->feed->stream->run_ns / SECOND;
        total += waits[i] = (double)job->app->queued_ns / SECOND;
        slowdown += MAX(1, (waits[i] + run) / MAX(run, SLOWDOWN_FLOOR_S));
    }
    qsort(waits, jobs->len, sizeof *waits, compare_waits);
    json_object_update_new(result, json_pack("{s:f, s:f, s:f}", "mean_wait_s", mean(total, jobs->len),
                                             "p95_wait_s", waits[(MAX(1, jobs->len) * 95 + 99) / 100 - 1],
                                             "mean_bounded_slowdown", mean(slowdown, jobs->len)));
}

/* A workload's jobs save nothing, so one that does not complete loses all it has done. */
static void add_upsets(json_t *result, const struct player *player)
{
    int64_t migrations = 0;
    double lost_pe_s = 0;
    for (unsigned i = 0; i < player->jobs->len; i++) {
        const struct app *app = g_array_index(player->jobs, struct played_job, i).app;
        migrations += app->moves;
        lost_pe_s += (double)OWNER(app, const struct timed_app, app)->lost_ns / SECOND * app->size;
    }
    json_object_update_new(result, json_pack("{s:I, s:I, s:I, s:I, s:f}", "migrations",
                                             (json_int_t)migrations, "faults", (json_int_t)player->faults,
                                             "requeued", (json_int_t)player->requeued, "reboots",
                                             (json_int_t)player->reboots, "lost_pe_s", lost_pe_s));
}

static void add_to(struct feed *sum, const struct feed *feed)
{
    sum->started += feed->started;
    sum->completed += feed->completed;
    sum->skipped += feed->skipped;
    sum->cpu_s += feed->cpu_s;
    sum->elapsed_s += feed->elapsed_s;
}

void summary_add(json_t *result, const struct player *player)
{
    const struct machine *machine = player->machine;
    struct feed sums[STREAM_KINDS] = {{0}};
    const struct feed *jobs = &sums[STREAM_JOBS], *scripts = &sums[STREAM_SCRIPTS];
    json_t *streams = json_array(), *warnings = json_array();
    int64_t calls = 0;
    for (unsigned i = 0; i < player->plan->streams->len; i++) {
        const struct feed *feed = &player->feeds[i];
        add_to(&sums[feed->stream->kind], feed);
        calls += feed->processes.calls;
        json_array_append_new(streams, describe_feed(feed));
        add_warnings(warnings, feed);
    }
    double makespan_s = (double)MAX(1, machine->clock->now - player->offset_ns - player->from_ns) / SECOND;
    json_object_update_new(
        result,
        json_pack("{s:o, s:o, s:I, s:I, s:I, s:I, s:I, s:f, s:f, s:f, s:I, s:f, s:I, s:o, s:o}", "machine",
                  json_text(machine->name), "description", json_text(player->plan->description), "from_ns",
                  (json_int_t)player->from_ns, "until_ns", (json_int_t)player->until_ns, "jobs",
                  (json_int_t)jobs->started, "skipped", (json_int_t)jobs->skipped, "completed",
                  (json_int_t)jobs->completed, "application_cpu_s", jobs->cpu_s, "utilization",
                  jobs->cpu_s / makespan_s / machine->layout.apps, "makespan_s", makespan_s, "scripts",
                  (json_int_t)scripts->completed, "mean_script_s",
                  mean(scripts->elapsed_s, scripts->completed), "system_calls", (json_int_t)calls, "streams",
                  streams, "warnings", warnings));
    add_waits(result, player->jobs);
    json_object_set_new(result, "recorded_mean_wait_s", json_null());
    add_upsets(result, player);
}

static struct short_text seconds_text(const json_t *object, const char *key)
{
    return duration_text(llround(get_number(object, key) * SECOND));
}

static void show_stream(const json_t *stream)
{
    printf("%-12s ", get_text(stream, "kind"));
    output_column(get_text(stream, "name"), NAME_COLUMNS);
    printf(" %9s %13s %12s %10s\n", count_text(get_integer(stream, "completed")).text,
           count_text(get_integer(stream, "calls")).text,
           count_text(llround(get_number(stream, "cpu_s"))).text,
           seconds_text(stream, "mean_elapsed_s").text);
}

void summary_show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *item;
    size_t i;
    g_autofree char *title = g_strdup_printf(
        "%s on %s: the work of %s to %s took %s.", get_text(result, "workload"), get_text(result, "machine"),
        time_of_day_text(get_integer(result, "from_ns")).text,
        time_of_day_text(get_integer(result, "until_ns")).text, seconds_text(result, "makespan_s").text);
    output_wrapped(stdout, title, 0, 2);
    if (*get_text(result, "description"))
        output_wrapped(stdout, get_text(result, "description"), 0, 0);
    puts("\nKIND         STREAM         COMPLETED  SYSTEM CALLS  CPU-SECONDS  MEAN TIME");
    json_array_foreach (json_object_get(result, "streams"), i, item) {
        if (get_integer(item, "started"))
            show_stream(item);
    }
    putchar('\n');
    if (get_integer(result, "jobs"))
        printf("Jobs had %s CPU-seconds, %.1f%% of the pool; their mean wait was %s.\n",
               count_text(llround(get_number(result, "application_cpu_s"))).text,
               100 * get_number(result, "utilization"), seconds_text(result, "mean_wait_s").text);
    if (get_integer(result, "scripts"))
        printf("The mean script took %s. ", seconds_text(result, "mean_script_s").text);
    printf("'sar' shows what %s calls cost.\n", count_text(get_integer(result, "system_calls")).text);
    json_array_foreach (json_object_get(result, "warnings"), i, item)
        output_note("warning: %s", json_string_value(item));
}
