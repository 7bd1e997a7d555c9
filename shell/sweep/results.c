/* What a sweep leaves in its folder: results.csv, summary.csv and report.html. */
#include "shell/csv.h"
#include "shell/outfile.h"
#include "shell/output.h"
#include "shell/report/page.h"
#include "shell/sweep/sweep.h"

enum { MOST_ROWS_DRAWN = 5000 };

/* With no row, the header. */
static void write_row(FILE *stream, json_t *columns, const json_t *row)
{
    const char *key, *separator = "";
    json_t *value;
    json_object_foreach (columns, key, value) {
        fputs(separator, stream);
        separator = ",";
        value = json_object_get(row, key);
        if (!row || json_is_string(value))
            csv_write_text(stream, row ? json_string_value(value) : key);
        else if (value && !json_is_null(value))
            json_dumpf(value, stream, JSON_ENCODE_ANY | JSON_REAL_PRECISION(15));
    }
    fputc('\n', stream);
}

static bool write_table(const struct sweep *sweep, const char *name, json_t *rows, GError **error)
{
    g_autofree char *path = g_build_filename(sweep->folder, name, NULL);
    struct outfile file;
    if (!outfile_open(&file, path, NULL, error))
        return false;
    json_auto_t *columns = json_object();
    json_t *row;
    size_t i;
    json_array_foreach (rows, i, row)
        json_object_update_missing(columns, row);
    write_row(file.stream, columns, NULL);
    json_array_foreach (rows, i, row)
        write_row(file.stream, columns, row);
    return outfile_commit(&file, error);
}

static bool write_page(const struct sweep *sweep, json_t *summary, const char *sized_by, json_t *result,
                       GError **error)
{
    g_autofree char *path = g_build_filename(sweep->folder, "report.html", NULL);
    json_t *variables = json_array(), *rows = json_array(),
           *warnings = json_copy(json_object_get(result, "warnings"));
    for (unsigned k = 0; k < sweep->names->len; k++) {
        if (!g_str_equal(sweep->names->pdata[k], "seed"))
            json_array_append_new(variables, json_text(sweep->names->pdata[k]));
    }
    for (size_t i = 0; i < MIN(json_array_size(summary), MOST_ROWS_DRAWN); i++)
        json_array_append(rows, json_array_get(summary, i));
    if (json_array_size(summary) > MOST_ROWS_DRAWN)
        json_array_append_new(
            warnings, json_sprintf("This page has only the first %d rows of summary.csv.", MOST_ROWS_DRAWN));
    if (get_integer(result, "failed"))
        json_array_append_new(warnings, json_string("Runs that failed are left out of every figure."));
    json_t *drawn =
        json_pack("{s:o, s:I, s:I, s:b, s:o, s:o, s:o, s:o}", "arguments", json_text(sweep->arguments),
                  "runs", get_integer(result, "runs"), "failed", get_integer(result, "failed"), "seeded",
                  json_array_size(variables) < sweep->names->len, "variables", variables, "sized_by",
                  json_text(sized_by), "rows", rows, "warnings", warnings);
    return page_write(path, json_pack("{s:s, s:o}", "version", T3E_VERSION, "sweep", drawn), error);
}

bool sweep_write_results(const struct sweep *sweep, json_t *result, GError **error)
{
    static const char same[] =
        "every seed gave the same figures, so the intervals are 0 and say nothing; a seed matters only where "
        "something is drawn at random, as with replay --resample or --mtbf, mpprun --shuffle and netsim";
    json_auto_t *rows = sweep_rows(sweep);
    const char *sized_by = sweep_add_speedup(sweep, rows);
    bool seeds_change_nothing;
    json_auto_t *summary = sweep_summarize(sweep, rows, &seeds_change_nothing);
    json_object_set_new(result, "warnings", seeds_change_nothing ? json_pack("[s]", same) : json_array());
    if (seeds_change_nothing)
        output_note("warning: %s", same);
    return write_table(sweep, "results.csv", rows, error) &&
           write_table(sweep, "summary.csv", summary, error) &&
           write_page(sweep, summary, sized_by, result, error);
}
