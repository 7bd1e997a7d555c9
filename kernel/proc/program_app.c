#include "kernel/proc/program_app.h"

#include "ipc/check/check.h"
#include "ipc/rank_memory.h"
#include "ipc/trees.h"
#include "ipc/watch/profile.h"
#include "kernel/libc/variables.h"
#include "kernel/proc/diagnosis.h"
#include "kernel/proc/losses.h"
#include "kernel/proc/parts.h"
#include "kernel/proc/rank_map.h"
#include "pe/names.h"
#include "pe/units.h"

#include <string.h>

PARAM(stack, "pe.stack", PARAM_SIZE, "8M", "The stack of each rank", .least = 128 << 10, .most = 1 << 30);
PARAM(local_call, "pe.local_call", PARAM_DURATION, "200ns",
      "The cost of reading a clock or printing to the terminal; an estimate", .least = 1, .most = SECOND);

static void failed(struct world *world, int status, const char *why)
{
    struct app *app = &OWNER(world, struct program_app, world)->app;
    if (losses_end_if_fatal(OWNER(world, struct program_app, world)))
        return;
    if (why && !*why)
        app_end(app, APP_EXITED, status, NULL);
    else if (why)
        app_end(app, APP_CRASHED, status, diagnose_failure(world, why));
    else
        app_end(app, APP_DEADLOCK, STATUS_DEADLOCK, diagnose_deadlock(world));
}

static void warn(const struct rank *rank, const char *text)
{
    const struct program_app *own = program_app_of(rank);
    g_autofree char *line =
        g_strdup_printf("t3e: apid %d (%s), rank %d: %s\n", own->app.apid, own->app.name, rank->number, text);
    own->terminal->write(own->terminal, 2, line, strlen(line));
}

/* Static data counts only where it is touched, since many programs declare far more than they use. */
static void check_static_data(struct rank *rank)
{
    const struct pe *pe = rank->task.pe;
    if (!pe || (int64_t)rank->image.program->static_bytes <= pe->memory_bytes)
        return;
    task_settle(&rank->task);
    int64_t bytes = (int64_t)image_touched_bytes(&rank->image);
    if (bytes > pe->memory_bytes)
        rank_warn(rank, "static", "it used %s of static data, and its PE has %s (pe.memory)",
                  size_text(bytes >> 20 << 20).text, size_text(pe->memory_bytes).text);
}

static void task_ended(struct task *task)
{
    struct rank *rank = OWNER(task, struct rank, task);
    struct app *app = &program_app_of(rank)->app;
    if (task->cut_off) {
        app_end(app, APP_KILLED, 128 + task->signal, diagnose_crash(rank));
        return;
    }
    if (losses_take_ended(rank))
        return;
    if (task->signal) {
        g_autofree char *why = rank->world->failure_why ? NULL : diagnose_crash(rank);
        if (why)
            world_fail(rank->world, 128 + task->signal, "%s", why);
        return;
    }
    app->exit_status = app->exit_status ? app->exit_status : rank->process->exit_status;
    rank_ended(rank);
    app_task_exited(app, rank_node(rank));
}

/* Twice the largest PE's memory, to allow for holes and for migration, and more for libraries' mappings.
 * Addresses cost nothing, until all the ranks together ask for more than the host has. */
static size_t heap_room(const struct app *app, const struct program *program)
{
    enum { LIBRARY_BYTES = 512 << 20 };
    const int64_t all_ranks = INT64_C(32) << 40;
    const struct params *params = app->machine->params;
    int64_t memory_bytes =
        MAX(params_integer(params, "pe.memory"), params_integer(params, "pe.large_memory"));
    return (size_t)MIN(memory_bytes, all_ranks / 2 / app_ranks(app)) * 2 +
           (program->modules->len > 1 || program->uses_dlopen ? LIBRARY_BYTES : 0);
}

static void start_watching(struct program_app *own)
{
    const struct machine *machine = own->app.machine;
    g_clear_pointer(&own->profile, profile_free);
    g_clear_pointer(&own->checker, checker_free);
    if (own->profiled || machine->clock->tracer)
        own->profile = profile_new(own->world.size, machine->clock->now);
    if (own->checked)
        own->checker = checker_new(&own->world);
    if (own->profile || own->checker || own->shuffled)
        watch_open(&own->world, own->profile, own->checker, own->shuffled ? &machine->seed : NULL);
}

static void start(struct app *app)
{
    struct program_app *own = OWNER(app, struct program_app, app);
    struct machine *machine = app->machine;
    bool has_room = world_init(&own->world, machine->transport, machine->params, app_ranks(app));
    own->world.warn = warn;
    own->world.failed = failed;
    own->world.flush = process_flush;
    own->local_call_ns = params_integer(machine->params, "pe.local_call");
    start_watching(own);
    if (own->survives)
        losses_open(own);
    if (app->restart) {
        g_autofree char *run = g_strdup_printf("%d", app->runs);
        own->environment = g_environ_setenv(own->environment, "T3E_RUN", run, true);
    }
    if (app->size > PIDS_AN_APPLICATION) {
        world_fail(&own->world, 1, "a program can have at most %d ranks", PIDS_AN_APPLICATION);
        return;
    }
    if (!has_room) {
        world_fail(&own->world, 1, "the host cannot map the stacks and caches of %d ranks", own->world.size);
        return;
    }
    struct random seeds = random_stream(machine->seed, "entropy");
    g_autoptr(GArray) pes = rank_map_pes(app);
    world_share_pes(&own->world, (const logical_pe *)pes->data);
    for (struct rank *rank = own->world.ranks; rank < own->world.ranks + own->world.size; rank++) {
        g_autoptr(GError) error = NULL;
        const struct program_part part = part_of_rank(own, rank->number);
        struct image_sizes sizes = {params_integer(machine->params, "pe.stack"),
                                    variables_size(part.arguments, own->environment),
                                    heap_room(app, part.program)};
        rank->program_number = part.number;
        if (!image_load(&rank->image, part.program, sizes, &error)) {
            world_fail(&own->world, 1, "%s", error->message);
            for (struct rank *started = own->world.ranks; started < rank; started++)
                task_destroy(&started->task);
            return;
        }
        if (!rank->image.is_guarded)
            rank_warn(rank, "guards",
                      "the host's mappings are used up, so from this rank on an overrun of the "
                      "stack or the heap may go unseen");
        rank->entropy = (struct random){random_next(&seeds)};
        rank->task.main = process_main;
        rank->task.ended = task_ended;
        rank_start(rank, machine->map[g_array_index(pes, logical_pe, rank->number)]->pe, app->nice);
    }
    struct link_account *account = ledger_account(&machine->network->ledger, app->apid);
    for (int32_t i = 0; i < own->world.size; i++)
        own->world.ranks[i].endpoint.account = account;
    trees_open(&own->world);
}

static struct world *world_of(const struct app *app)
{
    return &OWNER(app, struct program_app, app)->world;
}

static void stop(struct app *app)
{
    struct program_app *own = OWNER(app, struct program_app, app);
    if (own->profiled)
        profile_name_places(own->profile, &own->world);
    if (own->checker)
        checker_finish(own->checker);
    for (int32_t i = 0; i < world_of(app)->size; i++) {
        check_static_data(&world_of(app)->ranks[i]);
        process_destroy(&world_of(app)->ranks[i]);
    }
    world_destroy(world_of(app));
}

static void destroy(struct app *app)
{
    struct program_app *own = OWNER(app, struct program_app, app);
    g_clear_pointer(&own->profile, profile_free);
    g_clear_pointer(&own->checker, checker_free);
    g_clear_pointer(&own->losses, g_array_unref);
    g_free(app->map);
    g_free(own);
}

static void pause_ranks(struct app *app)
{
    for (int32_t i = 0; i < world_of(app)->size; i++)
        task_pause(&world_of(app)->ranks[i].task);
}

static void resume_ranks(struct app *app)
{
    for (int32_t i = 0; i < world_of(app)->size; i++) {
        struct task *task = &world_of(app)->ranks[i].task;
        if (task->pe)
            task_continue(task, task->pe);
    }
}

static void move_ranks(struct app *app)
{
    struct world *world = world_of(app);
    if (!world->ranks[world->size - 1].task.pe)
        return; /* the launch failed, which is about to be reported */
    g_autoptr(GArray) pes = rank_map_pes(app);
    for (int32_t i = 0; i < world->size; i++)
        rank_move(&world->ranks[i], app->machine->map[g_array_index(pes, logical_pe, i)]->pe);
    trees_open(world);
}

static int64_t task_bytes(const struct app *app)
{
    g_autofree int64_t *on_pe = g_new0(int64_t, world_of(app)->size); /* by the first rank there */
    int64_t most = 0;
    for (int32_t i = 0; i < world_of(app)->size; i++) {
        const struct rank *rank = &world_of(app)->ranks[i];
        if (!rank->task.pe)
            continue;
        int64_t *bytes = &on_pe[rank->first_on_pe];
        *bytes += rank->memory_bytes + (int64_t)rank->image.program->static_bytes;
        most = MAX(most, MIN(*bytes, rank->task.pe->memory_bytes));
    }
    return most;
}

static const char *task_state(const struct app *app, int32_t index)
{
    const struct rank *rank = &world_of(app)->ranks[index];
    if (rank->is_lost)
        return "lost";
    return rank->task.state == TASK_ENDED ? "exited" : rank->wait ? "blocked" : "running";
}

static const struct body body = {.activity = ACTIVITY_COMPUTING,
                                 .start = start,
                                 .stop = stop,
                                 .destroy = destroy,
                                 .pause = pause_ranks,
                                 .resume = resume_ranks,
                                 .move = move_ranks,
                                 .outlives = losses_take_pe,
                                 .task_bytes = task_bytes,
                                 .task_state = task_state};

struct program_app *program_app_new(const struct app *request, struct program *program,
                                    char *const *arguments, struct terminal *terminal)
{
    g_autofree char *name = g_path_get_basename(arguments[0]);
    struct program_app *own = g_new(struct program_app, 1);
    *own = (struct program_app){.app = *request,
                                .program = program,
                                .arguments = g_strdupv((char **)arguments),
                                .environment = environment_for_ranks(),
                                .terminal = terminal};
    own->app.body = &body;
    own->app.name = name_intern(name);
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
    g_clear_pointer(&own->later_parts, g_array_unref);
    g_clear_pointer(&own->environment, g_strfreev);
    own->terminal->close(own->terminal);
}

MACHINE_PART(programs, .name = "programs", .hear = hear);
