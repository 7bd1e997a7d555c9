#include "kernel/program_app.h"

#include "kernel/libc/process.h"

#include <string.h>

PARAM(stack, "pe.stack", PARAM_SIZE, "8M", "The stack of each rank", .least = 128 << 10, .most = 1 << 30);

static char *describe_deadlock(const struct world *world)
{
    enum { MOST_LISTED = 8 };
    GString *text = g_string_new("every rank that is left waits for another");
    for (int32_t i = 0, listed = 0; i < world->size && listed < MOST_LISTED; i++) {
        const struct rank *rank = &world->ranks[i];
        if (!rank->wait)
            continue;
        listed++;
        g_string_append_printf(text, "\n  rank %d in %s, ", i, rank->call);
        rank->wait->describe(rank->wait, text);
    }
    return g_string_free(text, false);
}

static void failed(struct world *world, int status, const char *why)
{
    struct app *app = &OWNER(world, struct program_app, world)->app;
    if (why)
        app_end(app, APP_CRASHED, status, g_strdup(why));
    else
        app_end(app, APP_DEADLOCK, STATUS_DEADLOCK, describe_deadlock(world));
}

static void task_ended(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    struct app *app = &program_app_of(rank)->app;
    if (task->signal) {
        world_fail(rank->world, 128 + task->signal, "rank %d on %s: %s", rank->number,
                   node_name(app->machine, rank_node(rank)).text, strsignal(task->signal));
        return;
    }
    app->exit_status = app->exit_status ? app->exit_status : rank->process->exit_status;
    rank_ended(rank);
    app_task_exited(app, rank_node(rank));
}

static void start(struct app *app)
{
    struct program_app *own = OWNER(app, struct program_app, app);
    struct machine *machine = app->machine;
    world_init(&own->world, machine->transport, machine->params, app->size);
    own->world.failed = failed;
    size_t stack_bytes = params_integer(machine->params, "pe.stack");
    struct rank *rank = own->world.ranks;
    RANGES_EACH (&app->place, pe) {
        g_autoptr(GError) error = NULL;
        if (!image_load(&rank->image, own->program, stack_bytes, 0, &error)) {
            world_fail(&own->world, 1, "%s", error->message);
            return;
        }
        rank->task.main = process_main;
        rank->task.ended = task_ended;
        rank_start(rank++, machine->map[pe]->pe, app->nice);
    }
}

static void stop(struct app *app)
{
    world_destroy(&OWNER(app, struct program_app, app)->world);
}

static void destroy(struct app *app)
{
    g_free(OWNER(app, struct program_app, app));
}

static const struct body body = {start, stop, destroy};

struct program_app *program_app_new(const struct app *request, struct program *program,
                                    char *const *arguments, struct terminal *terminal)
{
    g_autofree char *name = g_path_get_basename(arguments[0]);
    struct program_app *own = g_new(struct program_app, 1);
    *own = (struct program_app){.app = *request,
                                .program = program,
                                .arguments = g_strdupv((char **)arguments),
                                .terminal = terminal};
    own->app.body = &body;
    own->app.name = g_intern_string(name);
    return own;
}

static void hear(G_GNUC_UNUSED struct machine *machine, G_GNUC_UNUSED void *state,
                 const struct notice *notice)
{
    if (notice->kind != NOTICE_APP_ENDED || notice->app->body != &body || !app_has_ended(notice->app))
        return;
    struct program_app *own = OWNER(notice->app, struct program_app, app);
    g_clear_pointer(&own->program, program_close);
    g_clear_pointer(&own->arguments, g_strfreev);
    own->terminal->close(own->terminal);
}

MACHINE_PART(programs, .name = "programs", .hear = hear);
