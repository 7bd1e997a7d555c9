#include "ipc/shmem/letters.h"

#include "pe/crash.h"

/* A rank stalls while this much that it sent is unread, so a root cannot fill the host's memory. */
enum { UNREAD_BYTES = 1 << 20 };

struct letter {
    struct message message;
    GList link;
    struct sh_collective sender;
    const char *call;
    size_t bytes;
    char data[];
};

struct letter_wait {
    struct wait wait;
    const struct sh_set *set;
    int32_t rank;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct letter_wait *own = OWNER(wait, struct letter_wait, wait);
    if (own->rank >= 0)
        g_string_append_printf(text, "for rank %d to join", own->rank);
    else
        g_string_append(text, "for the others to catch up");
    g_string_append_printf(text, " (%d PEs from %d, stride %d)", own->set->size, own->set->start,
                           own->set->stride);
    return own->rank;
}

static void await_letters(const struct sh_collective *collective, int32_t rank)
{
    struct letter_wait waiting = {{describe}, &collective->set, rank};
    collective->sh->wants_letters = true;
    rank_block(collective->sh->rank, &waiting.wait);
    collective->sh->wants_letters = false;
}

static void wake(struct shmem_rank *sh)
{
    if (sh->wants_letters)
        rank_wake(sh->rank);
}

static void deliver(struct message *message, struct endpoint *to)
{
    struct rank *rank = OWNER(to, struct rank, endpoint);
    g_queue_push_tail_link(&rank->shmem->letters, &OWNER(message, struct letter, message)->link);
    wake(rank->shmem);
    world_release(rank->world);
}

static int32_t rank_at(const struct sh_set *set, int64_t place)
{
    return sh_member(set, (place + set->size) % set->size);
}

void sh_send(const struct sh_collective *collective, int64_t to, const void *data, size_t bytes)
{
    struct shmem_rank *sh = collective->sh;
    struct world *world = sh->rank->world;
    while (sh->unread_bytes > UNREAD_BYTES)
        await_letters(collective, -1);
    struct letter *letter = message_new(world->transport, sizeof *letter + bytes);
    if (!guarded_copy(letter->data, data, bytes)) {
        message_free(&letter->message);
        sh_fail(sh, "the source, of %zu bytes, is null or unmapped", bytes);
    }
    letter->link = (GList){letter};
    letter->sender = *collective;
    letter->call = sh->rank->call;
    letter->bytes = bytes;
    letter->message.parcel.bytes = (int64_t)(bytes + sizeof(uint64_t));
    letter->message.deliver = deliver;
    letter->message.drop = message_free;
    sh->unread_bytes += (int64_t)(sizeof *letter + bytes);
    world_hold(world);
    transport_send(&sh->rank->endpoint, world->ranks[rank_at(&collective->set, to)].endpoint.address,
                   &letter->message, sh_pay_to_send(sh, bytes));
}

static struct letter *find(const struct sh_collective *collective, int32_t rank)
{
    const struct sh_set *set = &collective->set;
    for (GList *link = collective->sh->letters.head; link; link = link->next) {
        struct letter *letter = link->data;
        const struct sh_set *other = &letter->sender.set;
        if (letter->sender.sh->rank->number == rank && other->start == set->start &&
            other->stride == set->stride && other->size == set->size)
            return letter;
    }
    return NULL;
}

static void check_agreement(const struct sh_collective *own, const struct letter *letter, size_t bytes)
{
    const struct sh_collective *other = &letter->sender;
    int32_t rank = other->sh->rank->number;
    if (other->kind != own->kind || g_strcmp0(other->operation, own->operation) != 0)
        sh_fail(own->sh, "collectives do not match: rank %d called %s", rank, letter->call);
    if (other->root != own->root)
        sh_fail(own->sh, "collectives do not match: its root is %d, and rank %d's is %d", own->root, rank,
                other->root);
    if (other->bytes != own->bytes || letter->bytes != bytes)
        sh_fail(own->sh, "collectives do not match: it gives %zu bytes, and rank %d gives %zu", own->bytes,
                rank, other->bytes);
}

void sh_receive(const struct sh_collective *collective, int64_t from, void *data, size_t bytes)
{
    struct shmem_rank *sh = collective->sh;
    int32_t rank = rank_at(&collective->set, from);
    struct letter *letter;
    while (!(letter = find(collective, rank)))
        await_letters(collective, rank);
    check_agreement(collective, letter, bytes);
    sh_copy(sh, data, letter->data, bytes);
    task_charge(&sh->rank->task, sh->all->poll_ns);

    struct shmem_rank *sender = letter->sender.sh;
    if (sender->unread_bytes > UNREAD_BYTES)
        wake(sender);
    sender->unread_bytes -= (int64_t)(sizeof *letter + bytes);
    g_queue_unlink(&sh->letters, &letter->link);
    message_free(&letter->message);
}

void sh_letters_drop(struct shmem_rank *sh)
{
    for (GList *link; (link = g_queue_pop_head_link(&sh->letters));)
        message_free(&((struct letter *)link->data)->message);
}
