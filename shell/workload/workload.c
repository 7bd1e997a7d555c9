#include "shell/workload/workload.h"

#include "kernel/boot.h"
#include "kernel/sched/placement.h"
#include "kernel/servers/pressure.h"
#include "pe/inputs.h"
#include "shell/output.h"
#include "shell/paths.h"
#include "shell/report/history.h"
#include "shell/workload/summary.h"
#include "shell/workload/time_of_day.h"

#include <errno.h>
#include <string.h>

enum { SNIFFED_BYTES = 1 << 16 };

struct state {
    struct plan *plan;
    struct player player;
};

static char *find_file(const char *operand)
{
    char *bundled = installed_file("share/t3e/workloads", operand, ".workload");
    return bundled ? bundled : g_strdup(operand);
}

/* At most that many bytes. NULL on failure. */
static char *read_start(const char *path, size_t most, size_t *bytes, GError **error)
{
    input_note(path);
    FILE *file = fopen(path, "rb");
    char *text = g_malloc(most);
    *bytes = file ? fread(text, 1, most, file) : 0;
    if (!file || ferror(file)) {
        (void)fail(error, "cannot read %s: %s", path, g_strerror(errno));
        g_clear_pointer(&text, g_free);
    }
    if (file)
        fclose(file);
    return text;
}

/* Only a regular file is looked into, since a pipe can be read only once. */
bool workload_recognize(const char *operand)
{
    g_autofree char *path = find_file(operand);
    if (g_str_has_suffix(path, ".workload"))
        return true;
    size_t bytes;
    g_autofree char *text =
        g_file_test(path, G_FILE_TEST_IS_REGULAR) ? read_start(path, SNIFFED_BYTES, &bytes, NULL) : NULL;
    return text && plan_resembles(text, bytes);
}

static bool check_options(const struct call *call, GError **error)
{
    static const char *const settings[] = {"policy", "placement", "migrate", "gang", NULL};
    for (const struct option_row *option = call->command->options; option->name; option++) {
        const char *name = option->name;
        if (!option_given(call, name) || g_str_equal(name, "from") || g_str_equal(name, "until"))
            continue;
        if (g_strv_contains(settings, name))
            return fail_usage(error, "--%s is for job logs; a workload follows t3e --set sched.%s=...", name,
                              name);
        return fail_usage(error, "--%s is for job logs; a workload takes only --from and --until", name);
    }
    return true;
}

static struct player *player_of(const struct call *call)
{
    return &((struct state *)call->state)->player;
}

static bool ready(const struct call *call)
{
    return player_is_over(player_of(call));
}

static double progress(const struct call *call)
{
    const struct player *player = player_of(call);
    time_ns played = player->machine->clock->now - player->offset_ns - player->from_ns;
    return MIN(1, (double)played / (double)(player->until_ns - player->from_ns));
}

/* Why nothing more can happen, though work is left. */
static char *explain_stop(const struct player *player)
{
    g_autoptr(GError) halt = NULL;
    if (!machine_check_alive(player->machine, &halt))
        return g_strdup(halt->message);
    for (unsigned i = 0; i < player->jobs->len; i++) {
        const struct app *app = g_array_index(player->jobs, struct played_job, i).app;
        if (app->state != APP_QUEUED)
            continue;
        g_autofree char *reason = placement_explain(player->machine->grm, app);
        return g_strdup_printf("apid %d (%s) would wait for ever: %s", app->apid, app->name, reason);
    }
    return g_strdup("no command PE that is up can hold its processes");
}

static bool finish(struct call *call, GError **error)
{
    const struct player *player = player_of(call);
    json_object_set_new(call->result, "workload", json_text(call->operands[0]));
    summary_add(call->result, player);
    if (!player->deadlocked && !call->cut_short)
        return true;
    g_autofree char *why = player->deadlocked        ? g_strdup(pressure_deadlock(player->machine))
                           : call->session->quitting ? g_strdup("t3e is ending; 'wait' would let it finish")
                                                     : explain_stop(player);
    call->status = player->deadlocked ? STATUS_DEADLOCK : 0;
    return fail(error, "%s stopped at %s: %s", call->operands[0],
                time_of_day_text(player->machine->clock->now - player->offset_ns).text, why);
}

static void release(struct call *call)
{
    struct state *state = call->state;
    player_stop(&state->player);
    plan_free(state->plan);
    g_free(state);
}

static void wake(struct player *player)
{
    session_wake(player->owner);
}

static void take_over(struct call *call, struct plan *plan, time_ns from, time_ns until)
{
    static struct command replay;
    replay = *call->command;
    replay.ready = ready;
    replay.progress = progress;
    replay.finish = finish;
    replay.release = release;
    replay.show = summary_show;
    call->command = &replay;
    struct state state = {plan, {plan, from, until, wake, call->session}};
    call->state = g_memdup2(&state, sizeof state);
}

bool workload_run(struct call *call, GError **error)
{
    time_ns from = 0, until = TIME_NEVER;
    if (!check_options(call, error) || !option_window(call, &from, &until, error))
        return false;
    size_t bytes;
    g_autofree char *path = find_file(call->operands[0]);
    g_autofree char *text = read_start(path, PLAN_MOST_BYTES + 1, &bytes, error);
    struct plan *plan = text ? plan_parse(text, bytes, call->operands[0], error) : NULL;
    if (!plan)
        return false;
    take_over(call, plan, from, until);
    if (!session_boot(call->session, 0, error) || !machine_check_alive(call->session->machine, error))
        return false;
    call->pending = player_start(player_of(call), call->session->machine, error);
    if (call->pending)
        history_offer_calendar(call->session->history, -(double)player_of(call)->offset_ns / SECOND, false);
    else
        g_prefix_error(error, "%s: ", call->operands[0]);
    return call->pending;
}
