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

void strace_show(struct rank *rank, const char *call, int64_t result, time_ns elapsed_ns, const GArray *trail)
{
    struct program_app *own = program_app_of(rank);
    g_autofree char *plain = g_strescape(call, "\"");
    g_autoptr(GString) text = g_string_new(NULL);
    if (own->family)
        g_string_printf(text, "[pid %d] %s = ", own->app.entry.first_pid, plain);
    else
        g_string_printf(text, "[%d] %s = ", rank->number, plain);
    if (result < 0)
        g_string_append_printf(text, "-1 %s", uv_err_name((int)result));
    else
        g_string_append_printf(text, "%lld", (long long)result);
    g_string_append_printf(text, " in %s\n", duration_text(elapsed_ns).text);
    for (unsigned i = 0; trail && i < trail->len; i++)
        append_waypoint(text, own->app.machine, &g_array_index(trail, struct waypoint, i));
    own->terminal->write(own->terminal, 2, text->str, text->len);
}

void strace_terminal(struct rank *rank, const char *call, size_t wanted, size_t moved)
{
    const struct program_app *own = program_app_of(rank);
    if (!own->strace)
        return;
    g_autofree char *text = g_strdup_printf("%s(terminal, %zu)", call, wanted);
    strace_show(rank, text, (int64_t)moved, own->local_call_ns, NULL);
}
