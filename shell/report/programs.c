/* Programs that were run with --profile or --check: each one's result, with a timeline of its ranks and the
 * matrix of who talks to whom. Times here are nanoseconds since the launch, like the result's own. */
#include "ipc/watch/profile.h"
#include "kernel/proc/program_app.h"
#include "kernel/sched/grm.h"
#include "shell/output.h"
#include "shell/report/sections.h"

enum { LONGEST_LIST = 20000, MATRIX_SIDE = 128 };

/* How many things each group needs for there to be at most that many groups. */
static int32_t group_size(int32_t things, int32_t most_groups)
{
    return (things + most_groups - 1) / most_groups;
}

/* Cells of [row, column, messages, bytes], each for a square of `each` senders and receivers. */
static json_t *matrix(const struct profile *profile)
{
    int32_t each = group_size(profile->size, MATRIX_SIDE);
    g_autofree struct pair_account *sums = g_new0(struct pair_account, MATRIX_SIDE * MATRIX_SIDE);
    for (unsigned i = 0; i < profile->pairs->len; i++) {
        const struct pair_account *pair = profile->pairs->pdata[i];
        struct pair_account *sum = &sums[pair->from / each * MATRIX_SIDE + pair->to / each];
        sum->messages += pair->messages;
        sum->bytes += pair->bytes;
    }
    json_t *cells = json_array();
    for (int i = 0; i < MATRIX_SIDE * MATRIX_SIDE; i++) {
        if (sums[i].messages)
            json_array_append_new(cells, json_pack("[i, i, I, I]", i / MATRIX_SIDE, i % MATRIX_SIDE,
                                                   (json_int_t)sums[i].messages, (json_int_t)sums[i].bytes));
    }
    return json_pack("{s:i, s:o}", "each", each, "cells", cells);
}

/* Each span is its time in each state, and then for one with calls their count; for just one call, its number
 * among `sites`, its peer and its tag follow. */
static json_t *pack_spans(const GArray *spans, GHashTable *site_numbers)
{
    json_t *list = json_array();
    for (unsigned i = 0; spans && i < spans->len; i++) {
        const struct span *span = &g_array_index(spans, struct span, i);
        json_t *packed = json_array();
        for (int state = 0; state < RANK_STATES; state++)
            json_array_append_new(packed, json_integer(span->spent_ns[state]));
        if (span->calls)
            json_array_append_new(packed, json_integer(span->calls));
        if (span->call) {
            int site = GPOINTER_TO_INT(g_hash_table_lookup(site_numbers, span->call));
            json_auto_t *call = json_pack("[i, i, i]", site, span->peer, span->tag);
            json_array_extend(packed, call);
        }
        json_array_append_new(list, packed);
    }
    return list;
}

/* Of the `each` ranks from `first` on, the one that computes longest. */
static int32_t slowest_among(const struct profile *profile, int32_t first, int32_t each)
{
    int32_t slowest = first;
    for (int32_t i = first; i < MIN(first + each, profile->size); i++)
        slowest = profile->ranks[i].compute_ns > profile->ranks[slowest].compute_ns ? i : slowest;
    return slowest;
}

/* NULL if the result has the whole path in its order. */
static json_t *sampled_path(const struct profile *profile)
{
    int32_t last;
    const struct path *path = profile_critical_path(profile, &last);
    if (!path->is_summed)
        return NULL;
    g_autofree struct path_samples *samples = path_sample(path);
    json_t *ranks = json_array();
    for (int32_t i = 0; i < samples->count; i++)
        json_array_append_new(ranks, json_integer(samples->ranks[i]));
    return json_pack("{s:I, s:o}", "gap_ns", (json_int_t)samples->gap_ns, "ranks", ranks);
}

static json_t *timeline(const struct profile *profile, const struct app *app)
{
    json_t *sites = json_array(), *rows = json_array();
    g_autoptr(GHashTable) site_numbers = g_hash_table_new(NULL, NULL);
    for (unsigned i = 0; i < profile->sites->len; i++) {
        const struct site_account *site = profile->sites->pdata[i];
        if (site->name) {
            g_hash_table_insert(site_numbers, (void *)site, GSIZE_TO_POINTER(json_array_size(sites)));
            json_array_append_new(sites, json_pack("[s, o]", site->name, json_text(site->place)));
        }
    }
    int32_t each = group_size(profile->size, TIMELINES_SHOWN);
    for (int32_t first = 0; first < profile->size; first += each) {
        int32_t rank = slowest_among(profile, first, each);
        json_array_append_new(rows, json_pack("{s:i, s:o}", "rank", rank, "spans",
                                              pack_spans(profile->ranks[rank].timeline.spans, site_numbers)));
    }
    return json_pack("{s:I, s:i, s:o, s:o, s:o*}", "start_ns",
                     (json_int_t)(profile->start_ns - app->start_ns), "each", each, "sites", sites, "rows",
                     rows, "samples", sampled_path(profile));
}

/* The profile without its pairs, and without any list that would swamp the page. */
static json_t *shortened(json_t *profile, json_t *left_out)
{
    json_t *kept = json_object(), *value;
    const char *key;
    json_object_foreach (profile, key, value) {
        if (g_str_equal(key, "pairs"))
            continue;
        if (json_array_size(value) > LONGEST_LIST)
            json_array_append_new(left_out, json_string(key));
        else
            json_object_set(kept, key, value);
    }
    return kept;
}

static json_t *describe_program(const struct machine *machine, json_t *result)
{
    json_t *program = json_copy(result), *left_out = json_array();
    json_object_set_new(program, "left_out", left_out);
    if (!json_object_get(result, "profile"))
        return program;
    const struct app *app = grm_find(machine->grm, get_integer(result, "apid"));
    const struct profile *profile = OWNER(app, const struct program_app, app)->profile;
    json_object_set_new(program, "profile", shortened(json_object_get(result, "profile"), left_out));
    json_object_set_new(program, "matrix", matrix(profile));
    json_object_set_new(program, "timeline", timeline(profile, app));
    return program;
}

json_t *report_programs(const struct history *history)
{
    if (!json_array_size(history->programs))
        return NULL;
    json_t *programs = json_array();
    for (size_t i = 0; i < json_array_size(history->programs); i++)
        json_array_append_new(programs,
                              describe_program(history->machine, json_array_get(history->programs, i)));
    return programs;
}
