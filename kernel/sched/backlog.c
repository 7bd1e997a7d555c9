/* Applications of one size share a queue: a treap in queue order, in which each entry knows the shortest
 * estimate under it. Where priority goes by user, each user has a set of these; otherwise there is one set.
 * Each partition has its own sets. */
#include "kernel/sched/backlog.h"

#include "kernel/sched/policy.h"
#include "pe/random.h"

struct queue_key {
    double priority;
    int32_t apid;
};

struct queue_entry {
    struct queue_key key; /* its priority is 0 where that goes by user */
    uint32_t weight;
    time_ns estimate_ns, shortest_ns;
    struct app *app;
    struct queue_entry *child[2];
};

/* It repeats what a search needs to pass it by. */
struct size_queue {
    int32_t size;
    struct queue_key first_key;
    time_ns first_estimate_ns, shortest_ns;
    struct queue_entry *root, *first;
};

struct user_queues {
    const char *user;
    const struct partition *partition;
    GArray *queues; /* by size */
};

GArray *backlog_new(void)
{
    return g_array_new(false, false, sizeof(struct user_queues));
}

static inline bool precedes(struct queue_key a, struct queue_key b)
{
    return a.priority != b.priority ? a.priority < b.priority : a.apid < b.apid;
}

static struct queue_entry *refresh(struct queue_entry *entry)
{
    entry->shortest_ns = entry->estimate_ns;
    for (int side = 0; side < 2; side++) {
        if (entry->child[side])
            entry->shortest_ns = MIN(entry->shortest_ns, entry->child[side]->shortest_ns);
    }
    return entry;
}

static struct queue_entry *insert(struct queue_entry *root, struct queue_entry *entry)
{
    if (!root)
        return entry;
    int side = precedes(root->key, entry->key);
    struct queue_entry *child = root->child[side] = insert(root->child[side], entry);
    if (child->weight <= root->weight)
        return refresh(root);
    root->child[side] = child->child[!side];
    child->child[!side] = refresh(root);
    return refresh(child);
}

static struct queue_entry *join(struct queue_entry *low, struct queue_entry *high)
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

static struct queue_entry *erase(struct queue_entry *root, struct queue_key key)
{
    if (root->key.apid == key.apid) {
        g_autofree struct queue_entry *gone = root;
        return join(gone->child[0], gone->child[1]);
    }
    int side = precedes(root->key, key);
    root->child[side] = erase(root->child[side], key);
    return refresh(root);
}

static const struct queue_entry *first_after(const struct queue_entry *root, struct queue_key after,
                                             time_ns longest)
{
    for (; root && root->shortest_ns <= longest; root = root->child[1]) {
        if (!precedes(after, root->key))
            continue;
        const struct queue_entry *earlier = first_after(root->child[0], after, longest);
        if (earlier || root->estimate_ns <= longest)
            return earlier ? earlier : root;
    }
    return NULL;
}

static struct user_queues *find_user_queues(const struct grm *grm, const struct app *app)
{
    const char *user = grm->rules.policy->by_user ? app->user : NULL;
    const struct partition *partition = site_partition_of(&grm->site, app);
    const struct user_queues *sets = (const struct user_queues *)grm->backlog->data;
    unsigned at = 0;
    while (at < grm->backlog->len && (sets[at].user != user || sets[at].partition != partition))
        at++;
    if (at == grm->backlog->len)
        g_array_append_vals(
            grm->backlog,
            &(struct user_queues){user, partition, g_array_new(false, false, sizeof(struct size_queue))}, 1);
    return &g_array_index(grm->backlog, struct user_queues, at);
}

static struct size_queue *find_size_queue(GArray *queues, int32_t size)
{
    unsigned low = 0, high = queues->len;
    while (low < high) {
        unsigned middle = (low + high) / 2;
        if (g_array_index(queues, struct size_queue, middle).size < size)
            low = middle + 1;
        else
            high = middle;
    }
    if (low == queues->len || g_array_index(queues, struct size_queue, low).size != size)
        g_array_insert_vals(queues, low, &(struct size_queue){size}, 1);
    return &g_array_index(queues, struct size_queue, low);
}

static void set_root(struct size_queue *size_queue, struct queue_entry *root)
{
    size_queue->root = root;
    size_queue->shortest_ns = root->shortest_ns;
    while (root->child[0])
        root = root->child[0];
    size_queue->first = root;
    size_queue->first_key = root->key;
    size_queue->first_estimate_ns = root->estimate_ns;
}

static struct queue_key key_on_size_queue(const struct grm *grm, const struct app *app)
{
    return (struct queue_key){grm->rules.policy->by_user ? 0 : grm_priority(grm, app), app->apid};
}

void backlog_add(struct grm *grm, struct app *app)
{
    if (app->in_backlog || app->stranded || app->state != APP_QUEUED || app->on_command_pe)
        return;
    app->in_backlog = true;
    struct queue_entry *entry = g_new(struct queue_entry, 1);
    *entry =
        (struct queue_entry){key_on_size_queue(grm, app), (uint32_t)random_next(&(struct random){app->apid}),
                             app->estimate_ns, app->estimate_ns, app};
    struct size_queue *size_queue = find_size_queue(find_user_queues(grm, app)->queues, app->size);
    set_root(size_queue, insert(size_queue->root, entry));
}

void backlog_remove(struct grm *grm, struct app *app)
{
    if (!app->in_backlog)
        return;
    app->in_backlog = false;
    struct user_queues *user_queues = find_user_queues(grm, app);
    struct size_queue *size_queue = find_size_queue(user_queues->queues, app->size);
    struct queue_entry *root = erase(size_queue->root, key_on_size_queue(grm, app));
    if (root) {
        set_root(size_queue, root);
    } else if (user_queues->queues->len > 1) {
        g_array_remove_index(user_queues->queues,
                             size_queue - (struct size_queue *)user_queues->queues->data);
    } else {
        g_array_unref(user_queues->queues);
        g_array_remove_index(grm->backlog, user_queues - (struct user_queues *)grm->backlog->data);
    }
}

/* The first between the two keys. */
static const struct queue_entry *search_user_queues(const GArray *queues, struct queue_key after,
                                                    struct queue_key before, struct backlog_filter filter)
{
    const struct queue_entry *first = NULL;
    const struct size_queue *size_queue = (const struct size_queue *)queues->data,
                            *end = size_queue + queues->len;
    for (; size_queue < end && size_queue->size <= filter.size; size_queue++) {
        time_ns longest = size_queue->size <= filter.long_size ? TIME_NEVER : filter.estimate_ns;
        if (size_queue->shortest_ns > longest || !precedes(size_queue->first_key, before))
            continue;
        bool at_once = size_queue->first_estimate_ns <= longest && precedes(after, size_queue->first_key);
        const struct queue_entry *entry =
            at_once ? size_queue->first : first_after(size_queue->root, after, longest);
        if (at_once || (entry && precedes(entry->key, before))) {
            before = at_once ? size_queue->first_key : entry->key;
            first = entry;
        }
    }
    return first;
}

/* Within one tier of partitions. */
static struct app *next_in_tier(const struct grm *grm, int32_t tier, const struct app *after,
                                struct backlog_filter filter)
{
    const struct queue_key from =
        after ? (struct queue_key){grm_priority(grm, after), after->apid} : (struct queue_key){-INFINITY};
    struct queue_key least = {INFINITY};
    struct app *first = NULL;
    for (unsigned i = 0; i < grm->backlog->len; i++) {
        const struct user_queues *set = &g_array_index(grm->backlog, struct user_queues, i);
        const GArray *queues = set->queues;
        const struct size_queue *smallest = &g_array_index(queues, struct size_queue, 0);
        if (smallest->size > filter.size || partition_tier(set->partition) != tier ||
            !site_is_at(&grm->site, set->partition))
            continue;
        double shared = grm->rules.policy->by_user ? grm_priority(grm, smallest->root->app) : 0;
        if (grm->rules.policy->by_user && (shared > least.priority || shared < from.priority))
            continue;
        const struct queue_entry *entry =
            search_user_queues(queues, (struct queue_key){from.priority - shared, from.apid},
                               (struct queue_key){least.priority - shared, least.apid}, filter);
        if (entry) {
            least = (struct queue_key){entry->key.priority + shared, entry->key.apid};
            first = entry->app;
        }
    }
    return first;
}

/* The highest below that one in which anything waits, or -1. */
static int32_t tier_below(const struct grm *grm, int32_t above)
{
    int32_t highest = -1;
    for (unsigned i = 0; i < grm->backlog->len; i++) {
        int32_t tier = partition_tier(g_array_index(grm->backlog, struct user_queues, i).partition);
        highest = tier < above ? MAX(highest, tier) : highest;
    }
    return highest;
}

struct app *backlog_next(const struct grm *grm, const struct app *after, struct backlog_filter filter)
{
    if (!grm->site.tiered)
        return next_in_tier(grm, partition_tier(NULL), after, filter);
    struct app *first = NULL;
    int32_t tier = after ? partition_tier(site_partition_of(&grm->site, after)) : tier_below(grm, INT32_MAX);
    for (; !first && tier >= 0; tier = tier_below(grm, tier), after = NULL)
        first = next_in_tier(grm, tier, after, filter);
    return first;
}
