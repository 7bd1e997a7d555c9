#include "shell/workload/time_of_day.h"

static int64_t part(const GMatchInfo *match, int number)
{
    g_autofree char *digits = g_match_info_fetch(match, number);
    return digits ? g_ascii_strtoll(digits, NULL, 10) : 0;
}

bool parse_time_of_day(const char *text, time_ns *time, GError **error)
{
    g_autoptr(GRegex) form = g_regex_new("^([0-9]{1,4}):([0-5][0-9])(?::([0-5][0-9]))? ?([ap]m)?$",
                                         G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(form, text, 0, &match))
        return parse_duration(text, time, NULL) ||
               fail(error, "'%.40s' is not a time such as 09:00 or 9h", text);
    int64_t hours = part(match, 1);
    g_autofree char *half = g_match_info_fetch(match, 4);
    if (half && *half && (hours < 1 || hours > 12))
        return fail(error, "'%.40s' is not on a 12-hour clock", text);
    if (half && *half)
        hours = hours % 12 + (g_ascii_tolower(*half) == 'p' ? 12 : 0);
    *time = hours * HOUR + part(match, 2) * MINUTE + part(match, 3) * SECOND;
    return true;
}

struct short_text time_of_day_text(time_ns time)
{
    struct short_text text;
    g_snprintf(text.text, sizeof text.text, "%02d:%02d", (int)(time / HOUR), (int)(time % HOUR / MINUTE));
    return text;
}

static bool option_time(const struct call *call, const char *name, time_ns *time, GError **error)
{
    const char *text = option_text(call, name);
    g_autoptr(GError) cause = NULL;
    return !text || parse_time_of_day(text, time, &cause) ||
           fail_usage(error, "--%s: %s", name, cause->message);
}

bool option_window(const struct call *call, time_ns *from, time_ns *until, GError **error)
{
    return option_time(call, "from", from, error) && option_time(call, "until", until, error) &&
           (*from < *until || fail_usage(error, "--until must be later than --from"));
}
