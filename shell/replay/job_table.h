/* A table with a row for each job. sacct's export is the fullest; other tables give their own names to some
 * of its columns. */
#pragma once

#include "shell/replay/log.h"
#include "shell/replay/table.h"

/* Columns that say the same stand together, the best first. */
enum job_column {
    JOB_ID,
    JOB_ID_RAW,
    JOB_NAME,
    USER,
    UID,
    ACCOUNT,
    STATE,
    SUBMIT,
    ELIGIBLE,
    START,
    END,
    ELAPSED,
    ELAPSED_RAW,
    LIMIT,
    LIMIT_RAW,
    CPUS,
    ALLOC_CPUS,
    REQ_CPUS,
    ALLOC_TRES,
    REQ_TRES,
    NODES,
    ALLOC_NODES,
    REQ_NODES,
    NODE_LIST,
    SUSPENDED,
    PARTITION,
    QOS,
    REQ_MEMORY,
    ALLOC_GRES,
    REQ_GRES,
    RESERVATION,
    CONSTRAINTS,
    PRIORITY,
    LICENSES,
    CLUSTER,
    JOB_COLUMNS
};

/* Matches no header: the name of a column that a table lacks. */
#define NO_COLUMN "-"

bool job_table_has_any(const struct table *table, int first, int last);

/* It has Elapsed, or Start with End. */
bool job_table_is_timed(const struct table *table);

/* Reads the rows of an open table. In one `from_sacct`, an id with a dot is a step's; in any other, a bare
 * number is seconds. The log's clock starts at the first submission, unless the times are not dates. `cure`
 * ends the message about a date that cannot be trusted. */
bool job_table_read(struct job_log *log, struct table *table, bool from_sacct, const char *cure,
                    GError **error);
