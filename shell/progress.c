#include "shell/progress.h"

#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { FIRST_US = 100000, NEXT_US = 100000, BAR_COLUMNS = 40 };

static const volatile sig_atomic_t *control_c;
static int64_t due_us;
static bool shown;
static int lines_shown;

void progress_reset(const volatile sig_atomic_t *interrupted)
{
    control_c = interrupted;
    due_us = isatty(STDERR_FILENO) ? g_get_monotonic_time() + FIRST_US : 0;
}

bool progress_is_due(void)
{
    return due_us && g_get_monotonic_time() >= due_us;
}

void progress_show(const char *text, double fraction)
{
    char bar[BAR_COLUMNS + 1] = {0};
    for (int i = 0; i < BAR_COLUMNS; i++) {
        bool filled = fraction < 0 ? (due_us / NEXT_US + BAR_COLUMNS - i) % BAR_COLUMNS < 4
                                   : i < fraction * BAR_COLUMNS;
        bar[i] = filled ? '#' : '.';
    }
    fflush(stdout);
    if (fraction < 0)
        fprintf(stderr, "\r[%s] %.34s\033[K", bar, text);
    else
        fprintf(stderr, "\r[%s] %3.0f%%  %.28s\033[K", bar, 100 * fraction, text);
    shown = true;
    due_us = g_get_monotonic_time() + NEXT_US;
}

bool progress_goes_on(const char *activity, double fraction, GError **error)
{
    if (control_c && *control_c) {
        g_set_error(error, T3E_ERROR, STATUS_INTERRUPTED, "interrupted while %s", activity);
        return false;
    }
    if (progress_is_due())
        progress_show(activity, fraction);
    return true;
}

void progress_show_picture(const char *lines)
{
    struct winsize window = {0};
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    /* Written over the last picture in one piece, so that it does not flicker, and with wrapping off. */
    g_autoptr(GString) text = g_string_new("\033[?7l\r");
    if (lines_shown)
        g_string_append_printf(text, "\033[%dA", lines_shown);
    for (lines_shown = 0; *lines && lines_shown + 1 != window.ws_row; lines_shown++) {
        int length = (int)strcspn(lines, "\n");
        g_string_append_printf(text, "\033[2K%.*s\n", length, lines);
        lines += length + (lines[length] != '\0');
    }
    fflush(stdout);
    fprintf(stderr, "%s\033[J\033[?7h", text->str);
}

void progress_clear(void)
{
    if (lines_shown)
        fprintf(stderr, "\r\033[%dA\033[J", lines_shown);
    if (shown)
        fputs("\r\033[K", stderr);
    shown = false;
    lines_shown = 0;
}
