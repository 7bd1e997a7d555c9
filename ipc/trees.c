#include "ipc/trees.h"

#include "ipc/binomial.h"
#include "ipc/watch/watch.h"
#include "torus/barrier.h"

PARAM(poll_cost, "network.eureka_poll", PARAM_DURATION, "100ns", "CPU time to test the eureka", .least = 1,
      .most = SECOND);

/* Barriers are numbered from 1, and so are eurekas, each of which lasts until it is cleared. */
struct member {
    struct rank *rank;
    int64_t arrived, passed;
    int64_t eureka, heard; /* the one that it is in, and the latest that it knows to be set */
    struct event release, alert;
    int64_t relayed; /* in software: the latest eureka that it has passed on */
};

struct trees {
    struct cleanup cleanup;
    struct world *world;
    struct clock *clock;
    struct barrier_tree tree;
    time_ns software_ns, poll_ns;

    int64_t barrier; /* the latest at which any rank has arrived */
    bool in_hardware;
    int32_t arrivals;
    time_ns root_ns; /* when the latest arrival reaches the root */
    int64_t eureka;  /* the latest that was set in hardware */
    struct member members[];
};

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
    trees->poll_ns = params_integer(world->params, "network.eureka_poll");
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
    if (trees->world->watch)
        watch_meeting(trees->world, true);
    for (int32_t i = 0; i < tree->size; i++)
        signal_member(&trees->members[i], &trees->members[i].release,
                      trees->root_ns + tree->latency_ns + tree->climb_ns[i]);
}

bool barrier_arrive(struct rank *rank)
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
        member->passed++;
    return trees->in_hardware;
}

bool barrier_passed(const struct rank *rank)
{
    const struct member *member = member_of(rank);
    return member->passed == member->arrived;
}

int32_t barrier_describe(const struct rank *rank, GString *text)
{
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

/* A eureka in software goes to rank 0, and from there down the tree. */
struct eureka_message {
    struct message message;
    int64_t eureka;
};

static void relay_eureka(struct message *message, struct endpoint *to);

/* Returns when the sender is free again. */
static time_ns send_eureka(const struct rank *from, int32_t to, int64_t eureka, time_ns when)
{
    struct world *world = from->world;
    struct eureka_message *sent = message_new(world->transport, sizeof *sent);
    sent->message.parcel.bytes = sizeof eureka;
    sent->message.deliver = relay_eureka;
    sent->message.drop = message_free;
    sent->eureka = eureka;
    world_hold(world);
    when += world->trees->software_ns;
    transport_send(&from->endpoint, world->ranks[to].endpoint.address, &sent->message, when);
    return when;
}

static void relay_eureka(struct message *message, struct endpoint *to)
{
    struct rank *rank = OWNER(to, struct rank, endpoint);
    struct member *member = member_of(rank);
    int64_t eureka = OWNER(message, struct eureka_message, message)->eureka;
    message_free(message);
    if (member->relayed < eureka) {
        member->relayed = eureka;
        member->heard = MAX(member->heard, eureka);
        time_ns when = rank->world->trees->clock->now + rank->world->trees->software_ns;
        for (int32_t gap = binomial_farthest(rank->number, rank->world->size); gap; gap /= 2)
            when = send_eureka(rank, rank->number + gap, eureka, when);
        rank_wake(rank);
    }
    world_release(rank->world);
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
        send_eureka(rank, 0, member->eureka, trees->clock->now);
        return;
    }
    trees->eureka = member->eureka;
    time_ns root_ns = trees->clock->now + tree->climb_ns[rank->number] + tree->latency_ns;
    for (int32_t i = 0; i < tree->size; i++)
        signal_member(&trees->members[i], &trees->members[i].alert, root_ns + tree->climb_ns[i]);
}

bool eureka_test(struct rank *rank)
{
    const struct member *member = member_of(rank);
    task_charge(&rank->task, rank->world->trees->poll_ns);
    task_sync(&rank->task);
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
    member_of(rank)->eureka++;
}
