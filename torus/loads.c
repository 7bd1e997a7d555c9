#include "torus/loads.h"

enum { MOST_ACCOUNTS = 256, MOST_ACCOUNTED_LINKS = 1 << 23 };

void ledger_init(struct link_ledger *ledger, int32_t link_count)
{
    *ledger = (struct link_ledger){
        link_count, {g_new0(struct link_load, link_count + 1)}, g_ptr_array_new_with_free_func(g_free)};
}

static struct link_account *account_at(const struct link_ledger *ledger, unsigned index)
{
    return ledger->accounts->pdata[index];
}

void ledger_clear(struct link_ledger *ledger)
{
    for (unsigned i = ledger->merged; i < ledger->accounts->len; i++)
        g_free(account_at(ledger, i)->loads);
    g_ptr_array_unref(ledger->accounts);
    g_free(ledger->common.loads);
}

static void add_loads(struct link_load *sum, const struct link_load *loads, int32_t link_count)
{
    for (link_id link = 0; link < link_count; link++) {
        sum[link].bytes += loads[link].bytes;
        sum[link].flits += loads[link].flits;
    }
}

static struct link_account *find_account(const struct link_ledger *ledger, int32_t owner)
{
    for (unsigned i = ledger->merged; i < ledger->accounts->len; i++) {
        if (account_at(ledger, i)->owner == owner)
            return account_at(ledger, i);
    }
    return NULL;
}

struct link_account *ledger_account(struct link_ledger *ledger, int32_t owner)
{
    struct link_account *account = find_account(ledger, owner);
    if (account)
        return account;
    unsigned most = CLAMP(MOST_ACCOUNTED_LINKS / (ledger->link_count + 1), 2, MOST_ACCOUNTS);
    if (ledger->accounts->len - ledger->merged == most) {
        struct link_account *oldest = account_at(ledger, ledger->merged++);
        add_loads(ledger->common.loads, oldest->loads, ledger->link_count);
        g_free(oldest->loads);
        oldest->loads = ledger->common.loads;
    }
    account = g_new(struct link_account, 1);
    *account = (struct link_account){g_new0(struct link_load, ledger->link_count + 1), owner};
    g_ptr_array_add(ledger->accounts, account);
    return account;
}

const struct link_load *ledger_loads_of(const struct link_ledger *ledger, int32_t owner)
{
    const struct link_account *account = find_account(ledger, owner);
    return account ? account->loads : NULL;
}

struct link_load *ledger_total(const struct link_ledger *ledger)
{
    struct link_load *total = g_memdup2(ledger->common.loads, (ledger->link_count + 1) * sizeof *total);
    for (unsigned i = ledger->merged; i < ledger->accounts->len; i++)
        add_loads(total, account_at(ledger, i)->loads, ledger->link_count);
    return total;
}
