#include "shell/sar_text.h"

#include "pe/units.h"
#include "shell/output.h"
#include "shell/workload/time_of_day.h"

enum { MOST_LISTED = 20 };

static const char *const pool_titles[] = {"application", "command", "OS"};

static double busy_percent(const json_t *usage)
{
    return 100 * (get_number(usage, "user") + get_number(usage, "system"));
}

static const json_t *pool_of(const json_t *window, enum role role)
{
    return json_object_get(json_object_get(window, "pools"), role_names[role]);
}

/* As a clock shows it, where that is exact enough. */
static struct short_text moment(const json_t *result, time_ns time)
{
    time_ns until = get_integer(result, "until_ns");
    bool suits = get_integer(result, "interval_ns") % MINUTE == 0 && until >= HOUR && until < 4 * DAY;
    return suits ? time_of_day_text(time) : duration_text(time);
}

static void show_shares(const json_t *usage)
{
    printf("%6.1f%% %6.1f%% %6.1f%% %15s\n", 100 * get_number(usage, "user"),
           100 * get_number(usage, "system"), 100 * get_number(usage, "idle"),
           count_text(get_integer(usage, "messages")).text);
}

static void show_pools(const json_t *result)
{
    puts("\nPOOL                      PES    USER  SYSTEM    IDLE        MESSAGES");
    for (int role = ROLE_APP; role <= ROLE_OS; role++) {
        printf("%-20s %8lld ", pool_titles[role], get_integer(pool_of(result, role), "size"));
        show_shares(pool_of(result, role));
    }
}

static int busiest_first(const void *a, const void *b)
{
    double x = busy_percent(*(json_t *const *)a), y = busy_percent(*(json_t *const *)b);
    return (x < y) - (x > y);
}

static void show_os_pes(const json_t *result)
{
    g_autoptr(GPtrArray) pes = g_ptr_array_new();
    json_t *pe;
    size_t i;
    json_array_foreach (json_object_get(result, "pes"), i, pe) {
        if (g_str_equal(get_text(pe, "role"), "os") && get_integer(pe, "messages"))
            g_ptr_array_add(pes, pe);
    }
    g_ptr_array_sort(pes, busiest_first);
    if (pes->len)
        puts("\n OS PE     HEX  SERVER           USER  SYSTEM    IDLE        MESSAGES");
    for (i = 0; i < MIN(pes->len, MOST_LISTED); i++) {
        pe = pes->pdata[i];
        printf("%6lld %#7llx  %-13s ", get_integer(pe, "pe"), get_integer(pe, "pe"), get_text(pe, "server"));
        show_shares(pe);
    }
    if (pes->len > MOST_LISTED)
        printf("and %u more\n", pes->len - MOST_LISTED);
}

static void show_windows(const json_t *result, const json_t *windows)
{
    const json_t *window;
    size_t i;
    if (json_array_size(windows) > 1)
        puts("\n   FROM  APPLICATION  COMMAND      OS  BUSIEST OS PE");
    json_array_foreach (json_array_size(windows) > 1 ? windows : NULL, i, window) {
        const json_t *pe = json_object_get(window, "bottleneck");
        printf("%7s  %10.1f%%  %6.1f%%  %5.1f%%  %5.1f%%",
               moment(result, get_integer(window, "from_ns")).text, busy_percent(pool_of(window, ROLE_APP)),
               busy_percent(pool_of(window, ROLE_CMD)), busy_percent(pool_of(window, ROLE_OS)),
               busy_percent(pe));
        if (busy_percent(pe) > 0)
            printf(" %#llx %s", get_integer(pe, "pe"), get_text(pe, "server"));
        putchar('\n');
    }
}

static void show_verdict(const json_t *result)
{
    const json_t *busiest = json_object_get(result, "bottleneck");
    const json_t *talkative = json_object_get(result, "most_messages");
    if (!*get_text(busiest, "server")) {
        puts("\nNo server has had any work.");
        return;
    }
    bool is_gpm = g_str_equal(get_text(talkative, "server"), "gpm") && busy_percent(talkative) >= 10;
    g_autofree char *text = g_strdup_printf(
        "The bottleneck is the %s server on PE %lld (%#llx): %.1f%% busy, and %.1f%% at its peak. %s\n"
        "Most messages went to the %s server on PE %lld (%#llx).%s",
        get_text(busiest, "server"), get_integer(busiest, "pe"), get_integer(busiest, "pe"),
        busy_percent(busiest), 100 * get_number(busiest, "peak"), get_text(result, "advice"),
        get_text(talkative, "server"), get_integer(talkative, "pe"), get_integer(talkative, "pe"),
        is_gpm ? " Scripts that start fewer external commands would send fewer." : "");
    putchar('\n');
    output_wrapped(stdout, text, 0, 0);
}

void sar_show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *samples = json_object_get(result, "samples");
    printf("From %s to %s of virtual time, applications had %s CPU-seconds.\n",
           moment(result, get_integer(result, "from_ns")).text,
           moment(result, get_integer(result, "until_ns")).text,
           count_text(llround(get_number(result, "application_cpu_s"))).text);
    show_pools(result);
    show_os_pes(result);
    show_windows(result, samples ? samples : json_object_get(result, "periods"));
    show_verdict(result);
}
