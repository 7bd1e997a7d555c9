/* Locks: a queue of ranks, first come first served, each of which waits on its own copy of the lock.
 *
 * Half of the lock's word, on rank 0, names the last in the queue. The other half, on each rank, names its
 * successor and says whether it holds the lock. A name is a rank plus one. */
#include "ipc/shmem/access.h"

enum { HOME = 0, HELD = 1 << 30, SUCCESSOR = HELD - 1 };

struct lock {
    uint32_t last, own;
};
G_STATIC_ASSERT(sizeof(struct lock) <= sizeof(long));

struct lock_wait {
    struct wait wait;
    const struct shmem_rank *sh;
    const struct lock *lock;
    int32_t ahead;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    const struct lock_wait *own = OWNER(wait, struct lock_wait, wait);
    g_string_append(text, "for the lock ");
    sh_name_address(own->sh, own->lock, text);
    if (own->ahead >= 0)
        g_string_append_printf(text, ", behind rank %d", own->ahead);
    return own->ahead;
}

static void await_bits(struct shmem_rank *sh, struct lock *lock, uint32_t bits, int32_t ahead)
{
    struct lock_wait waiting = {{describe}, sh, lock, ahead};
    for (sh_poll(sh); !(lock->own & bits); sh_poll(sh))
        sh_watch(sh, &lock->own, sizeof lock->own, &waiting.wait);
}

static struct lock *lock_of(struct shmem_rank *sh, long *word)
{
    return (void *)sh_locate(sh, word, sizeof *word, sh->rank->number, "the lock");
}

static uint32_t change_last(struct shmem_rank *sh, struct lock *lock, enum sh_operation operation,
                            uint32_t value, uint32_t condition)
{
    uint32_t old;
    sh_atomic(sh->standard, &(struct sh_atomic){operation, sizeof old, &lock->last, value, condition}, &old,
              HOME, SH_BLOCKING);
    if (old > (uint32_t)sh->rank->world->size)
        sh_fail(sh, "the lock was not zero at first, or the program has written to it");
    return old;
}

static void tell(struct shmem_rank *sh, struct lock *lock, uint32_t name, uint32_t bits)
{
    sh_atomic(sh->standard, &(struct sh_atomic){SH_OR, sizeof bits, &lock->own, bits}, NULL, (int)name - 1,
              SH_NONBLOCKING);
}

void shmem_set_lock(long *word)
{
    struct shmem_rank *sh = SH_CALL();
    struct lock *lock = lock_of(sh, word);
    if (lock->own & HELD)
        sh_fail(sh, "it holds that lock already, and would wait for itself");
    uint32_t me = sh->rank->number + 1, ahead = change_last(sh, lock, SH_SET, me, 0);
    if (!ahead) {
        lock->own |= HELD;
        return;
    }
    tell(sh, lock, ahead, me);
    await_bits(sh, lock, HELD, (int32_t)ahead - 1);
}

int shmem_test_lock(long *word)
{
    struct shmem_rank *sh = SH_CALL();
    struct lock *lock = lock_of(sh, word);
    if (change_last(sh, lock, SH_COMPARE_SET, sh->rank->number + 1, 0))
        return 1;
    lock->own |= HELD;
    return 0;
}

void shmem_clear_lock(long *word)
{
    struct shmem_rank *sh = SH_CALL();
    struct lock *lock = lock_of(sh, word);
    if (!(lock->own & HELD))
        sh_fail(sh, "it does not hold that lock");
    sh_quiet_all(sh);
    uint32_t me = sh->rank->number + 1;
    if (lock->own & SUCCESSOR || change_last(sh, lock, SH_COMPARE_SET, 0, me) != me) {
        await_bits(sh, lock, SUCCESSOR, -1);
        tell(sh, lock, lock->own & SUCCESSOR, HELD);
    }
    lock->own = 0;
}
