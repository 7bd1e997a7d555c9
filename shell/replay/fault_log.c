#include "shell/replay/fault_log.h"

#include "pe/units.h"
#include "shell/replay/cells.h"
#include "shell/replay/log.h"
#include "shell/replay/table.h"

#include <string.h>

enum { TIME, PE, DURATION, SYSTEM, NODE, STARTED, FIXED };
static const char *const names[] = {"time",     "pe",          "duration",  "system",
                                    "nodenumz", "probstarted", "probfixed", NULL};

static bool refuse(const struct table *table, int column, const char *wanted, GError **error)
{
    const char *cell = table_cell(table, column);
    g_autofree char *shown = text_excerpt(cell, strchr(cell, '\0'));
    return fail(error, "%s:%d: '%s' is not %s", table->text->path, table->line.number, shown, wanted);
}

static bool read_seconds(const struct table *table, int column, time_ns *value, GError **error)
{
    const char *text = table_cell(table, column);
    double seconds = cell_number(text, *table->separator);
    seconds = seconds < 0 ? (double)cell_span(text) : seconds;
    if (seconds >= 0 && seconds <= ns_to_seconds(TIME_LIMIT))
        *value = seconds_to_ns(seconds);
    else if (seconds < 0 && cell_number(text, ',') >= 0)
        return refuse(table, column, "clear, as its mark may be a decimal point or for thousands", error);
    else if (!parse_duration(text, value, NULL))
        return refuse(table, column, "a number of seconds from 0 to 100 years", error);
    return true;
}

static bool read_pe(const struct table *table, int column, struct fault *fault, GError **error)
{
    int64_t pe = cell_count(table_cell(table, column));
    if (pe < 0 || pe > MOST_NODES || g_str_has_suffix(table_cell(table, column), ".000"))
        return refuse(table, column, "the number of a PE", error);
    fault->pe = (int32_t)pe;
    return true;
}

/* Los Alamos writes the month first, unless the file's other dates show that a spreadsheet has changed that.
 */
static bool read_date(struct table *table, int column, time_ns *value, GError **error)
{
    struct date date;
    if (!table_date(table, column, &date) || date.seconds > TIME_LIMIT / SECOND)
        return refuse(table, column, "a date such as 6/21/2005 10:54", error);
    *value = date.seconds * SECOND;
    return true;
}

/* A row's time may be a date, if every row's is. `last` is the end of a range of PEs. */
static bool read_own(struct fault_log *log, struct table *table, struct fault *fault, int64_t *last,
                     GError **error)
{
    struct date date;
    bool dated = table_date(table, TIME, &date);
    if (log->faults->len && dated != log->dated)
        return refuse(table, TIME,
                      log->dated ? "a date, as the times above it are"
                                 : "in seconds, as the times above it are",
                      error);
    if (dated && date.ambiguous)
        return refuse(table, TIME, "clear, as either number could be the month; write 2024-01-31", error);
    log->dated = dated;
    int64_t first;
    if (strchr(table_cell(table, PE), '-') &&
        parse_range(table_cell(table, PE), MOST_NODES, &first, last, NULL))
        fault->pe = (int32_t)first;
    else if (!read_pe(table, PE, fault, error))
        return false;
    return (dated ? read_date(table, TIME, &fault->when_ns, error)
                  : read_seconds(table, TIME, &fault->when_ns, error)) &&
           (!*table_cell(table, DURATION) || read_seconds(table, DURATION, &fault->repair_ns, error));
}

static bool read_foreign(struct table *table, struct fault *fault, GError **error)
{
    time_ns fixed = -1;
    if (!read_pe(table, NODE, fault, error) || !read_date(table, STARTED, &fault->when_ns, error) ||
        (*table_cell(table, FIXED) && !read_date(table, FIXED, &fixed, error)))
        return false;
    fault->repair_ns = fixed >= fault->when_ns ? fixed - fault->when_ns : -1;
    return true;
}

static bool read_row(struct fault_log *log, struct table *table, GError **error)
{
    struct fault fault = {.repair_ns = -1, .line = table->line.number};
    if (log->foreign && !*table_cell(table, NODE)) {
        log->first_skipped_line = log->skipped++ ? log->first_skipped_line : fault.line;
        return true;
    }
    int64_t last = 0;
    if (table->flaw && !log->foreign)
        return fail(error, "%s:%d: %s", table->text->path, fault.line, table->flaw);
    if (!(log->foreign ? read_foreign(table, &fault, error) : read_own(log, table, &fault, &last, error)))
        return false;
    for (last = MAX(last, fault.pe); fault.pe <= last; fault.pe++) {
        if (log->faults->len == MOST_FAULTS)
            return fail(error, "%s has more than %s faults, which is the limit", table->text->path,
                        count_text(MOST_FAULTS).text);
        g_array_append_val(log->faults, fault);
    }
    return true;
}

static void note_system(GString *systems, const char *system)
{
    enum { MOST_LISTED_BYTES = 200 };
    g_autofree char *shown = text_excerpt(system, strchr(system, '\0')),
                    *word = g_strdup_printf(" %s,", shown);
    if (systems->len < MOST_LISTED_BYTES && !strstr(systems->str, word))
        g_string_append(systems, word);
}

static bool read_rows(struct fault_log *log, struct table *table, const char *system, GError **error)
{
    g_autoptr(GString) systems = g_string_new(NULL);
    while (table_next(table)) {
        if (table_has(table, SYSTEM))
            note_system(systems, table_cell(table, SYSTEM));
        if ((!system || g_ascii_strcasecmp(system, table_cell(table, SYSTEM)) == 0) &&
            !read_row(log, table, error))
            return false;
    }
    bool several = strchr(systems->str, ',') != strrchr(systems->str, ',');
    const char *path = table->text->path, *list = g_string_truncate(systems, MAX(1, systems->len) - 1)->str;
    if (!system && several)
        return fail(error, "%s holds the faults of several systems; choose one with --fault-system:%s", path,
                    list);
    if (system && !log->faults->len && !log->skipped)
        return fail(error, "%s has no fault of system '%s'%s%s", path, system, *list ? "; it has" : "", list);
    return log->faults->len || !log->foreign || fail(error, "%s holds no fault that names its node", path);
}

static int compare_faults(const void *a, const void *b)
{
    const struct fault *x = a, *y = b;
    return x->when_ns != y->when_ns ? (x->when_ns > y->when_ns ? 1 : -1) : x->line - y->line;
}

bool fault_log_read(struct fault_log *log, const char *path, const char *system, GError **error)
{
    *log = (struct fault_log){g_array_new(false, false, sizeof(struct fault))};
    AUTO_TEXT text = {0};
    if (!text_read(&text, path, LOG_LIMIT, error))
        return false;
    AUTO_TABLE table;
    table_open(&table, &text, names, NULL);
    log->foreign = table_has(&table, NODE) && table_has(&table, STARTED) && table_has(&table, FIXED);
    if (!log->foreign && !(table_has(&table, TIME) && table_has(&table, PE) && table_has(&table, DURATION)))
        return fail(
            error,
            "%s is not a fault log: its header must be time,pe,duration, or have Los Alamos's nodenumz, "
            "Prob Started and Prob Fixed",
            text.path);
    if (!read_rows(log, &table, system, error))
        return false;
    g_array_sort(log->faults, compare_faults);
    log->first_date_s = log->dated ? g_array_index(log->faults, struct fault, 0).when_ns / SECOND : 0;
    for (unsigned i = log->foreign || log->dated ? log->faults->len : 0; i--;)
        g_array_index(log->faults, struct fault, i).when_ns -=
            g_array_index(log->faults, struct fault, 0).when_ns;
    return true;
}

void fault_log_clear(struct fault_log *log)
{
    g_clear_pointer(&log->faults, g_array_unref);
}
