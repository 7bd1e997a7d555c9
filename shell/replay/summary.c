/* A replay's result as text. */
#include "pe/units.h"
#include "shell/output.h"
#include "shell/replay/replay.h"

#include <math.h>
#include <string.h>

enum { PLOT_ROWS = 4 };

static struct short_text span_text(const json_t *result, const char *key)
{
    if (!json_is_number(json_object_get(result, key)))
        return (struct short_text){"-"};
    return duration_text(llround(get_number(result, key) * 1e3) * MILLISECOND);
}

static struct short_text count_at(const json_t *result, const char *key)
{
    return count_text(get_integer(result, key));
}

static void show_title(const json_t *result)
{
    g_autofree char *name = g_path_get_basename(get_text(result, "log"));
    g_autofree char *title =
        g_strdup_printf("%s on %s under %s: %s of %s jobs completed in %s", name, get_text(result, "machine"),
                        get_text(result, "policy"), count_at(result, "completed").text,
                        count_at(result, "jobs").text, span_text(result, "makespan_s").text);
    output_wrapped(stdout, title, 0, 2);
    if (*get_text(result, "provider"))
        output_wrapped(stdout, get_text(result, "provider"), printf("Log provided by "), 2);
}

static void show_waits(const json_t *result, const char *label, const char *prefix)
{
    static const char *const ranks[] = {"mean", "median", "p95", "p99", "max"};
    printf("%-12s", label);
    for (size_t i = 0; i < G_N_ELEMENTS(ranks); i++) {
        g_autofree char *key = g_strdup_printf("%s%s_wait_s", prefix, ranks[i]);
        printf("%9s", span_text(result, key).text);
    }
    putchar('\n');
}

static void show_figures(const json_t *result)
{
    static const char *const uses[] = {"useful", "lost", "checkpointing", "migrating", "down", "idle"};
    printf("\n%-12s%9s%9s%9s%9s%9s\n", "WAIT", "MEAN", "MEDIAN", "95%", "99%", "LONGEST");
    show_waits(result, "replayed", "");
    if (json_is_number(json_object_get(result, "recorded_mean_wait_s")))
        show_waits(result, "in the log", "recorded_");
    printf("\nutilization %s%.1f%%%s, fragmentation %.1f%%, mean bounded slowdown %.2f\n", STYLE("1"),
           100 * get_number(result, "utilization"), STYLE("0"), 100 * get_number(result, "fragmentation"),
           get_number(result, "mean_bounded_slowdown"));
    g_autoptr(GString) shares = g_string_new(NULL);
    for (size_t i = 0; i < G_N_ELEMENTS(uses); i++) {
        g_autofree char *key = g_strconcat(uses[i], "_pe_s", NULL);
        if (get_number(result, key) > 0)
            g_string_append_printf(shares, "%s%s %.1f%%", shares->len ? ", " : "", uses[i],
                                   100 * get_number(result, key) / get_number(result, "total_pe_s"));
    }
    output_wrapped(stdout, shares->str, printf("PE time: "), 2);
    if (json_is_number(json_object_get(result, "energy_j")))
        printf("energy %.6g kWh, a mean of %.4g kW\n", get_number(result, "energy_j") / 3.6e6,
               get_number(result, "energy_j") / 1e3 / get_number(result, "makespan_s"));
    if (get_integer(result, "faults") || get_integer(result, "reboots") || get_integer(result, "migrations"))
        printf("faults %s, requeued %s, reboots %s, migrations %s\n", count_at(result, "faults").text,
               count_at(result, "requeued").text, count_at(result, "reboots").text,
               count_at(result, "migrations").text);
}

/* Each row shows thirds of itself. */
static void plot(const json_t *values, double top, const char *name, const char *top_label)
{
    for (int row = PLOT_ROWS; row--;) {
        char marks[TIMELINE_STEPS + 1] = "";
        for (size_t i = 0; i < TIMELINE_STEPS; i++) {
            long thirds = lround(3 * (json_number_value(json_array_get(values, i)) / top * PLOT_ROWS - row));
            marks[i] = " .:#"[CLAMP(thirds, 0, 3)];
        }
        bool highest = row == PLOT_ROWS - 1;
        printf("%-5s %8s |%s\n", highest ? name : "",
               highest ? top_label
               : row   ? ""
                       : "0",
               g_strchomp(marks));
    }
}

static void show_timeline(const json_t *result)
{
    const json_t *timeline = json_object_get(result, "timeline"), *queue = json_object_get(timeline, "queue");
    double longest = 1;
    for (size_t i = 0; i < json_array_size(queue); i++)
        longest = MAX(longest, ceil(json_number_value(json_array_get(queue, i))));
    putchar('\n');
    plot(json_object_get(timeline, "utilization"), 1, "busy", "100%");
    plot(queue, longest, "queue", count_text((int64_t)longest).text);
    printf("%16s0s%*s\n", "", TIMELINE_STEPS - 2, span_text(result, "makespan_s").text);
}

static void show_sentences(const json_t *list, size_t first, const char *heading)
{
    if (json_array_size(list) > first)
        printf("%s\n", heading);
    for (size_t i = first; i < json_array_size(list); i++)
        output_wrapped(stdout, json_string_value(json_array_get(list, i)), printf("  "), 4);
}

static void show_skips(const json_t *result)
{
    const json_t *skip;
    size_t i;
    if (get_integer(result, "skipped"))
        printf("Skipped: %s\n", count_at(result, "skipped").text);
    json_array_foreach (json_object_get(result, "skips"), i, skip)
        printf("  %s, first at %s %lld: %s\n", count_at(skip, "count").text, get_text(skip, "unit"),
               get_integer(skip, "first_line"), get_text(skip, "reason"));
}

void replay_show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *warnings = json_object_get(result, "warnings");
    bool doubtful = json_is_true(json_object_get(result, "waits_disagree"));
    if (doubtful) {
        output_wrapped(stdout, json_string_value(json_array_get(warnings, 0)), printf("Warning: "), 2);
        putchar('\n');
    }
    show_title(result);
    show_figures(result);
    show_timeline(result);
    show_skips(result);
    show_sentences(json_object_get(result, "assumptions"), 0, "Assumed");
    show_sentences(warnings, doubtful, "Warning");
    show_sentences(json_object_get(result, "advice"), 0, "Options to consider");
}
