#include "ipc/profile.h"

#include "pe/trace.h"

#include <string.h>

struct profile *profile_new(void)
{
    struct profile profile = {.accounts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free)};
    return g_memdup2(&profile, sizeof profile);
}

void profile_free(struct profile *profile)
{
    g_clear_pointer(&profile->algorithms, g_array_unref);
    g_hash_table_unref(profile->accounts);
    g_free(profile);
}

static int compare_accounts(const void *left, const void *right)
{
    const struct call_account *a = *(void *const *)left, *b = *(void *const *)right;
    return a->spent_ns != b->spent_ns ? (a->spent_ns < b->spent_ns ? 1 : -1) : strcmp(a->name, b->name);
}

GPtrArray *profile_accounts(const struct profile *profile)
{
    GPtrArray *accounts = g_ptr_array_new();
    GHashTableIter each;
    g_hash_table_iter_init(&each, profile->accounts);
    for (void *account; g_hash_table_iter_next(&each, NULL, &account);)
        g_ptr_array_add(accounts, account);
    g_ptr_array_sort(accounts, compare_accounts);
    return accounts;
}

static void spend(const struct rank *rank, time_ns *total, enum span_kind kind, const char *name,
                  time_ns start, time_ns end)
{
    struct pe *pe = rank->task.pe;
    *total = MIN(*total, TIME_NEVER - (end - start)) + (end - start);
    if (pe->clock->tracer && end > start)
        pe->clock->tracer->span(pe->clock->tracer, pe->number, kind, name, start, end);
}

/* `pending_ns` of what it has computed lies beyond `now`. */
static void settle(struct rank *rank, time_ns now, time_ns pending_ns)
{
    time_ns from = rank->seen_ns, computed_ns = rank->task.computed_ns - rank->seen_computed_ns - pending_ns;
    now = MAX(now, from);
    if (rank->account) {
        time_ns returned = CLAMP(now - computed_ns, from, now);
        spend(rank, &rank->account->spent_ns, SPAN_CALL, rank->account->name, from, returned);
        from = returned;
    }
    spend(rank, &rank->world->profile->compute_ns, SPAN_COMPUTE, "compute", from, now);
    rank->seen_ns = now;
    rank->seen_computed_ns = rank->task.computed_ns;
    rank->account = NULL;
}

void profile_enter(struct rank *rank, const char *call, bool system)
{
    time_ns now = task_now(&rank->task);
    if (!call) {
        /* Only the call is settled, since the rank may be killed before it has paid for the computing. */
        time_ns ahead_ns = MIN(rank->task.computed_ns - rank->seen_computed_ns, now - rank->seen_ns);
        if (rank->account)
            settle(rank, now - ahead_ns, ahead_ns);
        return;
    }
    settle(rank, now, 0);
    GHashTable *accounts = rank->world->profile->accounts;
    rank->account = g_hash_table_lookup(accounts, call);
    if (!rank->account) {
        rank->account = g_memdup2(&(struct call_account){call, system}, sizeof *rank->account);
        g_hash_table_insert(accounts, (void *)call, rank->account);
    }
    rank->account->calls++;
}

void profile_close(struct rank *rank)
{
    if (!rank->task.overran)
        return;
    rank->task.overran = NULL;
    settle(rank, rank->task.pe->clock->now, 0);
}
