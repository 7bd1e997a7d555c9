#include "ipc/shared_memory.h"

static void arrive(struct event *event)
{
    struct parcel *parcel = OWNER(event, struct parcel, event);
    parcel->arrive(parcel);
}

/* The cores share the memory's bandwidth, so one copy waits for another. */
static void copy(struct event *event)
{
    struct message *message = OWNER(event, struct message, parcel.event);
    const struct endpoint *to = transport_find(message->transport, message->to);
    if (!to) {
        arrive(event);
        return;
    }
    struct pe *pe = to->pe;
    pe->copied_ns =
        MAX(pe->copied_ns, pe->clock->now) + (time_ns)((double)message->parcel.bytes * pe->core_byte_ns);
    event->fire = arrive;
    clock_schedule(pe->clock, event, pe->copied_ns + pe->core_latency_ns);
}

void shared_memory_send(struct pe *pe, struct message *message, time_ns when)
{
    message->parcel.sent_ns = when;
    message->parcel.event.fire = copy;
    clock_schedule(pe->clock, &message->parcel.event, when);
}
