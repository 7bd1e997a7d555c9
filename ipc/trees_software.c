/* The barrier and the eureka without a unit: messages up and down a binomial tree whose root is rank 0. A
 * rank's children are itself plus each power of two below its lowest bit. */
#include "ipc/trees_state.h"

struct signal {
    struct message message;
    void (*heed)(struct trees *trees, struct member *member, int64_t eureka, time_ns when);
    int64_t eureka;
};

static void deliver(struct message *message, struct endpoint *to)
{
    const struct signal *signal = OWNER(message, struct signal, message);
    struct rank *rank = OWNER(to, struct rank, endpoint);
    struct trees *trees = rank->world->trees;
    signal->heed(trees, &trees->members[rank->number], signal->eureka,
                 trees->clock->now + trees->software_ns);
    message_free(message);
    world_release(rank->world);
}

/* Returns when the sender is free again. */
static time_ns send_signal(struct trees *trees, const struct member *from, int32_t to, struct signal what,
                           time_ns when)
{
    struct signal *signal = message_new(trees->world->transport, sizeof *signal);
    signal->message.parcel.bytes = sizeof signal->eureka;
    signal->message.deliver = deliver;
    signal->message.drop = message_free;
    signal->heed = what.heed;
    signal->eureka = what.eureka;
    world_hold(trees->world);
    when += trees->software_ns;
    transport_send(&from->rank->endpoint, trees->world->ranks[to].endpoint.address, &signal->message, when);
    return when;
}

static int32_t child_count(const struct rank *rank)
{
    int32_t count = 0;
    while (!(rank->number & 1 << count) && rank->number + (1 << count) < rank->world->size)
        count++;
    return count;
}

static time_ns send_down(struct trees *trees, const struct member *member, struct signal what, time_ns when)
{
    for (int32_t child = child_count(member->rank) - 1; child >= 0; child--)
        when = send_signal(trees, member, member->rank->number + (1 << child), what, when);
    return when;
}

static void release(struct trees *trees, struct member *member, G_GNUC_UNUSED int64_t eureka, time_ns when)
{
    member_release(member, send_down(trees, member, (struct signal){.heed = release}, when));
}

static void report(struct trees *trees, struct member *member, int64_t eureka, time_ns when)
{
    int32_t number = member->rank->number;
    member->ready_ns = MAX(member->ready_ns, when);
    if (member->reports++ < child_count(member->rank))
        return;
    member->reports = 0;
    if (number)
        send_signal(trees, member, number & (number - 1), (struct signal){.heed = report}, member->ready_ns);
    else
        release(trees, member, eureka, member->ready_ns);
}

void software_arrive(struct trees *trees, struct member *member, time_ns when)
{
    report(trees, member, 0, when);
}

static void alert(struct trees *trees, struct member *member, int64_t eureka, time_ns when)
{
    if (member->relayed >= eureka)
        return;
    member->relayed = eureka;
    member->heard = MAX(member->heard, eureka);
    send_down(trees, member, (struct signal){.heed = alert, .eureka = eureka}, when);
    rank_wake(member->rank);
}

void software_set(struct trees *trees, struct member *member, time_ns when)
{
    send_signal(trees, member, 0, (struct signal){.heed = alert, .eureka = member->eureka}, when);
}
