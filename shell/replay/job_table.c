#include "shell/replay/job_table.h"

#include "pe/params.h"
#include "pe/units.h"
#include "shell/replay/cells.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

/* A bare number below this, which is in 1973, counts from the log's own start and not from 1970. */
#define FIRST_DATE_S 1e8

struct reader {
    struct job_log *log;
    struct table *table;
    bool from_sacct;
    const char *cure;
    GHashTable *seen; /* records, by all that tells them apart */
    GStringChunk *keys;
    bool has_seconds;
    bool surveyed, has_whole_ids, has_named_steps;
    double first_submit_s;
    GError *error;
};

bool job_table_has_any(const struct table *table, int first, int last)
{
    while (first < last && !table_has(table, first))
        first++;
    return table_has(table, first);
}

bool job_table_is_timed(const struct table *table)
{
    return job_table_has_any(table, ELAPSED, ELAPSED_RAW) ||
           (table_has(table, START) && table_has(table, END));
}

static const char *first_cell(const struct table *table, int first, int last)
{
    while (first < last && !*table_cell(table, first))
        first++;
    return table_cell(table, first);
}

static double refuse_date(struct reader *reader, int column, const char *problem)
{
    const char *cell = table_cell(reader->table, column);
    g_autofree char *shown = text_excerpt(cell, strchr(cell, '\0'));
    if (!reader->error)
        (void)fail(&reader->error, "%s:%d: the date '%s' %s; %s", reader->log->path,
                   reader->table->line.number, shown, problem, reader->cure);
    return UNREADABLE;
}

/* In seconds. */
static double read_date(struct reader *reader, int column)
{
    const char *cell = table_cell(reader->table, column);
    struct date date;
    if (cell_is_unknown(cell))
        return UNKNOWN;
    if (table_date(reader->table, column, &date)) {
        reader->log->lacks_seconds = !(reader->has_seconds |= !date.lacks_seconds);
        return date.ambiguous
                   ? refuse_date(reader, column, "is ambiguous, as either number could be the month")
                   : (double)date.seconds;
    }
    double number = cell_number(cell, *reader->table->separator);
    if (number < 0 || number > 1e12)
        return number < 0 ? number : UNREADABLE;
    if (reader->from_sacct && number != floor(number) && number < 1e5)
        return refuse_date(reader, column, "is a spreadsheet's count of days");
    if (strpbrk(cell, "eE") && number > 1e6 && strlen(cell) < 14)
        return refuse_date(reader, column, "was rounded by a spreadsheet");
    return reader->from_sacct ? floor(number) : number;
}

/* What follows the key in "billing=4,cpu=4,mem=8G", or NULL. */
static const char *find_resource(const char *resources, const char *key)
{
    for (const char *at = resources; (at = strstr(at, key)); at++) {
        if (at == resources || at[-1] == ',')
            return at + strlen(key);
    }
    return NULL;
}

static int64_t count_resource(const char *resources, const char *key)
{
    const char *at = find_resource(resources, key);
    g_autofree char *count = at ? g_strndup(at, strcspn(at, ",")) : NULL;
    return count ? cell_count(count) : UNKNOWN;
}

static int64_t read_size(const struct table *table, bool *in_nodes)
{
    for (int column = CPUS; column <= REQ_NODES; column++) {
        bool listed = column == ALLOC_TRES || column == REQ_TRES;
        int64_t size = listed ? count_resource(table_cell(table, column), "cpu=")
                              : cell_count(table_cell(table, column));
        *in_nodes = column >= NODES;
        if (size > 0 || size == UNREADABLE)
            return size;
    }
    return UNKNOWN;
}

/* The raw column follows the other, and counts `unit` seconds. */
static double read_span(const struct reader *reader, int column, double unit)
{
    const struct table *table = reader->table;
    double span = (double)cell_span(table_cell(table, column));
    if (span == UNREADABLE && !reader->from_sacct)
        return cell_number(table_cell(table, column), *table->separator);
    double raw = span < 0 ? (double)cell_count(table_cell(table, column + 1)) : UNKNOWN;
    return raw >= 0 ? raw * unit : MIN(span, raw) == UNREADABLE ? UNREADABLE : span;
}

static bool is_plausible(const struct table *table)
{
    struct date date;
    for (int column = SUBMIT; column <= REQ_NODES; column++) {
        const char *cell = table_cell(table, column);
        bool sound = column <= END
                         ? date_parse(cell, ORDER_UNKNOWN, &date) || cell_number(cell, 0) != UNREADABLE
                     : column == ELAPSED || column == LIMIT       ? cell_span(cell) != UNREADABLE
                     : column == ALLOC_TRES || column == REQ_TRES ? !*cell || strchr(cell, '=')
                                                                  : cell_count(cell) != UNREADABLE;
        if (!sound)
            return false;
    }
    return !job_table_has_any(table, JOB_ID, JOB_ID_RAW) ||
           g_ascii_isdigit(*first_cell(table, JOB_ID, JOB_ID_RAW));
}

static bool is_in_state(const struct table *table, const char *state)
{
    return g_ascii_strncasecmp(table_cell(table, STATE), state, strlen(state)) == 0;
}

/* For a job of no length. Slurm gives one that was cancelled in the queue a Start, equal to its End. */
static bool was_never_placed(struct reader *reader)
{
    const struct table *table = reader->table;
    const char *nodes = table_cell(table, NODE_LIST);
    if (table_has(table, NODE_LIST))
        return !*nodes || g_ascii_strncasecmp(nodes, "None", strlen("None")) == 0;
    if (table_has(table, ALLOC_NODES) || table_has(table, ALLOC_TRES))
        return cell_count(table_cell(table, ALLOC_NODES)) <= 0 && !*table_cell(table, ALLOC_TRES);
    if (cell_count(table_cell(table, ALLOC_CPUS)) == 0)
        return true;
    reader->log->doubtful += !table_has(table, STATE);
    return is_in_state(table, "CA") || is_in_state(table, "DEADLINE") || is_in_state(table, "REVOKED");
}

static bool is_new(struct reader *reader, const char *key)
{
    return g_hash_table_add(reader->seen, g_string_chunk_insert(reader->keys, key));
}

/* Exports of neighbouring months both hold the jobs that ran across the border. An id that was cut to its
 * column's width ends in a plus. */
static bool is_repeated(struct reader *reader, const struct job *job, double submit, double start)
{
    g_autofree char *key =
        g_strdup_printf("%s %" PRId64 " %" PRId64 " %" PRId64 " %d %s", job->id, (int64_t)submit,
                        (int64_t)start, job->run_ns, job->size, table_cell(reader->table, CLUSTER));
    return *job->id && !g_str_has_suffix(job->id, "+") && !is_new(reader, key);
}

/* Until the log's start is known, a job's `number` holds the whole seconds of its submit time. */
static void set_submit(struct reader *reader, struct job *job, double submit, double eligible, double start)
{
    reader->first_submit_s = MIN(reader->first_submit_s, submit);
    eligible = MAX(submit, start >= 0 ? MIN(eligible, start) : eligible);
    reader->log->deferred += eligible > submit;
    job->number = (int64_t)eligible;
    job->submit_ns = seconds_to_ns(eligible - floor(eligible));
    job->recorded_wait_ns = start >= eligible ? seconds_to_ns(start - eligible) : -1;
}

/* Returns why it is skipped, or NULL. */
static const char *read_times(struct reader *reader, struct job *job)
{
    const struct table *table = reader->table;
    double submit = read_date(reader, SUBMIT), eligible = read_date(reader, ELIGIBLE);
    double start = read_date(reader, START), end = read_date(reader, END);
    double run = read_span(reader, ELAPSED, 1), limit = read_span(reader, LIMIT, 60);
    if (submit < 0 || eligible == UNREADABLE)
        return submit < 0 ? "its Submit is not a date" : "its Eligible is not a date";
    if ((table_has(table, START) && start == UNKNOWN && run <= 0) || is_in_state(table, "PENDING"))
        return "it never started";
    if (is_in_state(table, "RUNNING") || is_in_state(table, "SUSPENDED") ||
        (g_ascii_strcasecmp(table_cell(table, END), "unknown") == 0 && !table_has(table, STATE)))
        return "it had not ended";
    if (start == UNREADABLE)
        return "its Start is not a date";
    double suspended = (double)MAX(0, cell_span(table_cell(table, SUSPENDED)));
    run = run < 0 && start >= 0 && end >= start + suspended ? end - start - suspended : run;
    if (run < 0)
        return run == UNREADABLE ? "its Elapsed is not a duration" : "its run time is unknown";
    if (run == 0 && was_never_placed(reader))
        return "it never started";
    if (limit == UNREADABLE)
        return "its Timelimit is not a duration";
    job->run_ns = seconds_to_ns(run);
    job->estimate_ns = seconds_to_ns(limit);
    job->suspended = suspended > 0 || (start >= 0 && end - start > run + 60);
    if (is_repeated(reader, job, submit, start))
        return "it repeats an earlier record";
    set_submit(reader, job, submit, eligible, start);
    return NULL;
}

/* From "gres/gpu=4" or "gres/gpu:a100=4", or from the older "gpu:a100:4". */
static int64_t count_gpus(const struct table *table)
{
    const char *resources = first_cell(table, ALLOC_TRES, REQ_TRES);
    const char *typed = find_resource(resources, "gres/gpu:")
                            ?: find_resource(first_cell(table, ALLOC_GRES, REQ_GRES), "gpu:");
    int64_t count = count_resource(resources, "gres/gpu=");
    if (count >= 0 || !typed)
        return count;
    const char *last = typed + strcspn(typed, ",");
    while (last > typed && g_ascii_isdigit(last[-1]))
        last--;
    return last == typed || strchr(":=", last[-1]) ? g_ascii_strtoll(last, NULL, 10) : 1;
}

/* ReqMem ends in c where it is for each CPU, and in n for each node. */
static double count_megabytes(const struct table *table, const struct job *job)
{
    const char *listed = find_resource(first_cell(table, ALLOC_TRES, REQ_TRES), "mem=");
    const char *asked = table_cell(table, REQ_MEMORY);
    if (listed)
        return cell_megabytes(listed, 1);
    int32_t times = g_str_has_suffix(asked, "c")   ? job->size
                    : g_str_has_suffix(asked, "n") ? MAX(1, job->nodes)
                                                   : 1;
    return cell_megabytes(asked, 1) * times;
}

static void read_resources(const struct table *table, struct job *job)
{
    int64_t nodes = cell_count(first_cell(table, NODES, REQ_NODES)), gpus = count_gpus(table);
    nodes = nodes > 0 ? nodes : count_resource(first_cell(table, ALLOC_TRES, REQ_TRES), "node=");
    job->nodes = (int32_t)CLAMP(nodes, 0, INT32_MAX);
    job->gpus = (int32_t)CLAMP(gpus, 0, INT32_MAX);
    job->memory_mb = (int32_t)fmin(ceil(count_megabytes(table, job)), INT32_MAX);
}

/* Our own jobs file guards a name that a spreadsheet would take for a formula. */
static const char *read_name(const struct reader *reader, int first, int last)
{
    const char *cell = first_cell(reader->table, first, last);
    return cell_name(cell + (!reader->from_sacct && *cell == '\'' && cell[1] && strchr("=+-@", cell[1])));
}

static void read_names(const struct reader *reader, struct job *job)
{
    static const char *const failures[] = {"FAILED", "OUT_OF_ME", "NODE_FAIL", "BOOT_FAIL",
                                           "COMPLETED_FAILED"};
    job->user = read_name(reader, USER, ACCOUNT);
    job->name = read_name(reader, JOB_NAME, JOB_NAME);
    job->state = read_name(reader, STATE, STATE);
    job->account = read_name(reader, ACCOUNT, ACCOUNT);
    job->partition = read_name(reader, PARTITION, PARTITION);
    job->qos = read_name(reader, QOS, QOS);
    for (size_t i = 0; i < G_N_ELEMENTS(failures); i++)
        job->failed |= is_in_state(reader->table, failures[i]);
}

static void note_columns(struct job_log *log, const struct table *table, const struct job *job)
{
    bool listed = *first_cell(table, ALLOC_TRES, REQ_TRES), allocated = *table_cell(table, ALLOC_TRES);
    const struct {
        bool holds;
        const char *name;
        enum trait trait;
    } columns[] = {
        {job->partition, "Partition", TRAIT_PARTITION},
        {job->qos, "QOS", TRAIT_QOS},
        {job->nodes > 1 && !job->in_nodes, "NNodes", TRAIT_NODES},
        {job->gpus,
         !listed     ? "GRES (GPUs)"
         : allocated ? "AllocTRES (gres/gpu)"
                     : "ReqTRES (gres/gpu)",
         TRAIT_GPUS},
        {job->memory_mb,
         *table_cell(table, REQ_MEMORY) ? "ReqMem"
         : allocated                    ? "AllocTRES (mem)"
                                        : "ReqTRES (mem)",
         TRAIT_MEMORY},
        {job->account && job->account != job->user, "Account", TRAIT_OTHER},
        {cell_span(table_cell(table, SUSPENDED)) > 0, "Suspended", TRAIT_OTHER},
        {*table_cell(table, RESERVATION), "Reservation", TRAIT_OTHER},
        {*table_cell(table, CONSTRAINTS), "Constraints", TRAIT_OTHER},
        {*table_cell(table, PRIORITY), "Priority", TRAIT_OTHER},
        {*table_cell(table, LICENSES), "Licenses", TRAIT_OTHER},
        {*table_cell(table, CLUSTER), "Cluster", TRAIT_OTHER},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(columns); i++) {
        if (columns[i].holds)
            job_log_note_column(log, columns[i].name, columns[i].trait);
    }
}

static void survey_ids(struct reader *reader)
{
    AUTO_TABLE all = table_from_top(reader->table);
    while (!reader->has_whole_ids && table_next(&all)) {
        const char *id = first_cell(&all, JOB_ID, JOB_ID_RAW), *dot = strchr(id, '.');
        reader->has_whole_ids = *id && !id[strspn(id, "0123456789")];
        reader->has_named_steps |= dot && g_ascii_isalpha(dot[1]);
    }
    reader->surveyed = true;
}

/* 101.0 is the first step of job 101, unless a spreadsheet has written every job's id so. Then the step, if
 * the table has steps, follows its job. Cuts the decimals off such an id. */
static bool is_step(struct reader *reader, char *id)
{
    char *dot = id + strspn(id, "0123456789");
    if (dot == id || *dot != '.' || dot[1] != '0' || dot[1 + strspn(dot + 1, "0")])
        return reader->from_sacct && dot > id && strchr(id, '.');
    if (reader->from_sacct && !reader->surveyed)
        survey_ids(reader);
    *dot = '\0';
    return reader->has_whole_ids || (reader->has_named_steps && !is_new(reader, id));
}

/* The sums that a spreadsheet has below its rows would pass for one large job. */
static bool is_totals(const struct table *table)
{
    const char *label = table->cells->len ? table->cells->pdata[0] : "";
    bool is_name = table->at[USER] == 0 || table->at[JOB_NAME] == 0;
    return !is_name && g_ascii_isalpha(*label) &&
           choice_index("total|totals|grand total|subtotal|sum", label) >= 0;
}

static bool read_row(struct reader *reader)
{
    const struct table *table = reader->table;
    g_autofree char *id = g_strdup(first_cell(table, JOB_ID, JOB_ID_RAW));
    struct job job = {.id = id, .line = table->line.number};
    if (is_step(reader, id)) {
        reader->log->steps++;
        return true;
    }
    int64_t size = read_size(table, &job.in_nodes);
    job.size = (int32_t)MIN(size, INT32_MAX);
    const char *flaw = is_totals(table) ? "it is a row of totals" : table->flaw ?: read_times(reader, &job);
    if (reader->error)
        return false;
    if (flaw || size < 1) {
        job_log_skip(reader->log,
                     flaw
                         ?: size == UNKNOWN ? "its size is unknown"
                                            : "its size is not a count",
                     job.line);
        return true;
    }
    job.id = *id ? g_string_chunk_insert(reader->log->ids, id) : NULL;
    read_names(reader, &job);
    read_resources(table, &job);
    note_columns(reader->log, table, &job);
    return job_log_add(reader->log, &job, &reader->error);
}

bool job_table_read(struct job_log *log, struct table *table, bool from_sacct, const char *cure,
                    GError **error)
{
    struct reader reader = {log,
                            table,
                            from_sacct,
                            cure,
                            g_hash_table_new(g_str_hash, g_str_equal),
                            g_string_chunk_new(1 << 16),
                            .first_submit_s = 1e12};
    table->is_plausible = from_sacct ? is_plausible : NULL;
    while (table_next(table) && read_row(&reader))
        continue;
    g_hash_table_unref(reader.seen);
    g_string_chunk_free(reader.keys);
    log->dated = from_sacct || reader.first_submit_s >= FIRST_DATE_S;
    job_log_set_clock(log, log->dated ? (int64_t)reader.first_submit_s : 0);
    if (reader.error)
        g_propagate_error(error, reader.error);
    return !reader.error;
}
