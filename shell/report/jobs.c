/* Jobs over PEs and time. The largest boxes are kept as they are; the rest become shading on a fixed grid.
 * The table has the jobs with a box, those that waited longest and the first that failed. */
#include "kernel/sched/grm.h"
#include "shell/output.h"
#include "shell/report/sections.h"

enum { MOST_BOXES = 50000, AREA_CLASSES = 2048, COLUMNS = 1200, ROWS = 320, MOST_EXTRA_JOBS = 5000 };

struct chart {
    time_ns span_ns;
    int32_t height, least_class;
    int64_t boxes_of_class[AREA_CLASSES], shaded;
    const GArray *job_ids;
    float *cover;
    json_t *boxes, *jobs, *texts;
    GHashTable *job_index, *text_index;
};

static int area_class(const struct stay *stay, struct range range)
{
    return (int)(16 * log2(1 + (double)(stay->end_ns - stay->start_ns) * range.count));
}

static void measure(const struct stay *stay, void *data)
{
    struct chart *chart = data;
    for (int32_t i = 0; i < stay->place.length; i++) {
        chart->boxes_of_class[area_class(stay, stay->place.runs[i])]++;
        chart->height = MAX(chart->height, stay->place.runs[i].first + stay->place.runs[i].count);
    }
}

static json_int_t text_index(struct chart *chart, const char *text)
{
    enum { LONGEST = 300 };
    text = text ? text : "";
    if (!g_hash_table_contains(chart->text_index, text)) {
        g_autofree char *start = g_strndup(text, LONGEST);
        g_hash_table_insert(chart->text_index, (char *)text, GSIZE_TO_POINTER(json_array_size(chart->texts)));
        json_array_append_new(chart->texts, json_text(start));
    }
    return (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(chart->text_index, text));
}

/* In the queue, before all of its runs. */
static time_ns wait_of(const struct app *app)
{
    time_ns since = app->runs ? app->end_ns : app->submit_ns;
    return app->queued_ns + (app->state == APP_QUEUED ? app->machine->clock->now - since : 0);
}

static json_t *id_in_log(const GArray *ids, const struct app *app)
{
    const struct job_id *id =
        (unsigned)app->apid < ids->len ? &g_array_index(ids, struct job_id, app->apid) : NULL;
    if (!id || !id->known)
        return json_null();
    return id->text ? json_text(id->text) : json_integer(id->number);
}

static json_int_t job_index(struct chart *chart, const struct app *app)
{
    if (!g_hash_table_contains(chart->job_index, app)) {
        g_hash_table_insert(chart->job_index, (void *)app, GSIZE_TO_POINTER(json_array_size(chart->jobs)));
        json_int_t name = text_index(chart, app->name), user = text_index(chart, app->user);
        json_int_t state = text_index(chart, app_state_names[app->state]), why = text_index(chart, app->why);
        json_array_append_new(chart->jobs,
                              json_pack("[i, i, I, I, I, I, i, f, f, f, f, o]", app->apid, app->size, name,
                                        user, state, why, app->runs, in_seconds(app->submit_ns),
                                        in_seconds(wait_of(app)), in_seconds(app_elapsed(app)),
                                        in_seconds(app->runs > 1 ? app->start_ns - app->submit_ns : 0),
                                        id_in_log(chart->job_ids, app)));
    }
    return (json_int_t)GPOINTER_TO_SIZE(g_hash_table_lookup(chart->job_index, app));
}

static void add_box(struct chart *chart, const struct stay *stay, struct range range)
{
    json_int_t job = job_index(chart, stay->app);
    json_array_append_new(chart->boxes,
                          json_pack("[I, i, i, f, f, i, I]", job, range.first, range.count,
                                    in_seconds(stay->start_ns), in_seconds(stay->end_ns - stay->start_ns),
                                    stay->ending, text_index(chart, stay->cause)));
}

static int longest_wait_first(const void *a, const void *b)
{
    time_ns x = wait_of(*(struct app *const *)a), y = wait_of(*(struct app *const *)b);
    return (x < y) - (x > y);
}

static void add_notable_jobs(struct chart *chart, GPtrArray *all)
{
    g_autoptr(GPtrArray) apps = g_ptr_array_new();
    g_ptr_array_extend(apps, all, NULL, NULL);
    for (unsigned i = 0, failed = 0; i < apps->len && failed < MOST_EXTRA_JOBS; i++) {
        const struct app *app = apps->pdata[i];
        if (app_has_ended(app) && app->state != APP_EXITED) {
            job_index(chart, app);
            failed++;
        }
    }
    g_ptr_array_sort(apps, longest_wait_first);
    for (unsigned i = 0; i < (apps->len <= MOST_BOXES ? apps->len : MOST_EXTRA_JOBS); i++)
        job_index(chart, apps->pdata[i]);
}

static void shade(struct chart *chart, const struct stay *stay, struct range range)
{
    double left = (double)stay->start_ns / (double)chart->span_ns * COLUMNS,
           right = (double)stay->end_ns / (double)chart->span_ns * COLUMNS;
    double low = (double)range.first / chart->height * ROWS,
           high = (double)(range.first + range.count) / chart->height * ROWS;
    for (int row = (int)low; row < high && row < ROWS; row++) {
        double tall = MIN(high, row + 1) - MAX(low, row);
        for (int column = (int)left; column < right && column < COLUMNS; column++)
            chart->cover[row * COLUMNS + column] +=
                (float)(tall * (MIN(right, column + 1) - MAX(left, column)));
    }
    chart->shaded++;
}

static void draw(const struct stay *stay, void *data)
{
    struct chart *chart = data;
    for (int32_t i = 0; i < stay->place.length; i++) {
        struct range range = stay->place.runs[i];
        (area_class(stay, range) >= chart->least_class ? add_box : shade)(chart, stay, range);
    }
}

/* A digit a cell, for the ninths of it that are covered. */
static json_t *shading(const struct chart *chart)
{
    g_autofree char *digits = g_strnfill(ROWS * COLUMNS, '0');
    for (int i = 0; i < ROWS * COLUMNS; i++)
        digits[i] = (char)('0' + MIN(9, lroundf(9 * chart->cover[i])));
    return json_pack("{s:i, s:i, s:I, s:s}", "rows", ROWS, "columns", COLUMNS, "boxes",
                     (json_int_t)chart->shaded, "digits", digits);
}

json_t *report_jobs(const struct history *history)
{
    const struct machine *machine = history->machine;
    struct chart chart = {
        .span_ns = machine->clock->now, .least_class = AREA_CLASSES, .job_ids = history->job_ids};
    history_each(history, measure, &chart);
    if (!machine->grm->apps->len || !chart.span_ns)
        return NULL;
    chart.height = MAX(chart.height, machine->layout.apps);
    for (int64_t kept = 0;
         chart.least_class && (kept += chart.boxes_of_class[chart.least_class - 1]) <= MOST_BOXES;)
        chart.least_class--;
    g_autofree float *cover = chart.cover = g_new0(float, ROWS *COLUMNS);
    g_autoptr(GHashTable) jobs = chart.job_index = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) texts = chart.text_index = g_hash_table_new(g_str_hash, g_str_equal);
    chart.boxes = json_array();
    chart.jobs = json_array();
    chart.texts = json_array();
    history_each(history, draw, &chart);
    add_notable_jobs(&chart, machine->grm->apps);
    return json_pack("{s:i, s:i, s:o, s:o, s:o, s:o*}", "height", chart.height, "applications",
                     machine->grm->apps->len, "boxes", chart.boxes, "jobs", chart.jobs, "texts", chart.texts,
                     "shading", chart.shaded ? shading(&chart) : NULL);
}
