#include "shell/profile.h"

#include "pe/units.h"
#include "shell/output.h"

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

json_t *profile_result(const struct profile *profile)
{
    g_autoptr(GPtrArray) accounts = profile_accounts(profile);
    json_t *calls = json_array();
    time_ns totals[2] = {0};
    for (unsigned i = 0; i < accounts->len; i++) {
        const struct call_account *account = accounts->pdata[i];
        totals[account->system] += MIN(account->spent_ns, TIME_NEVER - totals[account->system]);
        json_array_append_new(calls, json_pack("{ss ss sI sI}", "name", account->name, "kind",
                                               account->system ? "system" : "communication", "calls",
                                               (json_int_t)account->calls, "time_ns",
                                               (json_int_t)account->spent_ns));
    }
    return json_pack("{sI sI sI so so}", "compute_ns", (json_int_t)profile->compute_ns, "communication_ns",
                     (json_int_t)totals[false], "system_ns", (json_int_t)totals[true], "calls", calls,
                     "algorithms", algorithms_result(profile));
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

void profile_show(const json_t *result, int64_t ranks)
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
        show_calls(result, parts[i].kind, ranks, percent_a_ns);
    }
    show_algorithms(result);
}
