/* A sweep's folder:
 *   runs/HASH/request.json   the arguments, the working folder, and a digest of each input file
 *   runs/HASH/stdout, stderr
 *   runs/HASH/done.json      the request again, with the exit status; written last
 *   results.csv, summary.csv, report.html
 * HASH is of the arguments. A run is reused when it succeeded and done.json holds the request as it is now,
 * and the files that it writes are there.
 */
#pragma once

#include "shell/session.h"

#include <jansson.h>

enum { MOST_RUNS = 100000 };

struct run {
    char **values; /* by variable */
    char *folder;
    json_t *request;
    bool lacks_output; /* a file that it writes is missing, so it is not reused */
};

struct sweep {
    char *folder;
    GPtrArray *names; /* of the variables */
    GArray *runs;
    char *arguments; /* as one line, with each {NAME} still in it */
};

/* The texts that "A,B,FIRST..LAST,..." stands for. A range stops once there are more than MOST_RUNS. */
GPtrArray *sweep_values(const char *list, GError **error);

/* Works out the runs of every combination of `varies`, each NAME=A,B,... Writes no file. */
bool sweep_plan(struct sweep *sweep, const char *folder, char **varies, char **arguments, GError **error);
void sweep_clear(struct sweep *sweep);

/* An object of the files that the arguments name, scripts' files too, with their digests. `known` keeps them.
 */
json_t *sweep_inputs(char **arguments, json_t *known, bool *lacks_output);

/* The exit status of a run that has finished as it is requested now, or -1. */
int run_status(const struct run *run);

/* Makes its folder ready for a new attempt. */
bool run_prepare(const struct run *run, GError **error);

/* Each runs what the prepared folders request, `jobs` at a time, until all are done or Ctrl-C is pressed. */
bool sweep_run_here(struct session *session, GPtrArray *folders, int jobs, GError **error);
bool sweep_run_on_slurm(struct session *session, const char *folder, GPtrArray *folders, int jobs,
                        GError **error);

/* On a Slurm node: does every `step`th run of the list, from `first`. */
bool sweep_run_share(struct session *session, const char *list, int64_t first, int64_t step, GError **error);

/* Its last line of output, or NULL. */
json_t *run_last_result(const struct run *run);

/* A row is an object: the variables' values as text, then the results. A result whose key is also a
 * variable's name has "result_" in front, which these two know. The second takes `value`. */
json_t *sweep_rows(const struct sweep *sweep);
json_t *row_result(const struct sweep *sweep, const json_t *row, const char *key);
void row_set_result(const struct sweep *sweep, json_t *row, const char *key, json_t *value);
bool row_succeeded(const struct sweep *sweep, const json_t *row);

/* A name that rows share if they differ only in that variable. */
char *row_group(const struct sweep *sweep, const json_t *row, const char *variable);

/* Adds "speedup" and "efficiency" if some variable changes the number of PEs, and returns its name or NULL.
 */
const char *sweep_add_speedup(const struct sweep *sweep, json_t *rows);

/* The rows of summary.csv. */
json_t *sweep_summarize(const struct sweep *sweep, json_t *rows, bool *seeds_change_nothing);

/* Writes the two tables and the page. `result` has "runs" and "failed", and gains "warnings". */
bool sweep_write_results(const struct sweep *sweep, json_t *result, GError **error);

/* NULL if there is no such file, or it is not whole. */
json_t *read_json(const char *folder, const char *name);
bool write_json(const char *folder, const char *name, const json_t *value, GError **error);
