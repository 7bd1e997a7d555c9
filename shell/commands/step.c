/* step: runs the machine one message at a time, and says what happened. */
#include "kernel/machine.h"
#include "pe/units.h"
#include "shell/output.h"

/* One event of the clock may hold several steps, so those that were not asked for wait for the next command.
 */
struct stepper {
    struct port_watcher watcher;
    struct machine *machine;
    json_t *steps;
    int64_t wanted; /* by the command under way, or 0 */
    time_ns stopped_ns;
};

static void add_step(struct stepper *stepper, const struct port *port, const char *text)
{
    struct machine *machine = stepper->machine;
    json_array_append_new(stepper->steps,
                          json_pack("{s:I, s:i, s:o}", "time_ns", (json_int_t)machine->clock->now, "pe",
                                    machine->nodes[port->endpoint.pe->number].logical, "text",
                                    json_text(text)));
    if ((int64_t)json_array_size(stepper->steps) >= stepper->wanted)
        machine->clock->stop = true;
}

static void taken(struct port_watcher *watcher, const struct port *port, const struct rpc *rpc,
                  const char *queue)
{
    struct stepper *stepper = OWNER(watcher, struct stepper, watcher);
    const struct node *nodes = stepper->machine->nodes;
    g_autoptr(GString) text = g_string_new(NULL);
    if (rpc->answered)
        g_string_printf(text, "takes the reply to '%s' from PE %d", rpc->operation->name,
                        nodes[rpc->port->endpoint.pe->number].logical);
    else
        g_string_printf(text, "%s queue takes '%s' from PE %d", queue, rpc->operation->name,
                        nodes[rpc->sender].logical);
    if (rpc_count(rpc) > 1)
        g_string_append_printf(text, " x %s", count_text(rpc_count(rpc)).text);
    if (rpc->waited_ns)
        g_string_append_printf(text, ", after %s", duration_text(rpc->waited_ns).text);
    add_step(stepper, port, text->str);
}

static void answered(struct port_watcher *watcher, const struct rpc *rpc)
{
    struct stepper *stepper = OWNER(watcher, struct stepper, watcher);
    g_autofree char *text =
        g_strdup_printf("%s server answers '%s' to PE %d", rpc->server->name, rpc->operation->name,
                        stepper->machine->nodes[rpc->sender].logical);
    add_step(stepper, rpc->port, text);
}

static void watch_ports(struct stepper *stepper, int64_t wanted)
{
    stepper->wanted = wanted;
    for (node_id i = 0; i < stepper->machine->count; i++)
        stepper->machine->nodes[i].port.watcher = wanted ? &stepper->watcher : NULL;
}

static bool run(struct call *call, GError **error)
{
    enum { MOST_STEPS = 100000 };
    struct stepper *stepper = machine_part(call->session->machine, "step");
    int64_t count = 1;
    if (call->operand_count && !parse_integer(call->operands[0], 1, MOST_STEPS, &count, error))
        return false;
    if (stepper->wanted)
        return fail(error, "another step is under way");
    if (stepper->stopped_ns != call->session->clock.now)
        json_array_clear(stepper->steps);
    watch_ports(stepper, count);
    call->state = stepper;
    call->pending = true;
    return true;
}

static bool ready(const struct call *call)
{
    const struct stepper *stepper = call->state;
    return (int64_t)json_array_size(stepper->steps) >= stepper->wanted;
}

static bool finish(struct call *call, G_GNUC_UNUSED GError **error)
{
    struct stepper *stepper = call->state;
    json_t *events = json_array(), *later = json_array(), *step;
    size_t i;
    json_object_set_new(call->result, "idle",
                        json_boolean(!ready(call) && clock_idle(&call->session->clock)));
    json_array_foreach (stepper->steps, i, step)
        json_array_append((int64_t)i < stepper->wanted ? events : later, step);
    json_decref(stepper->steps);
    stepper->steps = later;
    stepper->stopped_ns = call->session->clock.now;
    json_object_set_new(call->result, "events", events);
    return true;
}

static void release(struct call *call)
{
    watch_ports(call->state, 0);
}

static void show(G_GNUC_UNUSED const struct call *call, const json_t *result)
{
    const json_t *step;
    size_t i;
    json_array_foreach (json_object_get(result, "events"), i, step) {
        long long now = get_integer(step, "time_ns");
        printf("%8lld.%03lldus  PE %-4lld %s\n", now / MICROSECOND, now % MICROSECOND,
               get_integer(step, "pe"), get_text(step, "text"));
    }
    if (json_is_true(json_object_get(result, "idle")))
        puts("Nothing more is under way. Start something with &, as in: mpprun -n 1 files &");
}

COMMAND(
    step, "step", "[N]", "Time", "Run to the next N messages of the operating system",
    "A step is a message that a PE takes from one of its queues, or one that a server answers. The messages "
    "of MPI and SHMEM pass no queue, so they are no steps.",
    .run = run, .ready = ready, .finish = finish, .release = release, .only_waits = true, .show = show);

static bool create(struct machine *machine, void *state, G_GNUC_UNUSED GError **error)
{
    *(struct stepper *)state = (struct stepper){{taken, answered}, machine, json_array()};
    return true;
}

static void destroy(G_GNUC_UNUSED struct machine *machine, void *state)
{
    json_decref(((struct stepper *)state)->steps);
}

MACHINE_PART(step_part, "step", 100, sizeof(struct stepper), create, NULL, destroy);
