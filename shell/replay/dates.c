#include "shell/replay/dates.h"

#include <string.h>
#include <time.h>

/* -1 unless there are one to four digits. */
static int take_number(const char **text)
{
    int value = 0, digits = 0;
    for (; g_ascii_isdigit(**text) && digits <= 4; ++*text, digits++)
        value = 10 * value + **text - '0';
    return digits && digits <= 4 ? value : -1;
}

/* 0 if there is no month's name. */
static int take_month(const char **text)
{
    static const char names[] = "janfebmaraprmayjunjulaugsepoctnovdec";
    for (size_t month = 0; g_ascii_isalpha(**text) && month < 12; month++) {
        if (g_ascii_strncasecmp(*text, names + 3 * month, 3) != 0)
            continue;
        while (g_ascii_isalpha(**text))
            ++*text;
        return (int)month + 1;
    }
    return 0;
}

static bool take_zone(const char *text, int64_t *seconds)
{
    if (*text != '+' && *text != '-')
        return !*text || g_str_equal(text, "Z") || g_str_equal(text, "UTC");
    int sign = *text++ == '-' ? -1 : 1, offset = take_number(&text), minutes = offset > 24 ? offset % 100 : 0;
    if (*text == ':') {
        text++;
        minutes = take_number(&text);
    }
    *seconds -= (int64_t)sign * ((offset > 24 ? offset / 100 : offset) * 3600 + minutes * 60);
    return offset >= 0 && minutes >= 0 && !*text;
}

static bool take_time(const char *text, struct date *date)
{
    int part[3] = {0}, count = 0;
    text += strspn(text, "Tt ,");
    date->lacks_seconds = true;
    if (!*text)
        return true;
    do
        part[count++] = take_number(&text);
    while (count < 3 && *text == ':' && text++);
    date->lacks_seconds = count < 3;
    text += strspn(text, count == 3 && *text == '.' ? ".0123456789" : "");
    text += strspn(text, " ");
    bool morning = g_ascii_strcasecmp(text, "am") == 0, later = g_ascii_strcasecmp(text, "pm") == 0;
    date->seconds = (morning || later ? part[0] % 12 + 12 * later : part[0]) * 3600 + part[1] * 60 + part[2];
    return count >= 2 && part[0] >= 0 && part[0] <= 24 && part[1] >= 0 && part[1] < 60 && part[2] >= 0 &&
           part[2] <= 60 && (morning || later || take_zone(text, &date->seconds));
}

static bool add_day(struct date *date, int year, int month, int day)
{
    enum { JULIAN_1970 = 719163 };
    year += year >= 100 ? 0 : year < 69 ? 2000 : 1900;
    if (day < 1 || day > 31 || month < 1 || month > 12 || year < 1970 || !g_date_valid_dmy(day, month, year))
        return false;
    GDate calendar;
    g_date_clear(&calendar, 1);
    g_date_set_dmy(&calendar, day, month, year);
    date->seconds += ((int64_t)g_date_get_julian(&calendar) - JULIAN_1970) * (DAY / SECOND);
    return true;
}

bool date_parse(const char *text, enum date_order order, struct date *date)
{
    int part[3], named = -1;
    bool dotted = false;
    *date = (struct date){0};
    for (int i = 0; i < 3; i++) {
        dotted |= i == 1 && *text == '.';
        text += i ? strspn(text, "-/., ") : 0;
        part[i] = take_month(&text);
        named = part[i] ? i : named;
        part[i] = part[i] ? part[i] : take_number(&text);
        if (part[i] < 0)
            return false;
    }
    if (!take_time(text, date))
        return false;
    if (part[0] > 31)
        return add_day(date, part[0], part[1], part[2]);
    if (named >= 0 || dotted)
        order = named == 0 ? ORDER_MONTH_FIRST : ORDER_DAY_FIRST;
    else if (part[0] > 12 || part[1] > 12)
        order = date->shows = part[0] > 12 ? ORDER_DAY_FIRST : ORDER_MONTH_FIRST;
    date->ambiguous = order == ORDER_UNKNOWN && part[0] != part[1];
    return add_day(date, part[2], part[order == ORDER_DAY_FIRST], part[order != ORDER_DAY_FIRST]);
}

char *date_text(int64_t seconds)
{
    struct tm parts;
    char text[64];
    strftime(text, sizeof text, "%FT%T", gmtime_r(&(time_t){seconds}, &parts));
    return g_strdup(text);
}
