#include "shell/profile.h"

#include "pe/units.h"
#include "shell/output.h"

#include <inttypes.h>

enum { ROWS_SHOWN = 5 };

static void add_to(json_t *object, const char *key, int64_t more)
{
    int64_t total = get_integer(object, key);
    set_integer(object, key, total + MIN(more, INT64_MAX - total));
}

static int longest_first(const void *left, const void *right)
{
    const json_t *a = *(json_t *const *)left, *b = *(json_t *const *)right;
    time_ns a_ns = get_integer(a, "time_ns"), b_ns = get_integer(b, "time_ns");
    return a_ns != b_ns ? (a_ns < b_ns ? 1 : -1) : strcmp(get_text(a, "name"), get_text(b, "name"));
}

/* Takes an object of rows, and returns them as a list, most time first. */
static json_t *by_time(json_t *rows)
{
    g_autoptr(GPtrArray) sorted = g_ptr_array_new();
    for (void *each = json_object_iter(rows); each; each = json_object_iter_next(rows, each))
        g_ptr_array_add(sorted, json_object_iter_value(each));
    g_ptr_array_sort(sorted, longest_first);
    json_t *list = json_array();
    for (unsigned i = 0; i < sorted->len; i++)
        json_array_append(list, sorted->pdata[i]);
    json_decref(rows);
    return list;
}

/* The row for that name and place, which may be NULL. It is made if need be. */
static json_t *row_for(json_t *rows, const char *name, const char *place)
{
    g_autofree char *joined = g_strconcat(name, "\n", place, NULL), *key = g_utf8_make_valid(joined, -1);
    if (!json_object_get(rows, key))
        json_object_set_new(
            rows, key,
            json_pack("{so so*}", "name", json_text(name), "place", place ? json_text(place) : NULL));
    return json_object_get(rows, key);
}

static void add_call(json_t *row, const struct site_account *site)
{
    json_object_set_new(row, "kind", json_string(site->system ? "system" : "communication"));
    add_to(row, "calls", site->calls);
    add_to(row, "time_ns", site->spent_ns);
    add_to(row, "wait_ns", site->wait_ns);
    add_to(row, "sent_bytes", site->sent_bytes);
}

static void add_sites(json_t *result, const struct profile *profile)
{
    json_t *calls = json_object(), *sites = json_object(), *functions = json_object();
    for (unsigned i = 0; i < profile->sites->len; i++) {
        const struct site_account *site = profile->sites->pdata[i];
        if (site->name) {
            add_call(row_for(calls, site->name, NULL), site);
            add_call(row_for(sites, site->name, site->place), site);
        } else {
            add_to(row_for(functions, site->place, NULL), "time_ns", site->spent_ns);
        }
    }
    json_object_set_new(result, "calls", by_time(calls));
    json_object_set_new(result, "sites", by_time(sites));
    json_object_set_new(result, "functions", by_time(functions));
}

static void add_ranks(json_t *result, const struct profile *profile)
{
    json_t *ranks = json_array();
    int32_t slowest = 0;
    time_ns most_busy_ns = 0;
    for (int32_t i = 0; i < profile->size; i++) {
        const struct rank_account *rank = &profile->ranks[i];
        const struct {
            const char *key;
            int64_t value;
        } figures[] = {{"compute_ns", rank->compute_ns},
                       {"communication_ns", rank->communication_ns},
                       {"system_ns", rank->system_ns},
                       {"wait_ns", rank->wait_ns},
                       {"transfer_ns", rank->communication_ns - rank->wait_ns},
                       {"sent_bytes", rank->sent_bytes}};
        json_t *row = json_pack("{si}", "rank", i);
        for (size_t f = 0; f < G_N_ELEMENTS(figures); f++) {
            set_integer(row, figures[f].key, figures[f].value);
            add_to(result, figures[f].key, figures[f].value);
        }
        json_array_append_new(ranks, row);
        if (rank->compute_ns > most_busy_ns) {
            most_busy_ns = rank->compute_ns;
            slowest = i;
        }
    }
    set_integer(result, "slowest_rank", slowest);
    json_object_set_new(result, "ranks", ranks);
}

static int by_ranks(const void *left, const void *right)
{
    const struct pair_account *a = *(void *const *)left, *b = *(void *const *)right;
    return a->from != b->from ? a->from - b->from : a->to - b->to;
}

static json_t *list_pairs(const struct profile *profile)
{
    json_t *pairs = json_array();
    g_ptr_array_sort(profile->pairs, by_ranks);
    for (unsigned i = 0; i < profile->pairs->len; i++) {
        const struct pair_account *pair = profile->pairs->pdata[i];
        json_array_append_new(pairs,
                              json_pack("{si si sI sI}", "from", pair->from, "to", pair->to, "messages",
                                        (json_int_t)pair->messages, "bytes", (json_int_t)pair->bytes));
    }
    return pairs;
}

static void add_part(json_t *parts, int32_t rank, const char *kind, const char *where, const char *place,
                     time_ns length_ns)
{
    if (length_ns > 0)
        json_array_append_new(parts,
                              json_pack("{si ss sI ss so}", "rank", rank, "where", where, "time_ns",
                                        (json_int_t)length_ns, "kind", kind, "place", json_text(place)));
}

/* The parts add up to the application's elapsed time. */
static void add_critical_path(json_t *result, const struct profile *profile, const struct app *app)
{
    int32_t last;
    const struct path *path = profile_critical_path(profile, &last);
    g_autoptr(GArray) parts = path_parts(path);
    json_t *list = json_array();
    add_part(list, parts->len ? g_array_index(parts, struct path, 0).rank : last, "launch", "launch", "",
             profile->start_ns - app->start_ns);
    /* A rank that was killed may have been ahead of the clock. */
    time_ns left_ns = app->end_ns - profile->start_ns;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct path *part = &g_array_index(parts, struct path, i);
        bool computes = part->computes || !part->site;
        const char *kind = computes ? "compute" : part->site->system ? "system" : "communication";
        time_ns length_ns = MIN(part->length_ns, left_ns);
        add_part(list, part->rank, kind, computes ? "compute" : part->site->name,
                 part->site ? part->site->place : "", length_ns);
        left_ns -= length_ns;
    }
    add_part(list, last, "launch", "exit", "", left_ns);
    json_object_set_new(result, "critical_path", list);
    json_object_set_new(result, "critical_path_in_order", json_boolean(!path->is_summed));
}

/* The critical path's parts of that kind, or of all for NULL, summed by call and place; most time first. */
static json_t *sum_path(const json_t *result, const char *kind, bool by_rank)
{
    json_t *rows = json_object(), *part;
    size_t i;
    json_array_foreach (json_object_get(result, "critical_path"), i, part) {
        if (kind && !g_str_equal(get_text(part, "kind"), kind))
            continue;
        g_autofree char *rank = g_strdup_printf("%lld", get_integer(part, "rank"));
        add_to(
            row_for(rows, by_rank ? rank : get_text(part, "where"), by_rank ? NULL : get_text(part, "place")),
            "time_ns", get_integer(part, "time_ns"));
    }
    return by_time(rows);
}

static double total_time(const json_t *rows)
{
    double total_ns = 0;
    for (size_t i = 0; i < json_array_size(rows); i++)
        total_ns += get_number(json_array_get(rows, i), "time_ns");
    return total_ns;
}

static void explain_computing(GString *text, const json_t *result, double path_ns, double percent_a_ns)
{
    json_auto_t *by_rank = sum_path(result, "compute", true);
    const json_t *ranks = json_object_get(result, "ranks"), *first = json_array_get(by_rank, 0);
    int64_t rank = g_ascii_strtoll(get_text(first, "name"), NULL, 10);
    double mean_ns = MAX(1, get_number(result, "compute_ns") / (double)json_array_size(ranks));
    double own_ns = get_number(json_array_get(ranks, rank), "compute_ns");
    double most_ns = get_number(json_array_get(ranks, get_integer(result, "slowest_rank")), "compute_ns");
    if (get_number(first, "time_ns") > path_ns * 2 / 3 && own_ns > 1.1 * mean_ns)
        g_string_printf(text,
                        "Rank %" PRId64
                        " limits the run: it computes %.1f times as long as the mean, and its "
                        "computing is %.0f%% of the critical path.",
                        rank, own_ns / mean_ns, get_number(first, "time_ns") * percent_a_ns);
    else if (path_ns > 1.25 * most_ns)
        g_string_printf(
            text,
            "Ranks that compute in turn limit the run: computing is %.0f%% of the critical path, and "
            "%.1f times as long as that of any one rank.",
            path_ns * percent_a_ns, path_ns / MAX(most_ns, 1));
    else
        g_string_printf(
            text,
            "Computing limits the run: it is %.0f%% of the critical path, and the slowest rank computes "
            "%.2f times as long as the mean.",
            path_ns * percent_a_ns, most_ns / mean_ns);
}

/* One sentence, on the kind of work that is the largest part of the critical path. */
static json_t *name_limit(const json_t *result)
{
    static const char *const kinds[] = {"launch", "compute", "communication", "system"};
    const char *kind = NULL;
    double most_ns = -1;
    for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
        json_auto_t *rows = sum_path(result, kinds[i], false);
        if (total_time(rows) > most_ns) {
            most_ns = total_time(rows);
            kind = kinds[i];
        }
    }
    double percent_a_ns = 100 / MAX(1, total_time(json_object_get(result, "critical_path")));
    json_auto_t *rows = sum_path(result, kind, false);
    const json_t *first = json_array_get(rows, 0);
    g_autoptr(GString) text = g_string_new(NULL);
    if (g_str_equal(kind, "compute"))
        explain_computing(text, result, most_ns, percent_a_ns);
    else if (g_str_equal(kind, "launch"))
        g_string_printf(text,
                        "Starting and ending the ranks limits the run: it is %.0f%% of the critical path.",
                        most_ns * percent_a_ns);
    else
        g_string_printf(
            text, "%s the run, at %.0f%% of the critical path; the largest part, %.0f%%, is %s%s%s.",
            g_str_equal(kind, "system") ? "System calls limit" : "Communication limits",
            most_ns * percent_a_ns, get_number(first, "time_ns") * percent_a_ns, get_text(first, "name"),
            *get_text(first, "place") ? " in " : "", get_text(first, "place"));
    return json_text(text->str);
}

static json_t *algorithms_result(const struct profile *profile)
{
    json_t *uses = json_array();
    for (unsigned i = 0; profile->algorithms && i < profile->algorithms->len; i++) {
        const struct algorithm_use *use = &g_array_index(profile->algorithms, struct algorithm_use, i);
        json_array_append_new(uses, json_pack("{ss ss sI}", "collective", use->collective, "algorithm",
                                              use->algorithm, "count", (json_int_t)use->count));
    }
    return uses;
}

static void show_algorithms(const json_t *result)
{
    size_t i;
    json_t *use;
    json_array_foreach (json_object_get(result, "algorithms"), i, use)
        printf("%s%s by %s, %s time%s\n", i ? "            " : "algorithms: ", get_text(use, "collective"),
               get_text(use, "algorithm"), count_text(get_integer(use, "count")).text,
               get_integer(use, "count") == 1 ? "" : "s");
}

json_t *profile_result(const struct profile *profile, const struct app *app)
{
    json_t *result = json_object();
    add_ranks(result, profile);
    add_sites(result, profile);
    json_object_set_new(result, "pairs", list_pairs(profile));
    json_object_set_new(result, "algorithms", algorithms_result(profile));
    add_critical_path(result, profile, app);
    json_object_set_new(result, "limit", name_limit(result));
    return result;
}

static void show_calls(const json_t *result, const char *kind, int64_t ranks, double percent_a_ns)
{
    size_t i;
    json_t *call;
    json_array_foreach (json_object_get(result, "calls"), i, call) {
        time_ns spent_ns = get_integer(call, "time_ns");
        if (spent_ns && g_str_equal(get_text(call, "kind"), kind))
            printf("  %-28s %11s %6.1f%% %14s %10s\n", get_text(call, "name"),
                   duration_text(spent_ns / ranks).text, (double)spent_ns * percent_a_ns,
                   count_text(get_integer(call, "calls")).text,
                   duration_text(spent_ns / get_integer(call, "calls")).text);
    }
}

static void show_totals(const json_t *result, int64_t ranks)
{
    static const struct {
        const char *kind, *key, *title;
    } parts[] = {{"compute", "compute_ns", "compute"},
                 {"communication", "communication_ns", "communication"},
                 {"system", "system_ns", "system calls"}};
    double total_ns = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++)
        total_ns += get_number(result, parts[i].key);
    double percent_a_ns = 100 / MAX(total_ns, 1);
    printf("%s%-30s %11s %7s %14s %10s%s\n", STYLE("1"), "PROFILE", "A RANK", "SHARE", "CALLS", "A CALL",
           STYLE("0"));
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        time_ns spent_ns = get_integer(result, parts[i].key);
        printf("%-30s %11s %6.1f%%\n", parts[i].title, duration_text(spent_ns / ranks).text,
               (double)spent_ns * percent_a_ns);
        const json_t *functions = i ? NULL : json_object_get(result, "functions");
        for (size_t f = 0; f < MIN(ROWS_SHOWN, json_array_size(functions)); f++) {
            const json_t *function = json_array_get(functions, f);
            g_autofree char *title = g_strconcat("sampled in ", get_text(function, "name"), NULL);
            printf("  ");
            output_column(title, 28);
            printf(" %11s %6.1f%%\n", duration_text(get_integer(function, "time_ns") / ranks).text,
                   get_number(function, "time_ns") * percent_a_ns);
        }
        show_calls(result, parts[i].kind, ranks, percent_a_ns);
    }
}

static void show_spread(const json_t *result, const char *title, const char *key)
{
    const json_t *ranks = json_object_get(result, "ranks");
    int64_t least = INT64_MAX, most = -1, highest = 0;
    for (size_t i = 0; i < json_array_size(ranks); i++) {
        int64_t value = get_integer(json_array_get(ranks, i), key);
        least = MIN(least, value);
        highest = value > most ? (int64_t)i : highest;
        most = MAX(most, value);
    }
    const int64_t figures[] = {least, get_integer(result, key) / (int64_t)json_array_size(ranks), most};
    printf("%-30s", title);
    for (size_t i = 0; i < G_N_ELEMENTS(figures); i++)
        printf(" %11s",
               g_str_has_suffix(key, "_ns") ? duration_text(figures[i]).text : count_text(figures[i]).text);
    printf(" %9" PRId64 "\n", highest);
}

static void show_busiest_pair(const json_t *pairs)
{
    const json_t *busiest = json_array_get(pairs, 0);
    for (size_t i = 1; i < json_array_size(pairs); i++) {
        if (get_integer(json_array_get(pairs, i), "bytes") > get_integer(busiest, "bytes"))
            busiest = json_array_get(pairs, i);
    }
    if (busiest)
        printf("busiest of %s pairs: rank %lld to %lld, %s bytes\n",
               count_text((int64_t)json_array_size(pairs)).text, get_integer(busiest, "from"),
               get_integer(busiest, "to"), count_text(get_integer(busiest, "bytes")).text);
}

static void show_path(const json_t *result)
{
    json_auto_t *rows = sum_path(result, NULL, false);
    double percent_a_ns = 100 / MAX(1, total_time(rows));
    printf("\n%s%-30s %11s %7s  %s%s\n", STYLE("1"), "CRITICAL PATH", "TIME", "SHARE", "PLACE", STYLE("0"));
    for (size_t i = 0; i < MIN(ROWS_SHOWN, json_array_size(rows)); i++) {
        const json_t *row = json_array_get(rows, i);
        const char *name = get_text(row, "name"), *place = get_text(row, "place"),
                   *line = strstr(place, " at ");
        printf("%-30s %11s %6.1f%%%s%s\n", name, duration_text(get_integer(row, "time_ns")).text,
               get_number(row, "time_ns") * percent_a_ns,
               !*place                        ? ""
               : g_str_equal(name, "compute") ? "  before "
                                              : "  ",
               line ? line + strlen(" at ") : place);
    }
}

void profile_show(const json_t *result)
{
    show_totals(result, (int64_t)json_array_size(json_object_get(result, "ranks")));
    show_algorithms(result);
    printf("\n%s%-30s %11s %11s %11s %9s%s\n", STYLE("1"), "RANKS", "LEAST", "MEAN", "MOST", "ON RANK",
           STYLE("0"));
    show_spread(result, "compute", "compute_ns");
    show_spread(result, "waiting for another rank", "wait_ns");
    show_spread(result, "transfer", "transfer_ns");
    show_spread(result, "bytes sent", "sent_bytes");
    show_busiest_pair(json_object_get(result, "pairs"));
    show_path(result);
    putchar('\n');
    output_wrapped(stdout, get_text(result, "limit"), 0, 0);
}
