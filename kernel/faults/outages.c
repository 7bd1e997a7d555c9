/* Faults and the reboot schedule are background events, so that they alone keep no hopeless replay alive. */
#include "kernel/faults/outages.h"

#include "kernel/boot.h"
#include "kernel/map.h"
#include "kernel/sched/placement.h"
#include "pe/units.h"

struct repair {
    struct outages *outages;
    struct node *node;
    time_ns until_ns;
    struct event done;
};

static void request_review(struct outages *outages)
{
    if (!event_scheduled(&outages->review))
        clock_schedule(outages->machine->clock, &outages->review, outages->machine->clock->now);
}

static void finish_repair(struct event *event)
{
    struct repair *repair = OWNER(event, struct repair, done);
    struct outages *outages = repair->outages;
    clock_cancel(outages->machine->clock, event);
    if (repair->node->broken)
        machine_repair_pe(outages->machine, repair->node);
    g_ptr_array_remove_fast(outages->repairs, repair);
}

static struct repair *repair_of(struct outages *outages, struct node *node)
{
    for (unsigned i = 0; i < outages->repairs->len; i++) {
        if (((struct repair *)outages->repairs->pdata[i])->node == node)
            return outages->repairs->pdata[i];
    }
    struct repair *repair =
        g_memdup2(&(struct repair){outages, node, .done.fire = finish_repair}, sizeof *repair);
    g_ptr_array_add(outages->repairs, repair);
    return repair;
}

static void strike(struct outages *outages, struct node *node, time_ns repair_ns)
{
    struct clock *clock = outages->machine->clock;
    struct repair *repair = repair_of(outages, node);
    outages->faults += node->down; /* as no notice will count it */
    machine_fault_pe(outages->machine, node, node->down ? "failed again" : "panicked");
    repair->until_ns =
        MAX(repair->until_ns, clock->now + (repair_ns < 0 ? outages->settings.repair_ns : repair_ns));
    clock_schedule(clock, &repair->done, repair->until_ns);
    request_review(outages);
}

static void strike_logged(struct event *event)
{
    struct outages *outages = OWNER(event, struct outages, logged_fault);
    struct machine *machine = outages->machine;
    for (; outages->next_fault < outages->log.faults->len; outages->next_fault++) {
        const struct fault *fault = &g_array_index(outages->log.faults, struct fault, outages->next_fault);
        if (outages->start_ns + fault->when_ns > machine->clock->now) {
            clock_schedule(machine->clock, event, outages->start_ns + fault->when_ns);
            return;
        }
        int32_t pe = outages->log.foreign ? fault->pe % machine->layout.apps : fault->pe;
        outages->folded |= pe != fault->pe;
        strike(outages, &machine->nodes[pe], fault->repair_ns);
    }
}

static void draw_fault(struct outages *outages)
{
    const struct machine *machine = outages->machine;
    double mean =
        (double)outages->settings.mtbf_ns + (double)outages->settings.pe_mtbf_ns / machine->layout.apps;
    double gap = random_exponential(&outages->random, mean);
    clock_schedule(machine->clock, &outages->random_fault,
                   machine->clock->now + (time_ns)MIN(gap, (double)TIME_LIMIT));
}

/* The draws are the same whatever the jobs do, so that two policies meet the same faults. */
static void strike_at_random(struct event *event)
{
    struct outages *outages = OWNER(event, struct outages, random_fault);
    const struct machine *machine = outages->machine;
    logical_pe pe = (logical_pe)random_below(&outages->random, machine->layout.apps);
    draw_fault(outages);
    if (pe < machine->pool_size)
        strike(outages, machine->map[pe], -1);
}

static void rejoin_mended(struct outages *outages)
{
    struct machine *machine = outages->machine;
    for (unsigned i = outages->fallen->len; i--;) {
        struct node *node = outages->fallen->pdata[i];
        if (node->broken)
            continue;
        g_ptr_array_remove_index(outages->fallen, i);
        node->down = false;
        if (machine->state == MACHINE_UP)
            port_open(&node->port);
        if (node->role == ROLE_APP)
            grm_regain_pe(machine->grm, node);
        machine_log(machine, "rejoin", "%s is back in service", node_name(machine, node).text);
    }
}

static int32_t pool_after_reboot(const struct machine *machine)
{
    struct machine trial = *machine;
    g_autofree struct node *nodes = trial.nodes = g_memdup2(machine->nodes, machine->count * sizeof *nodes);
    g_autofree struct node **map = trial.map = g_new(struct node *, machine->count);
    map_compute(&trial);
    return trial.pool_size;
}

/* Nothing runs in the pool, nothing that waits can, and a reboot would change that. */
static bool only_reboot_helps(const struct outages *outages)
{
    const struct grm *grm = outages->machine->grm;
    if (!grm->stranded || grm->stranded < (int32_t)grm->waiting.length || !outages->changed ||
        (outages->settings.rejoin && outages->repairs->len))
        return false;
    for (const GList *link = grm->running.head; link; link = link->next) {
        if (!((const struct app *)link->data)->on_command_pe)
            return false;
    }
    int32_t pool = pool_after_reboot(outages->machine);
    for (const GList *link = grm->waiting.head; pool && link; link = link->next) {
        const struct app *app = link->data;
        if (!app->on_command_pe && !site_holds(grm, app, NULL) &&
            placement_room(grm, app, RANGES_OF(0, pool)) >= app->size)
            return true;
    }
    return false;
}

static bool reboot_is_due(struct outages *outages)
{
    const struct machine *machine = outages->machine;
    const struct fault_settings *settings = &outages->settings;
    if (machine->state != MACHINE_UP)
        return machine->state == MACHINE_HALTED && outages->changed;
    if (settings->reboot_after && machine->pool_size - machine->grm->up.total >= settings->reboot_after)
        return true;
    if (!only_reboot_helps(outages))
        return false;
    if (settings->reboot_every_ns)
        clock_schedule(machine->clock, &outages->awaited_tick,
                       outages->last_tick_ns + settings->reboot_every_ns);
    return !settings->reboot_every_ns;
}

static void review(struct event *event)
{
    struct outages *outages = OWNER(event, struct outages, review);
    if (MAX(outages->faults, outages->reboots) > MOST_FAULTS) {
        outages->overrun(outages);
        return;
    }
    if (outages->settings.rejoin)
        rejoin_mended(outages);
    if (reboot_is_due(outages))
        machine_reboot(outages->machine);
}

static void schedule_tick(struct outages *outages)
{
    outages->last_tick_ns = outages->machine->clock->now;
    clock_schedule(outages->machine->clock, &outages->tick,
                   outages->last_tick_ns + outages->settings.reboot_every_ns);
}

static void tick(struct event *event)
{
    struct outages *outages = OWNER(event, struct outages, tick);
    schedule_tick(outages);
    if (outages->machine->state != MACHINE_BOOTING)
        machine_reboot(outages->machine);
}

/* It only keeps the clock going until the tick. */
static void tick_has_come(struct event *event)
{
    request_review(OWNER(event, struct outages, awaited_tick));
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct outages *outages = OWNER(listener, struct outages, listener);
    const struct machine *machine = outages->machine;
    if (notice->kind == NOTICE_PE_DOWN) {
        outages->faults++;
        g_ptr_array_add(outages->fallen, notice->node);
    } else if (notice->kind == NOTICE_MAPPED) {
        outages->reboots++;
        outages->changed = false;
        g_ptr_array_set_size(outages->fallen, 0);
    } else if (notice->kind == NOTICE_LOGGED) {
        const char *kind = g_array_index(machine->log, struct log_entry, machine->log->len - 1).kind;
        outages->changed |=
            g_str_equal(kind, "fault") || g_str_equal(kind, "repair") || g_str_equal(kind, "label");
    }
    if (!notice->app || machine->grm->stranded)
        request_review(outages);
}

bool outages_check(const struct outages *outages, const struct machine *machine, GError **error)
{
    time_ns every = outages->settings.reboot_every_ns, boot = params_integer(machine->params, "boot.time");
    if (every && every <= boot)
        return fail(error, "--reboot-every %s leaves no time for work, as a reboot takes %s (boot.time)",
                    duration_text(every).text, duration_text(boot).text);
    for (unsigned i = 0; outages->log.faults && !outages->log.foreign && i < outages->log.faults->len; i++) {
        const struct fault *fault = &g_array_index(outages->log.faults, struct fault, i);
        if (fault->pe >= machine->count)
            return fail(error, "%s:%d: %s has no PE %d; its application PEs are 0-%d", outages->settings.path,
                        fault->line, machine->name, fault->pe, machine->layout.apps - 1);
    }
    return true;
}

void outages_start(struct outages *outages, struct machine *machine)
{
    outages->machine = machine;
    outages->start_ns = machine->clock->now;
    outages->random = random_stream(machine->seed, "replay faults");
    outages->repairs = g_ptr_array_new_with_free_func(g_free);
    outages->fallen = g_ptr_array_new();
    outages->changed = true;
    outages->logged_fault = (struct event){strike_logged, .background = true};
    outages->random_fault = (struct event){strike_at_random, .background = true};
    outages->tick = (struct event){tick, .background = true};
    outages->awaited_tick.fire = tick_has_come;
    outages->review.fire = review;
    outages->listener.hear = hear;
    machine_listen(machine, &outages->listener);
    if (outages->log.faults)
        clock_schedule(machine->clock, &outages->logged_fault, machine->clock->now);
    if (outages->settings.mtbf_ns || outages->settings.pe_mtbf_ns)
        draw_fault(outages);
    if (outages->settings.reboot_every_ns)
        schedule_tick(outages);
    request_review(outages);
}

void outages_stop(struct outages *outages)
{
    struct event *events[] = {&outages->logged_fault, &outages->random_fault, &outages->tick,
                              &outages->review, &outages->awaited_tick};
    machine_unlisten(outages->machine, &outages->listener);
    for (size_t i = 0; i < G_N_ELEMENTS(events); i++)
        clock_cancel(outages->machine->clock, events[i]);
    while (outages->repairs->len)
        finish_repair(&((struct repair *)outages->repairs->pdata[outages->repairs->len - 1])->done);
    if (outages->settings.rejoin)
        rejoin_mended(outages);
    g_ptr_array_unref(outages->repairs);
    g_ptr_array_unref(outages->fallen);
}
