#include "shell/replay/fault_log.h"

#include "pe/units.h"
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

/* A comma is a decimal point where it cannot be anything else. */
static bool read_seconds(const struct table *table, int column, time_ns *value, GError **error)
{
    g_autofree char *text = g_strdup(table_cell(table, column));
    const char *mark = strpbrk(text, *table->separator == ';' ? ",." : ",");
    if (mark && mark - text <= 3 && *text != '0' && strspn(mark + 1, "0123456789") == 3)
        return refuse(table, column, "clear, as its mark may be a decimal point or for thousands", error);
    double seconds;
    if (parse_number(g_strdelimit(text, ",", '.'), 0, ns_to_seconds(TIME_LIMIT), &seconds, NULL))
        *value = seconds_to_ns(seconds);
    else if (!parse_duration(text, value, NULL))
        return refuse(table, column, "a number of seconds from 0 to 100 years", error);
    return true;
}

static bool read_pe(const struct table *table, int column, struct fault *fault, GError **error)
{
    double number;
    if (!parse_number(table_cell(table, column), 0, MOST_NODES, &number, NULL) || number != (int32_t)number ||
        strlen(strchrnul(table_cell(table, column), '.')) == strlen(".000"))
        return refuse(table, column, "the number of a PE", error);
    fault->pe = (int32_t)number;
    return true;
}

static bool read_own(const struct table *table, struct fault *fault, GError **error)
{
    return read_seconds(table, TIME, &fault->when_ns, error) && read_pe(table, PE, fault, error) &&
           (!*table_cell(table, DURATION) || read_seconds(table, DURATION, &fault->repair_ns, error));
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
    if (log->faults->len == MOST_FAULTS)
        return fail(error, "%s has more than %s faults, which is the limit", table->text->path,
                    count_text(MOST_FAULTS).text);
    if (!(log->foreign ? read_foreign(table, &fault, error) : read_own(table, &fault, error)))
        return false;
    g_array_append_val(log->faults, fault);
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
    if (!text_read(&text, path, error))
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
    for (unsigned i = log->foreign ? log->faults->len : 0; i--;)
        g_array_index(log->faults, struct fault, i).when_ns -=
            g_array_index(log->faults, struct fault, 0).when_ns;
    return true;
}

void fault_log_clear(struct fault_log *log)
{
    g_clear_pointer(&log->faults, g_array_unref);
}
