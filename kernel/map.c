#include "kernel/map.h"

static bool any_down(struct node *const *nodes, int32_t count)
{
    bool down = false;
    for (int32_t i = 0; i < count; i++)
        down |= nodes[i]->down;
    return down;
}

static void reset(struct machine *machine)
{
    const struct layout *layout = &machine->layout;
    for (node_id i = 0; i < machine->count; i++) {
        struct node *node = machine->map[i] = &machine->nodes[i];
        node->role = i < layout->apps ? ROLE_APP : i < layout->apps + layout->commands ? ROLE_CMD : ROLE_OS;
        node->spare = i >= layout->first_spare && i < layout->first_spare + layout->spares;
        node->down = node->broken;
        node->stand_in = node;
    }
}

static void replace_faulty_groups(struct machine *machine)
{
    const struct layout *layout = &machine->layout;
    struct node **map = machine->map;
    logical_pe spare = layout->first_spare, spares_end = spare + layout->spares;
    for (logical_pe group = 0; group < layout->apps; group += SPARE_GROUP) {
        int32_t in_pool = MIN(SPARE_GROUP, layout->apps - group);
        if (!any_down(map + group, in_pool))
            continue;
        while (spare < spares_end && any_down(map + spare, SPARE_GROUP))
            spare += SPARE_GROUP;
        for (int32_t i = 0; i < in_pool; i++)
            map[group + i]->role = ROLE_CMD;
        for (int32_t i = 0; spare < spares_end && i < SPARE_GROUP; i++) {
            struct node *fresh = map[spare + i];
            map[spare + i] = map[group + i];
            map[group + i] = fresh;
            fresh->role = i < in_pool ? ROLE_APP : ROLE_CMD;
            fresh->spare = false;
        }
        spare += SPARE_GROUP;
    }
}

/* The highest-numbered PE that is up, preferring a command PE that is no spare, then a spare, then an OS PE.
 */
static struct node *find_stand_in(const struct machine *machine)
{
    struct node *best = NULL;
    int least = INT_MAX;
    for (logical_pe i = machine->count; i--;) {
        struct node *node = machine->map[i];
        int cost = node->role == ROLE_CMD ? node->spare : node->role == ROLE_OS ? 2 : 3;
        if (!node->down && cost < least) {
            least = cost;
            best = node;
        }
    }
    return best;
}

static void replace_os_pes(struct machine *machine)
{
    for (node_id i = machine_first_os(machine); i < machine->count; i++) {
        struct node *other = machine->nodes[i].down ? find_stand_in(machine) : NULL;
        if (!other)
            continue;
        machine->nodes[i].stand_in = other;
        other->role = ROLE_OS;
        other->spare = false;
    }
}

/* By role, with the dead at the top, and otherwise in the order that they stand in. */
static void renumber(struct machine *machine)
{
    enum { DEAD = ROLE_OS + 1 };
    g_autofree struct node **old = g_memdup2(machine->map, machine->count * sizeof(void *));
    logical_pe next = 0;
    for (int place = ROLE_APP; place <= DEAD; place++) {
        for (int32_t i = 0; i < machine->count; i++) {
            if ((old[i]->down ? DEAD : (int)old[i]->role) != place)
                continue;
            machine->map[next] = old[i];
            old[i]->logical = next++;
        }
        if (place == ROLE_APP)
            machine->pool_size = next;
    }
}

static void count_in_order(struct machine *machine)
{
    for (logical_pe i = machine->count; i--;) {
        struct node *node = machine->map[i];
        node->in_order = i + 1 < machine->count && machine->map[i + 1] == node + 1 ? node[1].in_order + 1 : 1;
    }
}

void map_compute(struct machine *machine)
{
    reset(machine);
    replace_faulty_groups(machine);
    replace_os_pes(machine);
    renumber(machine);
    count_in_order(machine);
}
