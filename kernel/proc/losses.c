#include "kernel/proc/losses.h"

#include "ipc/mpi/ft/survival.h"
#include "kernel/libc/process.h"
#include "kernel/proc/diagnosis.h"

static void clear_loss(void *loss)
{
    g_free(((struct loss *)loss)->why);
}

void losses_open(struct program_app *own)
{
    g_clear_pointer(&own->losses, g_array_unref);
    own->losses = g_array_new(false, false, sizeof(struct loss));
    g_array_set_clear_func(own->losses, clear_loss);
    survival_of(&own->world)->is_enabled = true;
}

/* Takes `why`. */
static void lose(struct rank *rank, enum app_state state, int exit_status, char *why)
{
    struct program_app *own = program_app_of(rank);
    struct machine *machine = own->app.machine;
    struct loss loss = {rank->number, rank_node(rank)->logical, machine->clock->now, state, exit_status, why};
    g_array_append_val(own->losses, loss);
    g_autofree char *text = g_strdup_printf("lost, as %s", why);
    machine_log(machine, "lost", "apid %d (%s) loses rank %d", own->app.apid, own->app.name, rank->number);
    if (rank->process && event_scheduled(&rank->process->wake_up))
        world_release(rank->world); /* its sleep held the world */
    process_destroy(rank);
    rank->world->warn(rank, text);
    survival_lose(rank);
    app_task_exited(&own->app, rank_node(rank));
}

bool losses_take_pe(struct app *app, const struct node *node)
{
    struct world *world = &OWNER(app, struct program_app, app)->world;
    if (!may_lose_ranks(world) || app->moving || world->failure_why)
        return false;
    for (struct rank *rank = world->ranks; rank < world->ranks + world->size; rank++) {
        if (rank->task.state == TASK_ENDED || rank_node(rank) != node)
            continue;
        if (!survival_allows(rank))
            return false;
        lose(rank, APP_PE_FAULT, STATUS_PE_FAULT,
             g_strdup_printf("%s went down", node_name(app->machine, node).text));
    }
    return true;
}

bool losses_take_ended(struct rank *rank)
{
    if (!survival_allows(rank))
        return false;
    if (rank->task.signal) {
        lose(rank, APP_CRASHED, 128 + rank->task.signal, diagnose_crash(rank));
        return true;
    }
    int status = rank->process->exit_status;
    enum phase phase = rank->mpi ? rank->mpi->phase : PHASE_NEW;
    if (phase == PHASE_FINALIZED || (phase == PHASE_NEW && !status))
        return false;
    lose(rank, APP_CRASHED, status ? status : 1,
         g_strdup_printf("rank %d exited with status %d before MPI_Finalize", rank->number, status));
    return true;
}

bool losses_end_if_fatal(struct program_app *own)
{
    if (!may_lose_ranks(&own->world) || !own->world.survival->was_fatal)
        return false;
    const struct loss *loss = &g_array_index(own->losses, struct loss, own->world.survival->known - 1);
    if (loss->state == APP_PE_FAULT)
        app_interrupt(&own->app, loss->state, loss->exit_status, g_strdup(loss->why));
    else
        app_end(&own->app, loss->state, loss->exit_status, g_strdup(loss->why));
    return true;
}
