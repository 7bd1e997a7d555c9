/* The checks on puts, gets and atomic operations. Two that touch the same memory conflict unless both only
 * read, both are atomic, or one is known to be complete before the other begins. */
#include "ipc/check/state.h"

enum { DIGEST_BYTES = 4096, MOST_LENT = 256 };

struct access_record {
    struct call_record call;
    const char *start;
    int64_t bytes;
    int64_t tick; /* of its origin, at which it is complete */
    bool writes, is_atomic, is_exclusive;
};

struct lent_buffer {
    struct call_record call;
    struct buffer buffer; /* of bytes */
    uint64_t digest;
};

static void find_conflict(struct rank *rank, const struct access_record *new, int32_t target)
{
    struct checker *checker = checker_of(rank);
    const struct access_record *old;
    for (uint32_t age = 0; (old = ring_at(&checker->ranks[target].accesses, sizeof *old, age)); age++) {
        if (old->start >= new->start + new->bytes || new->start >= old->start + old->bytes ||
            !(old->writes || new->writes) || (old->is_atomic && new->is_atomic) ||
            old->tick <= knowledge_of(&checked_rank(rank)->knowledge, old->call.rank) ||
            (old->call.rank != rank->number && (old->is_exclusive || new->is_exclusive)))
            continue;
        report_finding(checker, "window-conflict", &new->call, &old->call,
                       "{1} %s memory of rank %d that {2} %s, and nothing orders the two",
                       new->writes ? "writes" : "reads", target, old->writes ? "writes" : "reads");
        return;
    }
}

static void lend(struct rank *rank, struct buffer buffer)
{
    struct checked_rank *own = checked_rank(rank);
    if (!own->lent)
        own->lent = g_array_new(false, false, sizeof(struct lent_buffer));
    if (!buffer_is_dense(buffer) || own->lent->len == MOST_LENT)
        return;
    /* One that is in use already is watched once. */
    for (unsigned i = 0; i < own->lent->len; i++) {
        if (buffers_overlap(g_array_index(own->lent, struct lent_buffer, i).buffer, buffer))
            return;
    }
    struct lent_buffer lent = {current_call(rank),
                               buffer_of_bytes(buffer_start(buffer), buffer_bytes(buffer)),
                               buffer_digest(buffer, DIGEST_BYTES)};
    g_array_append_val(own->lent, lent);
}

void check_access(struct rank *rank, const struct remote_access *access)
{
    struct checker *checker = checker_of(rank);
    struct checked_rank *own = checked_rank(rank);
    struct call_record call = current_call(rank);
    check_bounds(rank, rank, access->local);
    check_bounds(rank, &rank->world->ranks[access->target], access->place);
    if (access->writes)
        check_types(checker, &call, access->local, &call, access->place);
    else
        check_types(checker, &call, access->place, &call, access->local);
    if (!access->is_shmem)
        lend(rank, access->local);
    if (buffer_is_dense(access->place) && buffer_bytes(access->place)) {
        struct access_record record = {
            call,           buffer_start(access->place), buffer_bytes(access->place), own->knowledge.tick + 1,
            access->writes, access->is_atomic,           access->is_exclusive};
        find_conflict(rank, &record, access->target);
        *(struct access_record *)ring_add(&checker->ranks[access->target].accesses, sizeof record) = record;
    }
    own->has_open_accesses |= !access->is_shmem;
    /* In SHMEM, any later message from the origin is taken to order the access, and a reply is a message too.
     */
    own->knowledge.tick += access->is_shmem;
}

static void compare_lent(struct rank *rank, const struct lent_buffer *lent)
{
    if (lent->digest != buffer_digest(lent->buffer, DIGEST_BYTES))
        report_finding(checker_of(rank), "buffer-changed", &lent->call, NULL,
                       "the buffer of {1} was written to before the transfer was complete");
}

/* One with gaps may lie among any of the others. */
void check_fetch(struct rank *rank, struct buffer result, bool has_come)
{
    GArray *all = checked_rank(rank)->lent;
    for (unsigned i = 0; all && i < all->len; i++) {
        struct lent_buffer *lent = &g_array_index(all, struct lent_buffer, i);
        if (buffer_is_dense(result) && !buffers_overlap(lent->buffer, result))
            continue;
        if (has_come)
            lent->digest = buffer_digest(lent->buffer, DIGEST_BYTES);
        else
            compare_lent(rank, lent);
    }
}

/* Called at the start of any call that might complete them, so none is blamed that was complete. */
void complete_accesses(struct rank *rank)
{
    struct checked_rank *own = checked_rank(rank);
    own->has_open_accesses = false;
    own->knowledge.tick++;
    for (unsigned i = 0; own->lent && i < own->lent->len; i++)
        compare_lent(rank, &g_array_index(own->lent, struct lent_buffer, i));
    if (own->lent)
        g_array_set_size(own->lent, 0);
}

void check_reply(struct rank *origin, int32_t target)
{
    order_hear(checker_of(origin), origin->number, &checker_of(origin)->ranks[target].knowledge);
}
