/* Processor sharing, worked out only when something changes. A quiet burst that has the CPU to itself needs
 * no event at all, which is what lets a task block without first waiting for the clock. */
#include "pe/cpu.h"

int32_t cpu_weight(int nice)
{
    return NICE_MOST + 1 - nice;
}

static int32_t total_weight(const struct pe *pe)
{
    int32_t total = 0;
    for (const struct burst *burst = pe->bursts; burst; burst = burst->next)
        total += burst->left_ns ? burst->weight : 0;
    return total;
}

/* Reading the account must not change it, so shares are rounded from absolute times, not from differences. */
static time_ns share(time_ns from, time_ns to, int32_t weight, int32_t total)
{
    if (weight == total)
        return to - from;
    return (time_ns)((__int128)to * weight / total - (__int128)from * weight / total);
}

static time_ns account_ns(const struct hold_account *account, time_ns now)
{
    return account->held_ns + account->count * now;
}

/* The time for which it has been held since the last call. */
static time_ns take_held_ns(struct pe *pe, time_ns now)
{
    time_ns before_ns = pe->held_ns;
    pe->held_ns = account_ns(&pe->holds->whole, now) +
                  account_ns(&pe->holds->each[(uint32_t)pe->number % HOLD_GROUP_PES], now);
    return pe->held_ns - before_ns;
}

static void note_busy(struct pe *pe)
{
    pe->holds->may_be_busy |= UINT64_C(1) << (uint32_t)pe->number % HOLD_GROUP_PES;
}

/* A PE that is busy is settled at each change of its holds, so it was held for all of this time or for none.
 */
void cpu_settle(struct pe *pe)
{
    time_ns now = pe->clock->now, from = CLAMP(pe->system_until_ns, pe->settled_ns, now), longest = 0;
    time_ns system_ns = from - pe->settled_ns, held_ns = take_held_ns(pe, now);
    pe->system_ns += system_ns;
    pe->settled_ns = now;
    int32_t total = total_weight(pe);
    for (struct burst *burst = pe->bursts; burst; burst = burst->next) {
        if (!burst->left_ns)
            continue;
        time_ns used = MIN(burst->left_ns, share(from, now, burst->weight, total));
        burst->left_ns -= used;
        longest = burst->weight == total ? used : now - from;
    }
    pe->user_ns += held_ns ? held_ns - system_ns : longest;
}

static void burst_ended(struct work *work)
{
    struct burst *burst = OWNER(work, struct burst, work);
    burst_stop(burst);
    burst->left_ns = 0;
    if (!burst->quiet)
        burst->done(burst);
}

static void plan(struct pe *pe)
{
    time_ns from = MAX(pe->clock->now, pe->system_until_ns);
    int32_t total = total_weight(pe);
    for (struct burst *burst = pe->bursts; burst; burst = burst->next) {
        bool alone = burst->weight == total || !burst->left_ns;
        if (burst->quiet && alone) {
            work_cancel(&burst->work);
            continue;
        }
        __int128 length = alone ? burst->left_ns : (__int128)burst->left_ns * total / burst->weight;
        work_schedule(&burst->work, pe, from + (time_ns)MIN(length, TIME_NEVER - 1 - from));
    }
}

static void start_on_own_core(struct burst *burst, struct pe *pe)
{
    time_ns now = burst->started_ns = pe->clock->now;
    burst->pe = pe;
    burst->work.run = burst_ended;
    if (!burst->quiet)
        work_schedule(&burst->work, pe, now + MIN(burst->left_ns, TIME_NEVER - 1 - now));
}

void burst_take_own_core(struct burst *burst)
{
    struct pe *pe = burst->pe;
    burst_stop(burst);
    burst->has_own_core = true;
    burst_start(burst, pe);
}

void burst_start(struct burst *burst, struct pe *pe)
{
    g_assert(!burst->pe);
    if (burst->has_own_core) {
        start_on_own_core(burst, pe);
        return;
    }
    cpu_settle(pe);
    note_busy(pe);
    struct burst **end = &pe->bursts;
    while (*end)
        end = &(*end)->next;
    *end = burst;
    burst->next = NULL;
    burst->pe = pe;
    burst->work.run = burst_ended;
    plan(pe);
}

void burst_stop(struct burst *burst)
{
    struct pe *pe = burst->pe;
    if (!pe)
        return;
    if (burst->has_own_core) {
        burst->left_ns -= MIN(burst->left_ns, pe->clock->now - burst->started_ns);
        burst->pe = NULL;
        work_cancel(&burst->work);
        return;
    }
    cpu_settle(pe);
    struct burst **link = &pe->bursts;
    while (*link != burst)
        link = &(*link)->next;
    *link = burst->next;
    burst->pe = NULL;
    work_cancel(&burst->work);
    if (pe->bursts)
        plan(pe);
}

time_ns cpu_system(struct pe *pe, time_ns cost_ns)
{
    cpu_settle(pe);
    note_busy(pe);
    pe->system_until_ns = MAX(pe->clock->now, pe->system_until_ns) + cost_ns;
    if (pe->bursts)
        plan(pe);
    return pe->system_until_ns;
}

void cpu_drop_system(struct pe *pe)
{
    cpu_settle(pe);
    pe->system_until_ns = pe->clock->now;
    plan(pe);
}

/* `pes` are the group's. */
static void settle_busy(struct hold_group *group, struct pe *pes)
{
    for (uint64_t busy = group->may_be_busy; busy; busy &= busy - 1) {
        int index = __builtin_ctzll(busy);
        struct pe *pe = &pes[index];
        cpu_settle(pe);
        if (!pe->bursts && pe->system_until_ns <= pe->clock->now)
            group->may_be_busy &= ~(UINT64_C(1) << index);
    }
}

static void change_holds(struct hold_account *account, int32_t change, time_ns now)
{
    account->count += change;
    account->held_ns -= change * now;
}

void cpu_hold(struct pe_array *array, int32_t first, int32_t count, int32_t change)
{
    time_ns now = array->pes->clock->now;
    for (int32_t end = first + count, part; first < end; first += part) {
        struct hold_group *group = &array->holds[first / HOLD_GROUP_PES];
        int32_t index = first % HOLD_GROUP_PES;
        part = MIN(end - first, HOLD_GROUP_PES - index);
        settle_busy(group, &array->pes[first - index]);
        if (part == HOLD_GROUP_PES)
            change_holds(&group->whole, change, now);
        for (int32_t i = index; part < HOLD_GROUP_PES && i < index + part; i++)
            change_holds(&group->each[i], change, now);
    }
}

int32_t cpu_load(struct pe *pe)
{
    int32_t load = 0;
    cpu_settle(pe);
    for (const struct burst *burst = pe->bursts; burst; burst = burst->next)
        load += burst->left_ns > 0;
    return load;
}
