/* Exports of Slurm's sacct. */
#include "shell/replay/job_table.h"

#include <string.h>

#define COMMAND_LINE                                                                                         \
    "sacct -a -X -D -P -S 2024-01-01 -o "                                                                    \
    "JobID,User,Account,Partition,QOS,Submit,Eligible,Start,End,Elapsed,Suspended,Timelimit,NCPUS,NNodes,"   \
    "AllocTRES,NodeList,State"
#define CURE "this gives all that is needed: " COMMAND_LINE

/* In the order of enum job_column. */
static const char *const names[JOB_COLUMNS + 1] = {
    "jobid",        "jobidraw", "jobname",     "user",        "uid",       "account",    "state",
    "submit",       "eligible", "start",       "end",         "elapsed",   "elapsedraw", "timelimit",
    "timelimitraw", "ncpus",    "alloccpus",   "reqcpus",     "alloctres", "reqtres",    "nnodes",
    "allocnodes",   "reqnodes", "nodelist",    "suspended",   "partition", "qos",        "reqmem",
    "allocgres",    "reqgres",  "reservation", "constraints", "priority",  "licenses",   "cluster"};

static bool check_columns(const struct table *table, GError **error)
{
    bool timed = job_table_is_timed(table);
    g_autoptr(GString) missing = g_string_new(NULL);
    g_string_append(missing, job_table_has_any(table, JOB_ID, JOB_ID_RAW) ? "" : " and no JobID");
    g_string_append(missing, table_has(table, SUBMIT) ? "" : " and no Submit");
    g_string_append(missing, timed ? "" : " and no Elapsed (or Start with End)");
    g_string_append(missing, job_table_has_any(table, CPUS, REQ_NODES) ? "" : " and no NCPUS (or NNodes)");
    if (!missing->len)
        return true;
    if (!table->header.number)
        return fail(error, "--columns names%s; " CURE, missing->str + strlen(" and"));
    return fail(error,
                "%s:%d: the header has%s column; another table needs --columns "
                "submit=HEADER,run=HEADER,size=HEADER, and for Slurm " CURE,
                table->text->path, table->header.number, missing->str + strlen(" and"));
}

static bool read_log(struct job_log *log, const struct text *text, const char *columns, GError **error)
{
    AUTO_TABLE table;
    if (!table_open(&table, text, names, columns) && !columns)
        return fail(error,
                    "%s looks like an export of sacct without its header; name its columns in order, as in "
                    "--columns JobID,Submit,Start,Elapsed,NCPUS, or export it again: " COMMAND_LINE,
                    text->path);
    return check_columns(&table, error) &&
           job_table_read(log, &table, true, "use sacct's own output, as from: " COMMAND_LINE, error);
}

static bool takes_columns(const char *columns)
{
    return !strchr(columns, '=');
}

/* An SWF log may name its fields in a comment or a header row, but none of them is called Elapsed or End. */
static bool recognize(const struct text *text)
{
    AUTO_TABLE table;
    if (table_open(&table, text, names, NULL))
        return (table.width < 18 || job_table_has_any(&table, END, ALLOC_CPUS)) &&
               !g_regex_match_simple("\\A[ \"]*;+[^;]", table.header.start, G_REGEX_RAW, 0);
    g_autofree char *top = g_strndup(text->bytes, 4096);
    return g_regex_match_simple("^[^;\\n].*(\\|.*\\|.*\\||[0-9]-[0-9]{2}T[0-9]{2}:.*T[0-9]{2}:)", top,
                                G_REGEX_RAW | G_REGEX_MULTILINE, 0);
}

LOG_FORMAT(sacct, "sacct", 20, recognize, read_log, "line", CURE, takes_columns, .from_cluster = true);
