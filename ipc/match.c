#include "ipc/match.h"

/* So few are quicker to search in order than to hash. */
enum { FEW = 12 };

static unsigned wildness(const struct match_key *key)
{
    return (key->source == MATCH_ANY ? WILD_SOURCE : 0) | (key->tag == MATCH_ANY ? WILD_TAG : 0);
}

/* The key of the receives of that kind that a message would match. */
static struct match_key widen(const struct match_key *key, unsigned wild)
{
    return (struct match_key){key->context, wild & WILD_SOURCE ? MATCH_ANY : key->source,
                              wild & WILD_TAG ? MATCH_ANY : key->tag};
}

static struct chain *bucket_of(const struct match_table *table, struct match_key key)
{
    uint64_t word = key.context ^ ((uint64_t)(uint32_t)key.source << 32 | (uint32_t)key.tag);
    word = (word ^ word >> 29) * UINT64_C(0x9e3779b97f4a7c15);
    return &table->buckets[word >> 32 & table->mask];
}

static void table_init(struct match_table *table)
{
    *table = (struct match_table){.buckets = &table->first};
    list_init(&table->first);
}

static void table_destroy(struct match_table *table)
{
    if (table->buckets != &table->first)
        g_free(table->buckets);
}

/* An item's key is `key_distance` bytes before its link. Items of one key keep their order. */
static void grow(struct match_table *table, size_t key_distance, unsigned wild)
{
    struct chain *old = table->buckets;
    uint32_t count = table->mask + 1;
    table->mask = 8 * count - 1;
    table->buckets = g_new(struct chain, table->mask + 1);
    for (uint32_t i = 0; i <= table->mask; i++)
        list_init(&table->buckets[i]);
    for (uint32_t i = 0; i < count; i++) {
        for (struct chain *next, *link = old[i].next; link != &old[i]; link = next) {
            next = link->next;
            list_append(bucket_of(table, widen((void *)((char *)link - key_distance), wild)), link);
        }
    }
    if (old != &table->first)
        g_free(old);
}

static inline void table_add(struct match_table *table, const struct match_key *key, struct chain *link,
                             unsigned wild)
{
    if (G_UNLIKELY(++table->count > 2 * table->mask + FEW))
        grow(table, (size_t)((char *)link - (const char *)key), wild);
    list_append(bucket_of(table, widen(key, wild)), link);
}

static struct arrival *arrival_of(struct chain *link, unsigned wild)
{
    return OWNER(link - wild, struct arrival, links);
}

void matcher_init(struct matcher *matcher)
{
    *matcher = (struct matcher){.in_use = 1 << WILD_BOTH};
    table_init(&matcher->receives);
    for (int wild = 0; wild < WILD_KINDS; wild++)
        table_init(&matcher->messages[wild]);
}

void matcher_destroy(struct matcher *matcher, void (*discard)(struct arrival *message))
{
    const struct match_table *all = &matcher->messages[WILD_BOTH];
    for (uint32_t i = 0; i <= all->mask; i++) {
        for (struct chain *next, *link = all->buckets[i].next; link != &all->buckets[i]; link = next) {
            next = link->next;
            discard(arrival_of(link, WILD_BOTH));
        }
    }
    table_destroy(&matcher->receives);
    for (int wild = 0; wild < WILD_KINDS; wild++)
        table_destroy(&matcher->messages[wild]);
}

void matcher_add_receive(struct matcher *matcher, struct posted *receive)
{
    receive->order = matcher->posted++;
    matcher->receive_counts[wildness(&receive->key)]++;
    table_add(&matcher->receives, &receive->key, &receive->link, 0);
}

void matcher_remove_receive(struct matcher *matcher, struct posted *receive)
{
    matcher->receive_counts[wildness(&receive->key)]--;
    matcher->receives.count--;
    list_remove(&receive->link);
}

/* A message fits receives of four keys: its own, and that with either field or both wild. */
struct posted *matcher_take_receive(struct matcher *matcher, const struct match_key *key)
{
    struct posted *oldest = NULL;
    for (unsigned wild = 0; wild < WILD_KINDS; wild++) {
        if (!matcher->receive_counts[wild])
            continue;
        struct chain *bucket = bucket_of(&matcher->receives, widen(key, wild));
        LIST_EACH (bucket, link) {
            struct posted *receive = OWNER(link, struct posted, link);
            __builtin_prefetch(link->next);
            if (!match_fits(&receive->key, key))
                continue;
            oldest = !oldest || receive->order < oldest->order ? receive : oldest;
            break;
        }
    }
    if (oldest)
        matcher_remove_receive(matcher, oldest);
    return oldest;
}

void matcher_add_message(struct matcher *matcher, struct arrival *message)
{
    for (unsigned wild = 0; wild < WILD_KINDS; wild++) {
        if (matcher->in_use & 1U << wild)
            table_add(&matcher->messages[wild], &message->key, &message->links[wild], wild);
    }
}

void matcher_remove_message(struct matcher *matcher, struct arrival *message)
{
    for (unsigned wild = 0; wild < WILD_KINDS; wild++) {
        if (matcher->in_use & 1U << wild) {
            matcher->messages[wild].count--;
            list_remove(&message->links[wild]);
        }
    }
}

/* The table of WILD_BOTH has every message of a context in order, so any other can be made from it. */
static void start_table(struct matcher *matcher, unsigned wild)
{
    const struct match_table *all = &matcher->messages[WILD_BOTH];
    matcher->in_use |= 1U << wild;
    for (uint32_t i = 0; i <= all->mask; i++) {
        LIST_EACH (&all->buckets[i], link) {
            struct arrival *message = arrival_of(link, WILD_BOTH);
            table_add(&matcher->messages[wild], &message->key, &message->links[wild], wild);
        }
    }
}

struct arrival *matcher_find_message(struct matcher *matcher, const struct match_key *key,
                                     const struct arrival *after)
{
    uint32_t waiting = matcher->messages[WILD_BOTH].count;
    if (!waiting)
        return NULL;
    unsigned wild = wildness(key);
    if (waiting > FEW && !(matcher->in_use & 1U << wild))
        start_table(matcher, wild);
    wild = matcher->in_use & 1U << wild ? wild : WILD_BOTH;
    struct chain *bucket = bucket_of(&matcher->messages[wild], widen(key, wild));
    for (struct chain *link = (after ? &after->links[wild] : bucket)->next; link != bucket;
         link = link->next) {
        if (match_fits(key, &arrival_of(link, wild)->key))
            return arrival_of(link, wild);
    }
    return NULL;
}
