/* Finds packets that can never move. It starts from every head that has no room anywhere, and drops those
 * that wait for a channel outside that set, until none does. What is left waits only for itself. */
#include "torus/packet/state.h"

enum mark { MOVING, STUCK, VISITED };

static bool is_inbox(const struct fabric *fabric, channel_id id)
{
    return kind_of(fabric, port_of(fabric, id)) == PORT_EJECTION;
}

static bool all_stuck(const struct fabric *fabric, const uint8_t *marks, port_id port, uint64_t lanes)
{
    if (fabric->ports[port].room & lanes)
        return false;
    for (; lanes; lanes &= lanes - 1) {
        if (!marks[channel_at(fabric, port, __builtin_ctzll(lanes))])
            return false;
    }
    return true;
}

static bool waits_for_stuck(const struct fabric *fabric, const uint8_t *marks, channel_id id)
{
    const struct packet *packet = fabric->channels[id].head;
    if (is_inbox(fabric, id))
        return marks[packet->awaits];
    for (uint64_t rest = packet->choices; rest; rest &= rest - 1) {
        if (!all_stuck(fabric, marks, packet->first_choice + __builtin_ctzll(rest),
                       fabric->plan.adaptive[packet->cargo.class]))
            return false;
    }
    return all_stuck(fabric, marks, packet->output, packet->allowed);
}

/* Returns a stuck channel, or -1. */
static channel_id mark_stuck(const struct fabric *fabric, uint8_t *marks)
{
    g_autoptr(GArray) list = g_array_new(false, false, sizeof(channel_id));
    /* A channel that moved since then may have a credit on its way. */
    int64_t settled = fabric->cycle - 1 - fabric->design.credit_cycles;
    for (channel_id id = 0; id < channel_at(fabric, fabric->port_count, 0); id++) {
        const struct channel *channel = &fabric->channels[id];
        if (channel->head && channel->ready < settled && channel->head->steered) {
            marks[id] = STUCK;
            g_array_append_val(list, id);
        }
    }
    channel_id *suspects = (channel_id *)(void *)list->data;
    unsigned count = list->len;
    for (unsigned before = 0; count != before;) {
        before = count;
        count = 0;
        for (unsigned i = 0; i < before; i++) {
            if (waits_for_stuck(fabric, marks, suspects[i]))
                suspects[count++] = suspects[i];
            else
                marks[suspects[i]] = MOVING;
        }
    }
    return count ? suspects[0] : -1;
}

static channel_id awaited_by(const struct fabric *fabric, channel_id id)
{
    const struct packet *packet = fabric->channels[id].head;
    return is_inbox(fabric, id) ? packet->awaits
                                : channel_at(fabric, packet->output, __builtin_ctzll(packet->allowed));
}

static struct blocked_channel describe(const struct fabric *fabric, channel_id id)
{
    port_id port = port_of(fabric, id);
    struct blocked_channel blocked = {kind_of(fabric, port), port,
                                      .class = fabric->channels[id].head->cargo.class};
    if (blocked.kind == PORT_EJECTION)
        blocked.place = (port - fabric->first_ejection) / fabric->design.local_outputs;
    else if (blocked.kind != PORT_LINK)
        blocked.place =
            (port - (blocked.kind == PORT_SOURCE ? fabric->first_source : fabric->first_injection)) /
            fabric->design.local_inputs;
    if (blocked.kind == PORT_LINK || blocked.kind == PORT_INJECTION)
        g_strlcpy(blocked.name, fabric->plan.name[lane_of(fabric, id)], sizeof blocked.name);
    return blocked;
}

GArray *fabric_deadlock(const struct fabric *fabric)
{
    g_autofree uint8_t *marks = g_malloc0(channel_at(fabric, fabric->port_count, 0));
    channel_id first = mark_stuck(fabric, marks);
    if (first < 0)
        return NULL;
    for (; marks[first] != VISITED; first = awaited_by(fabric, first))
        marks[first] = VISITED;
    GArray *cycle = g_array_new(false, false, sizeof(struct blocked_channel));
    for (channel_id id = first; !cycle->len || id != first; id = awaited_by(fabric, id)) {
        struct blocked_channel blocked = describe(fabric, id);
        g_array_append_val(cycle, blocked);
    }
    return cycle;
}
