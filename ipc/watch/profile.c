#include "ipc/watch/profile.h"

#include "pe/names.h"
#include "pe/trace.h"

static unsigned hash_site(const void *key)
{
    return (unsigned)((const struct site_account *)key)->site;
}

static gboolean is_same_site(const void *left, const void *right)
{
    const struct site_account *a = left, *b = right;
    return a->site == b->site && (a->name == b->name || !g_strcmp0(a->name, b->name));
}

static unsigned hash_pair(const void *key)
{
    const struct pair_account *pair = key;
    return (unsigned)pair->from * 0x9e3779b1U + (unsigned)pair->to;
}

static gboolean is_same_pair(const void *left, const void *right)
{
    const struct pair_account *a = left, *b = right;
    return a->from == b->from && a->to == b->to;
}

struct profile *profile_new(int32_t size, time_ns start_ns)
{
    struct profile *profile = g_malloc0(sizeof *profile + size * sizeof *profile->ranks);
    *profile = (struct profile){.size = size,
                                .start_ns = start_ns,
                                .site_table = g_hash_table_new(hash_site, is_same_site),
                                .pair_table = g_hash_table_new(hash_pair, is_same_pair),
                                .sites = g_ptr_array_new_with_free_func(g_free),
                                .pairs = g_ptr_array_new_with_free_func(g_free)};
    struct path start = {.end_ns = start_ns, .ready_ns = start_ns, .references = size};
    struct path *shared = g_memdup2(&start, sizeof start);
    for (int32_t i = 0; i < size; i++)
        profile->ranks[i] = (struct rank_account){.peer = -1, .tag = -1, .seen_ns = start_ns, .path = shared};
    return profile;
}

void profile_free(struct profile *profile)
{
    for (int32_t i = 0; i < profile->size; i++) {
        path_release(profile->ranks[i].path);
        timeline_clear(&profile->ranks[i].timeline);
    }
    g_clear_pointer(&profile->algorithms, g_array_unref);
    g_hash_table_unref(profile->site_table);
    g_hash_table_unref(profile->pair_table);
    g_ptr_array_unref(profile->sites);
    g_ptr_array_unref(profile->pairs);
    g_free(profile);
}

/* The account that is like `blank`, which is copied if there is none. */
static void *find_account(GHashTable *table, GPtrArray *list, const void *blank, size_t bytes)
{
    void *account = g_hash_table_lookup(table, blank);
    if (!account) {
        account = g_memdup2(blank, bytes);
        g_hash_table_add(table, account);
        g_ptr_array_add(list, account);
    }
    return account;
}

/* That of the place from which the running rank has come into the emulator. */
static struct site_account *account_here(struct profile *profile, const struct rank *rank, const char *call,
                                         bool system)
{
    const struct gate_call *entry = rank->task.gate.call;
    struct site_account blank = {call, site_of(rank, entry ? rank_call_site(rank, entry) : NULL), NULL,
                                 system};
    return find_account(profile->site_table, profile->sites, &blank, sizeof blank);
}

static void add_time(time_ns *total, time_ns more)
{
    *total = MIN(*total, TIME_NEVER - more) + more;
}

static void follow(struct rank_account *account, struct path *path)
{
    path_release(account->path);
    account->path = path;
}

static void trace_span(const struct rank *rank, const struct rank_account *account, time_ns end)
{
    struct tracer *tracer = rank->task.pe->clock->tracer;
    if (!tracer)
        return;
    const struct site_account *call = account->call;
    struct address process = rank->endpoint.address;
    tracer->rank_span(tracer,
                      &(struct rank_span){.pe = rank->task.pe->number,
                                          .rank = rank->number,
                                          .process = (uint64_t)process.generation << 32 | process.index,
                                          .call = call ? call->name : NULL,
                                          .place = call ? watch_place(rank->world, call->site) : "",
                                          .peer = account->peer,
                                          .tag = account->tag,
                                          .start = account->seen_ns,
                                          .end = end});
}

/* From `seen_ns` until `end` the rank was in its call, for `wait_ns` of it waiting; or else it computed. */
static void record_span(const struct rank *rank, struct rank_account *account, time_ns end, time_ns wait_ns)
{
    const struct site_account *call = account->call;
    if (end <= account->seen_ns)
        return;
    struct span span = {{[RANK_WAITS] = wait_ns}, call, account->peer, account->tag, .calls = call != NULL};
    enum rank_state state = !call ? RANK_COMPUTES : call->system ? RANK_IN_SYSTEM : RANK_TRANSFERS;
    span.spent_ns[state] = end - account->seen_ns - wait_ns;
    timeline_add(&account->timeline, span, rank->world->size);
    trace_span(rank, account, end);
}

static void end_call(const struct rank *rank, struct rank_account *account, time_ns returned)
{
    struct site_account *call = account->call;
    time_ns spent_ns = returned - account->seen_ns;
    /* One that is ended while it is blocked has waited to the last. */
    time_ns ready_ns = rank->wait ? returned : account->path->ready_ns;
    time_ns wait_ns = call->system ? 0 : CLAMP(ready_ns - account->seen_ns, 0, spent_ns);
    add_time(&call->spent_ns, spent_ns);
    add_time(&call->wait_ns, wait_ns);
    add_time(call->system ? &account->system_ns : &account->communication_ns, spent_ns);
    add_time(&account->wait_ns, wait_ns);
    record_span(rank, account, returned, wait_ns);
    struct path part = {.site = call, .end_ns = returned, .ready_ns = returned, .rank = rank->number};
    follow(account, path_extend(account->path, part));
    account->seen_ns = returned;
    account->call = NULL;
    account->peer = account->tag = -1;
}

/* Accounts for all until `now`, when it makes the call `next`, which may be NULL. */
static void settle(const struct rank *rank, struct rank_account *account, time_ns now,
                   struct site_account *next)
{
    time_ns computed_ns = rank->task.computed_ns - account->seen_computed_ns;
    now = MAX(now, account->seen_ns);
    if (account->call)
        end_call(rank, account, CLAMP(now - computed_ns, account->seen_ns, now));
    add_time(&account->compute_ns, now - account->seen_ns);
    record_span(rank, account, now, 0);
    struct path part = {.site = next, .end_ns = now, .ready_ns = now, .rank = rank->number, .computes = true};
    follow(account, path_extend(account->path, part));
    account->seen_ns = now;
    account->seen_computed_ns = account->sampled_computed_ns = rank->task.computed_ns;
}

void profile_enter(struct profile *profile, struct rank *rank, const char *call, bool system)
{
    struct rank_account *account = &profile->ranks[rank->number];
    struct site_account *site = account_here(profile, rank, call, system);
    settle(rank, account, task_now(&rank->task), site);
    account->call = site;
    site->calls++;
}

void profile_sample(struct profile *profile, struct rank *rank)
{
    struct rank_account *account = &profile->ranks[rank->number];
    time_ns now = task_now(&rank->task), computed_ns = rank->task.computed_ns;
    /* Only the call is settled, since the rank may be killed before it has paid for the computing. */
    if (account->call)
        end_call(rank, account, MAX(account->seen_ns, now - (computed_ns - account->seen_computed_ns)));
    add_time(&account_here(profile, rank, NULL, false)->spent_ns, computed_ns - account->sampled_computed_ns);
    account->sampled_computed_ns = computed_ns;
}

void profile_close(struct profile *profile, struct rank *rank)
{
    struct rank_account *account = &profile->ranks[rank->number];
    if (rank->task.pe && !account->is_closed)
        settle(rank, account, rank->task.pe->clock->now, NULL);
    account->is_closed = true;
}

/* A rank that is ahead of the clock may be woken by a message that came before it needed it. */
void profile_wake(struct profile *profile, const struct rank *rank)
{
    struct rank_account *account = &profile->ranks[rank->number];
    if (profile->cause && rank->task.pe->clock->now > account->blocked_ns)
        follow(account, path_hold(profile->cause));
}

void profile_meeting(struct profile *profile, const struct world *world)
{
    const struct rank_account *last = NULL;
    for (int32_t i = 0; i < profile->size; i++) {
        bool is_there = world->ranks[i].wait || &world->ranks[i].task == current_task;
        if (is_there && (!last || profile->ranks[i].seen_ns > last->seen_ns))
            last = &profile->ranks[i];
    }
    for (int32_t i = 0; last && i < profile->size; i++) {
        if (world->ranks[i].wait || &world->ranks[i].task == current_task)
            follow(&profile->ranks[i], path_hold(last->path));
    }
}

/* A collective or a rendezvous goes on by itself, so what a rank sends may be due to a message, not a call.
 */
struct path *profile_path_to_send(const struct profile *profile, const struct rank *rank, time_ns when)
{
    const struct rank_account *account = &profile->ranks[rank->number];
    bool is_own = account->seen_ns >= rank->task.pe->clock->now && account->seen_ns <= when;
    struct path *before = profile->cause && !is_own ? profile->cause : account->path;
    struct site_account *site = account->call ? account->call : before->site;
    return path_extend(
        before,
        (struct path){.site = site, .end_ns = when, .ready_ns = before->ready_ns, .rank = rank->number});
}

void profile_data(struct profile *profile, const struct rank *from, int32_t to, int64_t bytes)
{
    struct rank_account *account = &profile->ranks[from->number];
    struct pair_account *pair = find_account(profile->pair_table, profile->pairs,
                                             &(struct pair_account){from->number, to}, sizeof *pair);
    pair->messages++;
    pair->bytes += bytes;
    account->sent_bytes += bytes;
    if (account->call)
        account->call->sent_bytes += bytes;
}

void profile_name_places(struct profile *profile, struct world *world)
{
    for (int32_t i = 0; i < profile->size; i++)
        profile_close(profile, &world->ranks[i]);
    for (unsigned i = 0; i < profile->sites->len; i++) {
        struct site_account *site = profile->sites->pdata[i];
        if (site->name) {
            site->place = watch_place(world, site->site);
            continue;
        }
        /* Samples fall in very many places, so they are named by the symbol table alone. */
        size_t offset = site->site & SITE_OFFSET_MASK;
        const struct module *module = program_module_at(site_image(world, site->site)->program, offset);
        size_t into;
        const char *name =
            module ? module_symbol_at(module, STT_FUNC, offset - 1 - module->offset, &into) : NULL;
        g_autofree char *function = name ? g_strndup(name, strcspn(name, ".")) : g_strdup("a library");
        site->place = name_intern(function);
    }
}

const struct path *profile_critical_path(const struct profile *profile, int32_t *last)
{
    *last = 0;
    for (int32_t i = 1; i < profile->size; i++) {
        if (profile->ranks[i].path->end_ns > profile->ranks[*last].path->end_ns)
            *last = i;
    }
    return profile->ranks[*last].path;
}
