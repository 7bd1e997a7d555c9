/* mppview, and watch, which redraws it while time runs. */
#include "pe/params.h"
#include "pe/units.h"
#include "shell/operands.h"
#include "shell/output.h"
#include "shell/pe_map.h"
#include "shell/planes.h"
#include "shell/progress.h"
#include "shell/queue_view.h"

#include <poll.h>
#include <termios.h>
#include <unistd.h>

enum { FRAME_US = 100000, MOST_CHANGES_A_FRAME = 4, MOST_MESSAGES = 12 };

#define BY_OPTION                                                                                            \
    {                                                                                                        \
        "by", 0, PLANE_VIEWS, "what the letters and colours show; default app"                               \
    }

static bool choose_view(struct call *call, GError **error)
{
    int view = 0;
    if (!option_choice(call, "by", PLANE_VIEWS, &view, error))
        return false;
    g_autofree char *by = choice_name(PLANE_VIEWS, view);
    json_object_set_new(call->result, "by", json_string(by));
    return true;
}

static bool run_view(struct call *call, GError **error)
{
    struct load_mark mark = {0};
    if (!choose_view(call, error))
        return false;
    add_picture(call->result, call->session->machine, &mark);
    g_free(mark.busy_ns);
    return true;
}

static GString *draw(const struct call *call, const json_t *picture, const char *hint)
{
    GString *text = g_string_new(NULL);
    g_autofree char *name = g_path_get_basename(call->session->machine->name);
    g_string_printf(text, "%s%s at %s:%s %zu running, %lld queued, %lld down%s\n", STYLE("1"), name,
                    duration_text(call->session->clock.now).text, STYLE("0"),
                    json_array_size(json_object_get(picture, "apps")), get_integer(picture, "queued"),
                    get_integer(json_object_get(picture, "counts"), "down"), hint);
    if (json_object_get(picture, "queues"))
        queues_draw(text, picture, MOST_MESSAGES);
    else
        planes_draw(text, picture, output_has_colour());
    return text;
}

static void show(const struct call *call, const json_t *result)
{
    g_autoptr(GString) text = draw(call, result, "");
    fputs(text->str, stdout);
}

COMMAND(mppview, "mppview", NULL, "Machine", "A picture of the torus, plane by plane",
        "Load is the share of time that each CPU has been busy since the first boot.", OPTIONS(BY_OPTION),
        .run = run_view, .show = show);

struct watcher {
    struct listener listener;
    int changes; /* in this frame */
    time_ns step_ns, end_ns;
    bool on_screen, ends_when_idle;
    const struct node *queues_of; /* or NULL, to draw the torus */
};

static void take_picture(struct call *call, const struct watcher *watcher, struct load_mark *mark)
{
    add_picture(call->result, call->session->machine, mark);
    if (watcher->queues_of)
        add_queues(call->result, call->session->machine, watcher->queues_of, true);
}

static void count_change(struct listener *listener, G_GNUC_UNUSED const struct notice *notice)
{
    OWNER(listener, struct watcher, listener)->changes++;
}

/* Runs for one step, or on the screen for one frame's host time. Returns whether there is more to come. */
static bool advance(struct call *call, struct watcher *watcher, int64_t until_us)
{
    struct session *session = call->session;
    struct clock *clock = &session->clock;
    call->timer.background = watcher->ends_when_idle;
    session_wake_at(call, MIN(clock->now + watcher->step_ns, watcher->end_ns));
    watcher->changes = 0;
    while (event_scheduled(&call->timer) && !clock_idle(clock) && session_may_go_on(session) &&
           (!watcher->on_screen || g_get_monotonic_time() < until_us)) {
        session_step(session);
        if (!watcher->on_screen && progress_is_due())
            progress_show(duration_text(clock->now).text, -1);
    }
    /* Messages come and go with no notice, so time stays slow while a queue is in use. */
    const struct port *port = watcher->queues_of ? &watcher->queues_of->port : NULL;
    watcher->changes += port && (port->serving || port->threads);
    bool sets_pace = watcher->on_screen && !option_given(call, "step");
    if (sets_pace && (event_scheduled(&call->timer) || watcher->changes > MOST_CHANGES_A_FRAME))
        watcher->step_ns = MAX(MICROSECOND, watcher->step_ns * 2 / 3);
    else if (sets_pace && !watcher->changes)
        watcher->step_ns = MIN(DAY, watcher->step_ns * 3 / 2);
    clock_cancel(clock, &call->timer);
    return clock->now < watcher->end_ns && !(watcher->ends_when_idle && clock_idle(clock)) &&
           session_may_go_on(session);
}

static void watch_on_screen(struct call *call, struct watcher *watcher, struct load_mark *mark)
{
    struct termios cooked, raw;
    tcgetattr(STDIN_FILENO, &cooked);
    raw = cooked;
    raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
    tcsetattr(STDIN_FILENO, TCSANOW, &raw);
    for (bool more = true; more;) {
        int64_t until_us = g_get_monotonic_time() + FRAME_US;
        more = advance(call, watcher, until_us);
        take_picture(call, watcher, mark);
        g_autoptr(GString) text = draw(call, call->result, "  (any key stops)");
        progress_show_picture(text->str);
        int rest_ms = (int)(MAX(0, until_us - g_get_monotonic_time()) / 1000);
        if (more && poll(&(struct pollfd){STDIN_FILENO, POLLIN}, 1, rest_ms) != 0) {
            tcflush(STDIN_FILENO, TCIFLUSH);
            more = false;
        }
    }
    tcsetattr(STDIN_FILENO, TCSANOW, &cooked);
}

static bool run_watch(struct call *call, GError **error)
{
    struct machine *machine = call->session->machine;
    time_ns duration = TIME_LIMIT;
    if (!choose_view(call, error) ||
        (call->operand_count && !parse_duration(call->operands[0], &duration, error)))
        return false;
    struct watcher watcher = {{count_change},
                              0,
                              call->operand_count ? duration / 100 + 1 : MILLISECOND,
                              MIN(machine->clock->now + duration, TIME_LIMIT),
                              isatty(STDIN_FILENO) && isatty(STDERR_FILENO),
                              !call->operand_count};
    if (!option_duration(call, "step", &watcher.step_ns, error))
        return false;
    if (!watcher.step_ns)
        return fail_usage(error, "--step must be above 0");
    if (option_given(call, "queues") &&
        !(watcher.queues_of = parse_pe(machine, option_text(call, "queues"), error)))
        return false;
    struct load_mark mark = {0};
    take_picture(call, &watcher, &mark);
    machine_listen(machine, &watcher.listener);
    if (watcher.on_screen) {
        watch_on_screen(call, &watcher, &mark);
    } else {
        watcher.step_ns = TIME_LIMIT;
        advance(call, &watcher, 0);
        take_picture(call, &watcher, &mark);
    }
    machine_unlisten(machine, &watcher.listener);
    g_free(mark.busy_ns);
    return true;
}

COMMAND(watch, "watch", "[DURATION]", "Machine", "Redraw mppview while time runs, until a key is pressed",
        "It also stops after DURATION or, without one, when no work is left. Time speeds up while nothing "
        "changes, "
        "unless --step is given. Without a terminal it shows only the last picture.",
        OPTIONS(BY_OPTION, {"step", 0, "DURATION", "the virtual time between two pictures"},
                {"queues", 0, "PE", "draw that PE's queues, and who waits in them"}),
        .run = run_watch, .show = show);
