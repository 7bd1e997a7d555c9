/* A large fabric misses the host's caches at nearly every step. These ask for a step's memory for many
 * packets at once, so that the misses overlap. They change no result. */
#pragma once

#include "torus/packet/state.h"

enum { GRANTS_AHEAD = 8 };

PREFETCHER void prefetch_ends(const void *start, size_t size)
{
    __builtin_prefetch(start);
    __builtin_prefetch((const char *)start + size - 1);
}

PREFETCHER void prefetch_heads(const struct fabric *fabric, const struct batch *batch)
{
    const struct topology *topology = fabric->topology;
    for (int32_t i = 0; i < batch->count; i++) {
        __builtin_prefetch(&fabric->channels[batch->channels[i]]);
        __builtin_prefetch(&fabric->ports[port_of(fabric, batch->channels[i])]);
    }
    for (int32_t i = 0; i < batch->count; i++) {
        const struct packet *head = fabric->channels[batch->channels[i]].head;
        router_id router = fabric->ports[port_of(fabric, batch->channels[i])].router;
        if (head)
            prefetch_ends(head, sizeof *head);
        if (router >= 0 && topology->dimensions) {
            __builtin_prefetch(&topology->coordinates[router * topology->dimensions]);
            __builtin_prefetch(&topology->grid_links[router * topology->dimensions * 2]);
        }
    }
}

PREFETCHER void prefetch_outputs(const struct fabric *fabric, const struct packet *packet)
{
    __builtin_prefetch(&fabric->ports[packet->output]);
    for (uint64_t rest = packet->choices; rest; rest &= rest - 1)
        __builtin_prefetch(&fabric->ports[packet->first_choice + __builtin_ctzll(rest)]);
}

/* While bid `at` is settled: first what a later bid leaves, and then, for a nearer one, where it goes. */
PREFETCHER void prefetch_grants(const struct fabric *fabric, int32_t at)
{
    if (at + 2 * GRANTS_AHEAD >= fabric->bid_count)
        return;
    const struct bid *far = &fabric->bids[at + 2 * GRANTS_AHEAD], *near = &fabric->bids[at + GRANTS_AHEAD];
    __builtin_prefetch(&fabric->channels[far->channel]);
    __builtin_prefetch(far->gate[1]);
    __builtin_prefetch(&fabric->ports[far->output]);
    const struct packet *head = fabric->channels[near->channel].head;
    if (!near->gate[0] || !head)
        return;
    prefetch_ends(head, sizeof *head);
    __builtin_prefetch(
        &fabric->channels[channel_at(fabric, near->output, 63 - __builtin_clzll(head->allowed))]);
}
