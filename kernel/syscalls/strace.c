#include "kernel/syscalls/strace.h"

#include "kernel/proc/program_app.h"
#include "pe/units.h"

static void append_waypoint(GString *text, const struct machine *machine, const struct waypoint *waypoint)
{
    g_string_append_printf(text, "    PE %-5d %-8s waited %-8s %s", machine->nodes[waypoint->pe].logical,
                           waypoint->queue, duration_text(waypoint->waited_ns).text, waypoint->work);
    if (waypoint->count > 1)
        g_string_append_printf(text, " x %s", count_text(waypoint->count).text);
    g_string_append_printf(text, ", %s\n", duration_text(waypoint->served_ns).text);
}

static void show(const struct program_app *own, int32_t rank, const char *call, int64_t result,
                 time_ns elapsed_ns, const GArray *trail)
{
    g_autofree char *plain = g_strescape(call, "\"");
    g_autoptr(GString) text = g_string_new(NULL);
    if (own->family)
        g_string_printf(text, "[pid %d] %s = ", own->app.entry.first_pid, plain);
    else
        g_string_printf(text, "[%d] %s = ", rank, plain);
    if (result < 0)
        g_string_append_printf(text, "-1 %s", uv_err_name((int)result));
    else
        g_string_append_printf(text, "%lld", (long long)result);
    g_string_append_printf(text, " in %s\n", duration_text(elapsed_ns).text);
    for (unsigned i = 0; trail && i < trail->len; i++)
        append_waypoint(text, own->app.machine, &g_array_index(trail, struct waypoint, i));
    own->terminal->write(own->terminal, 2, text->str, text->len);
}

void strace_show(struct rank *rank, const char *call, int64_t result, time_ns elapsed_ns, const GArray *trail)
{
    show(program_app_of(rank), rank->number, call, result, elapsed_ns, trail);
}

void strace_terminal(struct rank *rank, const char *call, size_t wanted, size_t moved)
{
    const struct program_app *own = program_app_of(rank);
    if (!own->strace)
        return;
    g_autofree char *text = g_strdup_printf("%s(terminal, %zu)", call, wanted);
    strace_show(rank, text, (int64_t)moved, own->local_call_ns, NULL);
}

/* A request may outlive its application, so the trails are kept until the machine is freed. */
struct trails {
    GPtrArray *all;
};

static struct program_app *traced(struct app *app)
{
    struct program_app *own =
        app->body->activity == ACTIVITY_COMPUTING ? OWNER(app, struct program_app, app) : NULL;
    return own && own->strace ? own : NULL;
}

GArray *strace_trail(struct app *app, const struct node *node)
{
    struct program_app *own = traced(app);
    if (!own || (node && app->size > 1 && node->logical != app->place.runs->first))
        return NULL;
    if (!own->own_trail) {
        own->own_trail = g_array_new(false, false, sizeof(struct waypoint));
        g_ptr_array_add(((struct trails *)machine_part(app->machine, "strace"))->all, own->own_trail);
    }
    return own->own_trail;
}

void strace_launch(struct rank *rank)
{
    struct program_app *own = program_app_of(rank);
    if (!own->own_trail || rank->number)
        return;
    show(own, 0, "launch()", own->app.apid, own->app.machine->clock->now - own->app.submit_ns,
         own->own_trail);
    g_array_set_size(own->own_trail, 0);
}

static void hear(G_GNUC_UNUSED struct machine *machine, G_GNUC_UNUSED void *state,
                 const struct notice *notice)
{
    const struct program_app *own = notice->kind == NOTICE_APP_ENDED ? traced(notice->app) : NULL;
    if (!own || !own->own_trail || own->app.state != APP_EXITED)
        return;
    time_ns elapsed_ns = 0;
    for (unsigned i = 0; i < own->own_trail->len; i++) {
        const struct waypoint *waypoint = &g_array_index(own->own_trail, struct waypoint, i);
        elapsed_ns += waypoint->waited_ns + waypoint->served_ns;
    }
    show(own, 0, "exit()", own->app.exit_status, elapsed_ns, own->own_trail);
}

static bool create(G_GNUC_UNUSED struct machine *machine, void *state, G_GNUC_UNUSED GError **error)
{
    ((struct trails *)state)->all = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    return true;
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    g_ptr_array_unref(((struct trails *)state)->all);
}

/* Before the part "programs", which closes the terminal. */
MACHINE_PART(strace_part, "strace", -2, sizeof(struct trails), create, hear, destroy);
