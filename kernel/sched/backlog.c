/* Applications of one size share a shelf: a treap in queue order, in which each entry knows the shortest
 * estimate under it. Where priority goes by user, each user has a rack of shelves; otherwise there is one. */
#include "kernel/sched/backlog.h"

#include "kernel/sched/policy.h"
#include "pe/random.h"

struct key {
    double priority;
    int32_t apid;
};

struct entry {
    struct key key; /* its priority is 0 where that goes by user */
    uint32_t weight;
    time_ns estimate_ns, shortest_ns;
    struct app *app;
    struct entry *child[2];
};

/* It repeats what a search needs to pass it by. */
struct shelf {
    int32_t size;
    struct key first_key;
    time_ns first_estimate_ns, shortest_ns;
    struct entry *root, *first;
};

struct rack {
    const char *user;
    GArray *shelves; /* by size */
};

GArray *backlog_new(void)
{
    return g_array_new(false, false, sizeof(struct rack));
}

static inline bool precedes(struct key a, struct key b)
{
    return a.priority != b.priority ? a.priority < b.priority : a.apid < b.apid;
}

static struct entry *refresh(struct entry *entry)
{
    entry->shortest_ns = entry->estimate_ns;
    for (int side = 0; side < 2; side++) {
        if (entry->child[side])
            entry->shortest_ns = MIN(entry->shortest_ns, entry->child[side]->shortest_ns);
    }
    return entry;
}

static struct entry *insert(struct entry *root, struct entry *entry)
{
    if (!root)
        return entry;
    int side = precedes(root->key, entry->key);
    struct entry *child = root->child[side] = insert(root->child[side], entry);
    if (child->weight <= root->weight)
        return refresh(root);
    root->child[side] = child->child[!side];
    child->child[!side] = refresh(root);
    return refresh(child);
}

static struct entry *join(struct entry *low, struct entry *high)
{
    if (!low || !high)
        return low ? low : high;
    if (low->weight > high->weight) {
        low->child[1] = join(low->child[1], high);
        return refresh(low);
    }
    high->child[0] = join(low, high->child[0]);
    return refresh(high);
}

static struct entry *erase(struct entry *root, struct key key)
{
    if (root->key.apid == key.apid) {
        g_autofree struct entry *gone = root;
        return join(gone->child[0], gone->child[1]);
    }
    int side = precedes(root->key, key);
    root->child[side] = erase(root->child[side], key);
    return refresh(root);
}

static const struct entry *first_after(const struct entry *root, struct key after, time_ns longest)
{
    for (; root && root->shortest_ns <= longest; root = root->child[1]) {
        if (!precedes(after, root->key))
            continue;
        const struct entry *earlier = first_after(root->child[0], after, longest);
        if (earlier || root->estimate_ns <= longest)
            return earlier ? earlier : root;
    }
    return NULL;
}

static struct rack *find_rack(const struct grm *grm, const struct app *app)
{
    const char *user = grm->rules.policy->by_user ? app->user : NULL;
    unsigned at = 0;
    while (at < grm->backlog->len && g_array_index(grm->backlog, struct rack, at).user != user)
        at++;
    if (at == grm->backlog->len)
        g_array_append_vals(grm->backlog,
                            &(struct rack){user, g_array_new(false, false, sizeof(struct shelf))}, 1);
    return &g_array_index(grm->backlog, struct rack, at);
}

static struct shelf *find_shelf(GArray *shelves, int32_t size)
{
    unsigned low = 0, high = shelves->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(shelves, struct shelf, middle).size < size)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == shelves->len || g_array_index(shelves, struct shelf, low).size != size)
        g_array_insert_vals(shelves, low, &(struct shelf){size}, 1);
    return &g_array_index(shelves, struct shelf, low);
}

static void set_root(struct shelf *shelf, struct entry *root)
{
    shelf->root = root;
    shelf->shortest_ns = root->shortest_ns;
    while (root->child[0])
        root = root->child[0];
    shelf->first = root;
    shelf->first_key = root->key;
    shelf->first_estimate_ns = root->estimate_ns;
}

static struct key key_on_shelf(const struct grm *grm, const struct app *app)
{
    return (struct key){grm->rules.policy->by_user ? 0 : grm_priority(grm, app), app->apid};
}

void backlog_add(struct grm *grm, struct app *app)
{
    if (app->in_backlog || app->stranded || app->state != APP_QUEUED || app->on_command_pe)
        return;
    app->in_backlog = true;
    struct entry *entry = g_new(struct entry, 1);
    *entry = (struct entry){key_on_shelf(grm, app), (uint32_t)random_next(&(struct random){app->apid}),
                            app->estimate_ns, app->estimate_ns, app};
    struct shelf *shelf = find_shelf(find_rack(grm, app)->shelves, app->size);
    set_root(shelf, insert(shelf->root, entry));
}

void backlog_remove(struct grm *grm, struct app *app)
{
    if (!app->in_backlog)
        return;
    app->in_backlog = false;
    struct rack *rack = find_rack(grm, app);
    struct shelf *shelf = find_shelf(rack->shelves, app->size);
    struct entry *root = erase(shelf->root, key_on_shelf(grm, app));
    if (root) {
        set_root(shelf, root);
    } else if (rack->shelves->len > 1) {
        g_array_remove_index(rack->shelves, shelf - (struct shelf *)rack->shelves->data);
    } else {
        g_array_unref(rack->shelves);
        g_array_remove_index(grm->backlog, rack - (struct rack *)grm->backlog->data);
    }
}

/* The first between the two keys. */
static const struct entry *search_rack(const GArray *shelves, struct key after, struct key before,
                                       struct backlog_filter filter)
{
    const struct entry *first = NULL;
    const struct shelf *shelf = (const struct shelf *)shelves->data, *end = shelf + shelves->len;
    for (; shelf < end && shelf->size <= filter.size; shelf++) {
        time_ns longest = shelf->size <= filter.long_size ? TIME_NEVER : filter.estimate_ns;
        if (shelf->shortest_ns > longest || !precedes(shelf->first_key, before))
            continue;
        bool at_once = shelf->first_estimate_ns <= longest && precedes(after, shelf->first_key);
        const struct entry *entry = at_once ? shelf->first : first_after(shelf->root, after, longest);
        if (at_once || (entry && precedes(entry->key, before))) {
            before = at_once ? shelf->first_key : entry->key;
            first = entry;
        }
    }
    return first;
}

struct app *backlog_next(const struct grm *grm, const struct app *after, struct backlog_filter filter)
{
    const struct key from =
        after ? (struct key){grm_priority(grm, after), after->apid} : (struct key){-INFINITY};
    struct key least = {INFINITY};
    struct app *first = NULL;
    for (unsigned i = 0; i < grm->backlog->len; i++) {
        const GArray *shelves = g_array_index(grm->backlog, struct rack, i).shelves;
        const struct shelf *smallest = &g_array_index(shelves, struct shelf, 0);
        if (smallest->size > filter.size)
            continue;
        double shared = grm->rules.policy->by_user ? grm_priority(grm, smallest->root->app) : 0;
        if (shared > least.priority || (grm->rules.policy->by_user && shared < from.priority))
            continue;
        const struct entry *entry = search_rack(shelves, (struct key){from.priority - shared, from.apid},
                                                (struct key){least.priority - shared, least.apid}, filter);
        if (entry) {
            least = (struct key){entry->key.priority + shared, entry->key.apid};
            first = entry->app;
        }
    }
    return first;
}
