/* Any table whose columns the user names with --columns FIELD=HEADER,..., and our own jobs file, whose
 * columns are known. */
#include "pe/names.h"
#include "shell/replay/job_table.h"

#include <string.h>

#define CURE "write dates as 2024-01-31T09:00:00 or in seconds, and durations in seconds or as HH:MM:SS"

static const struct {
    const char *name;
    enum job_column column;
} fields[] = {{"id", JOB_ID},       {"user", USER},         {"submit", SUBMIT},
              {"start", START},     {"end", END},           {"run", ELAPSED},
              {"limit", LIMIT},     {"size", CPUS},         {"partition", PARTITION},
              {"nodes", NODES},     {"eligible", ELIGIBLE}, {"state", STATE},
              {"account", ACCOUNT}, {"qos", QOS},           {"name", JOB_NAME}};

struct mapping {
    const char *names[JOB_COLUMNS + 1]; /* as table_open wants them */
    const char *typed[JOB_COLUMNS];     /* or NULL */
};

static const char *plain_name(const char *header)
{
    g_autoptr(GString) plain = g_string_new(NULL);
    for (; *header && *header != '%'; header++) {
        if (g_ascii_isalnum(*header) || (*header & 0x80))
            g_string_append_c(plain, g_ascii_tolower(*header));
    }
    return name_intern(plain->str);
}

static bool map_field(struct mapping *mapping, char *pair, GError **error)
{
    char *header = strchr(pair, '=');
    if (!header)
        return fail_usage(error, "--columns: '%s' is not FIELD=HEADER", pair);
    *header++ = '\0';
    g_autoptr(GString) known = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
        g_string_append_printf(known, i ? ", %s" : "%s", fields[i].name);
        if (g_ascii_strcasecmp(g_strstrip(pair), fields[i].name) != 0)
            continue;
        if (mapping->typed[fields[i].column])
            return fail_usage(error, "--columns names %s twice", fields[i].name);
        mapping->typed[fields[i].column] = name_intern(g_strstrip(header));
        mapping->names[fields[i].column] = plain_name(header);
        return true;
    }
    return fail_usage(error, "--columns: '%s' is not one of the fields %s", pair, known->str);
}

static bool map_fields(struct mapping *mapping, const char *columns, GError **error)
{
    *mapping = (struct mapping){0};
    for (int column = 0; column < JOB_COLUMNS; column++)
        mapping->names[column] = NO_COLUMN;
    g_auto(GStrv) pairs = g_strsplit(columns, ",", -1);
    for (char **pair = pairs; *pair; pair++) {
        if (!map_field(mapping, *pair, error))
            return false;
    }
    const char **typed = mapping->typed;
    return (typed[SUBMIT] && (typed[CPUS] || typed[NODES]) &&
            (typed[ELAPSED] || (typed[START] && typed[END]))) ||
           fail_usage(error, "--columns must name submit, size, and either run or both start and end");
}

/* Nobody knows what the others mean, so any of them could matter. */
static void note_other_columns(struct job_log *log, const struct table *table)
{
    g_auto(GStrv) headers = table_headers(table);
    for (int position = 0; headers[position]; position++) {
        bool named = !*headers[position];
        for (int column = 0; column < JOB_COLUMNS; column++)
            named |= table->at[column] == position;
        g_autofree char *shown = text_excerpt(headers[position], strchr(headers[position], '\0'));
        if (!named)
            job_log_note_column(log, shown, TRAIT_OTHER);
    }
}

static bool read_table(struct job_log *log, const struct text *text, const char *columns, GError **error)
{
    struct mapping mapping;
    if (!map_fields(&mapping, columns, error))
        return false;
    AUTO_TABLE table;
    table_open(&table, text, mapping.names, NULL);
    for (int column = 0; column < JOB_COLUMNS; column++) {
        if (mapping.typed[column] && !table_has(&table, column))
            return fail(error, "%s has no column '%s' in its header", text->path, mapping.typed[column]);
    }
    note_other_columns(log, &table);
    return job_table_read(log, &table, false, CURE, error);
}

static bool takes_columns(const char *columns)
{
    return strchr(columns, '=');
}

static bool recognize_nothing(G_GNUC_UNUSED const struct text *text)
{
    return false;
}

LOG_FORMAT(any_table, "table", 40, recognize_nothing, read_table, "line", CURE, takes_columns,
           .from_cluster = true);

/* Batsim writes the first seven too. */
static bool open_jobs_file(struct table *table, const struct text *text, struct mapping *mapping)
{
    map_fields(mapping,
               "id=job_id,submit=submission_time,size=requested_number_of_resources,limit=requested_time,"
               "start=starting_time,run=execution_time,end=finish_time,user=user,name=name,state=state,"
               "partition=partition,account=account",
               NULL);
    return table_open(table, text, mapping->names, NULL) && table_has(table, SUBMIT) &&
           table_has(table, CPUS) && table_has(table, ELAPSED);
}

static bool recognize_jobs_file(const struct text *text)
{
    struct mapping mapping;
    AUTO_TABLE table;
    return open_jobs_file(&table, text, &mapping);
}

static bool read_jobs_file(struct job_log *log, const struct text *text, G_GNUC_UNUSED const char *columns,
                           GError **error)
{
    struct mapping mapping;
    AUTO_TABLE table;
    open_jobs_file(&table, text, &mapping);
    return job_table_read(log, &table, false, CURE, error);
}

LOG_FORMAT(jobs_file, "jobs", 18, recognize_jobs_file, read_jobs_file, "line",
           "'replay -o' writes such a file");
