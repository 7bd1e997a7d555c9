/* Measures a study at several loads. The points share nothing that changes, so each of the host's threads
 * takes the next that is left, and no result depends on which one did. */
#include "shell/netsim/netsim.h"

#include "pe/threads.h"
#include "pe/watchdog.h"
#include "shell/progress.h"

#include <stdatomic.h>

enum { LOOK_AGAIN_US = 1000 };

struct point {
    double load;
    json_t *result; /* NULL if it was interrupted, or could not be run */
    GError *error;
};

struct series {
    const struct study *study;
    struct point *points;
    int count;
    atomic_int next, helpers;
};

/* A thread's own copy of the study's experiment. */
struct trial {
    struct experiment experiment;
    const struct study *study;
};

static bool goes_on(const struct experiment *experiment, double fraction)
{
    if (this_thread() == &main_thread && progress_is_due()) {
        g_autofree char *text =
            experiment->trace ? g_strdup("trace") : g_strdup_printf("load %.4g", experiment->load);
        progress_show(text, fraction);
    }
    return !OWNER(experiment, const struct trial, experiment)->study->call->session->interrupted;
}

static void measure(struct trial *trial, struct point *point)
{
    struct measurement measurement = {0};
    trial->experiment.load = point->load;
    if (experiment_run(&trial->experiment, &measurement, &point->error) &&
        measurement.outcome != OUTCOME_INTERRUPTED)
        point->result = point_json(trial->study, &measurement);
    if (measurement.violations)
        (void)fail(&point->error, "the caches did not stay coherent at load %g, which is a fault in t3e",
                   point->load);
    measurement_clear(&measurement);
}

static void take_points(struct series *series, struct routing *routing)
{
    struct trial trial = {series->study->experiment, series->study};
    trial.experiment.routing = routing;
    trial.experiment.goes_on = goes_on;
    for (int i; !series->study->call->session->interrupted && (i = series->next++) < series->count;)
        measure(&trial, &series->points[i]);
}

/* A routing function has coins and caches, so a thread of the pool needs its own. */
static void help(void *data)
{
    struct series *series = data;
    const struct experiment *experiment = &series->study->experiment;
    struct routing *routing =
        routing_new(experiment->routing->kind->name, experiment->endpoints.topology, experiment->seed, NULL);
    take_points(series, routing);
    routing_free(routing);
    series->helpers--;
}

static void run_series(struct series *series)
{
    int started = 0;
    while (started + 1 < series->count && threads_start(help, series))
        started++;
    series->helpers += started;
    take_points(series, series->study->experiment.routing);
    for (; series->helpers; g_usleep(LOOK_AGAIN_US)) {
        if (progress_is_due())
            progress_show("the last loads", -1);
    }
}

static bool take_point(struct call *call, struct point *point, json_t *results, GError **error)
{
    if (point->result)
        json_array_append(results, point->result);
    if (point->error) {
        g_propagate_error(error, g_steal_pointer(&point->error));
        return false;
    }
    if (point->result)
        return true;
    watchdog_disarm();
    call->status = STATUS_INTERRUPTED;
    return fail(error, "netsim was interrupted");
}

bool study_measure(const struct study *study, const double *loads, int count, json_t *results, GError **error)
{
    g_autofree struct point *points = g_new0(struct point, count);
    for (int i = 0; i < count; i++)
        points[i].load = loads[i];
    run_series(&(struct series){study, points, count});
    bool whole = true;
    for (int i = 0; i < count; i++) {
        whole = whole && take_point(study->call, &points[i], results, error);
        json_decref(points[i].result);
        g_clear_error(&points[i].error);
    }
    return whole;
}
