#include "ipc/trees_state.h"

PARAM(software, "network.barrier_software", PARAM_DURATION, "1us",
      "What a software barrier takes to send or receive each message", .most = SECOND);

enum { POLL_NS = 100 };

static struct member *member_of(const struct rank *rank)
{
    if (!rank->world->trees)
        trees_open(rank->world);
    return &rank->world->trees->members[rank->number];
}

static void released(struct event *event)
{
    struct member *member = OWNER(event, struct member, release);
    member->passed++;
    rank_wake(member->rank);
    world_release(member->rank->world);
}

static void alerted(struct event *event)
{
    struct member *member = OWNER(event, struct member, alert);
    member->heard = MAX(member->heard, member->rank->world->trees->eureka);
    rank_wake(member->rank);
    world_release(member->rank->world);
}

static void signal_member(struct member *member, struct event *event, time_ns when)
{
    struct world *world = member->rank->world;
    if (!event_scheduled(event))
        world_hold(world);
    clock_schedule(world->transport->network->clock, event, when);
}

void member_release(struct member *member, time_ns when)
{
    signal_member(member, &member->release, when);
}

static void close_trees(struct cleanup *cleanup)
{
    struct trees *trees = OWNER(cleanup, struct trees, cleanup);
    for (int32_t i = 0; i < trees->world->size; i++) {
        clock_cancel(trees->clock, &trees->members[i].release);
        clock_cancel(trees->clock, &trees->members[i].alert);
    }
    barrier_tree_destroy(&trees->tree);
    trees->world->trees = NULL;
    g_free(trees);
}

static struct trees *trees_new(struct world *world)
{
    struct trees *trees = g_malloc0(sizeof *trees + world->size * sizeof(struct member));
    trees->world = world;
    trees->clock = world->transport->network->clock;
    trees->software_ns = params_integer(world->params, "network.barrier_software");
    barrier_tree_init(&trees->tree, world->transport->network, world->params, world->size);
    for (int32_t i = 0; i < world->size; i++)
        trees->members[i] = (struct member){
            .rank = &world->ranks[i], .eureka = 1, .release.fire = released, .alert.fire = alerted};
    world_on_destroy(world, &trees->cleanup, close_trees);
    return trees;
}

void trees_open(struct world *world)
{
    if (!world->trees)
        world->trees = trees_new(world);
    struct barrier_tree *tree = &world->trees->tree;
    bool in_place = barrier_tree_works(tree);
    for (int32_t i = 0; in_place && i < world->size; i++)
        in_place = tree->nodes[i] == world->ranks[i].endpoint.pe->number;
    if (in_place)
        return;
    barrier_tree_release(tree);
    for (int32_t i = 0; i < world->size; i++)
        tree->nodes[i] = world->ranks[i].endpoint.pe->number;
    barrier_tree_place(tree);
}

static void hardware_arrive(struct trees *trees, int32_t number, time_ns when)
{
    const struct barrier_tree *tree = &trees->tree;
    trees->root_ns = MAX(trees->root_ns, when + tree->climb_ns[number]);
    if (++trees->arrivals < tree->size)
        return;
    trees->arrivals = 0;
    for (int32_t i = 0; i < tree->size; i++)
        member_release(&trees->members[i], trees->root_ns + tree->latency_ns + tree->climb_ns[i]);
}

void barrier_arrive(struct rank *rank)
{
    struct member *member = member_of(rank);
    struct trees *trees = rank->world->trees;
    g_assert(member->arrived == member->passed);
    if (++member->arrived > trees->barrier) {
        /* The first to arrive settles how all do, whatever becomes of the unit meanwhile. */
        trees_open(rank->world);
        trees->barrier = member->arrived;
        trees->in_hardware = trees->tree.unit != NO_UNIT;
    }
    if (trees->in_hardware)
        hardware_arrive(trees, rank->number, task_now(&rank->task));
    else
        software_arrive(trees, member, task_now(&rank->task));
}

bool barrier_passed(const struct rank *rank)
{
    const struct member *member = member_of(rank);
    return member->passed == member->arrived;
}

struct barrier_wait {
    struct wait wait;
    const struct rank *rank;
};

static int32_t describe_barrier(const struct wait *wait, GString *text)
{
    const struct rank *rank = OWNER(wait, struct barrier_wait, wait)->rank;
    const struct trees *trees = rank->world->trees;
    int32_t first = -1, missing = 0;
    for (int32_t i = rank->world->size - 1; i >= 0; i--) {
        if (trees->members[i].arrived < trees->members[rank->number].arrived) {
            first = i;
            missing++;
        }
    }
    if (missing > 1)
        g_string_append_printf(text, "for rank %d and %d more to arrive", first, missing - 1);
    else if (missing)
        g_string_append_printf(text, "for rank %d to arrive", first);
    else
        g_string_append(text, "for the barrier's release");
    return first;
}

void barrier_wait(struct rank *rank)
{
    struct barrier_wait waiting = {{describe_barrier}, rank};
    while (!barrier_passed(rank))
        rank_block(rank, &waiting.wait);
}

void eureka_set(struct rank *rank)
{
    task_sync(&rank->task);
    struct member *member = member_of(rank);
    struct trees *trees = rank->world->trees;
    const struct barrier_tree *tree = &trees->tree;
    if (member->heard >= member->eureka)
        return;
    member->heard = member->eureka;
    if (trees->eureka >= member->eureka)
        return;
    trees_open(rank->world);
    if (tree->unit == NO_UNIT) {
        software_set(trees, member, trees->clock->now);
        return;
    }
    trees->eureka = member->eureka;
    time_ns root_ns = trees->clock->now + tree->climb_ns[rank->number] + tree->latency_ns;
    for (int32_t i = 0; i < tree->size; i++)
        signal_member(&trees->members[i], &trees->members[i].alert, root_ns + tree->climb_ns[i]);
}

bool eureka_test(struct rank *rank)
{
    task_charge(&rank->task, POLL_NS);
    task_sync(&rank->task);
    const struct member *member = member_of(rank);
    return member->heard >= member->eureka;
}

static int32_t describe_eureka(G_GNUC_UNUSED const struct wait *wait, GString *text)
{
    g_string_append(text, "for any rank to set the eureka");
    return -1;
}

void eureka_wait(struct rank *rank)
{
    const struct member *member = member_of(rank);
    while (member->heard < member->eureka)
        rank_block(rank, &(struct wait){describe_eureka});
}

void eureka_clear(struct rank *rank)
{
    barrier_arrive(rank);
    barrier_wait(rank);
    member_of(rank)->eureka++;
}
