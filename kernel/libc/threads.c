/* Threads' locks and keys, for a process that has one thread. To wait for another is to wait for ever, which
 * is a deadlock with a cause. */
#include "kernel/libc/process.h"

#include <pthread.h>
#include <semaphore.h>
#include <threads.h>

struct lone_wait {
    struct wait wait;
    const char *text;
};

static int32_t describe(const struct wait *wait, GString *text)
{
    g_string_append(text, OWNER(wait, struct lone_wait, wait)->text);
    return -1;
}

G_NORETURN static void wait_for_ever(const char *call, const char *text)
{
    struct lone_wait waiting = {{describe}, text};
    for (;;)
        rank_block(SYSTEM_CALL(call), &waiting.wait);
}

static int time_out(const struct timespec *until)
{
    t3e_libc_clock_nanosleep(CLOCK_REALTIME, TIMER_ABSTIME, until, NULL);
    return ETIMEDOUT;
}

/* glibc's initializers set a mutex's kind, so its own fields are used. */
static int kind_of(const pthread_mutex_t *mutex)
{
    return mutex->__data.__kind & 3;
}

LIBC(int, pthread_mutex_trylock, (pthread_mutex_t * mutex))
{
    if (mutex->__data.__count && kind_of(mutex) != PTHREAD_MUTEX_RECURSIVE)
        return EBUSY;
    mutex->__data.__count++;
    return 0;
}

LIBC(int, pthread_mutex_lock, (pthread_mutex_t * mutex))
{
    if (t3e_libc_pthread_mutex_trylock(mutex) == 0)
        return 0;
    if (kind_of(mutex) == PTHREAD_MUTEX_ERRORCHECK)
        return EDEADLK;
    wait_for_ever("pthread_mutex_lock", "for a mutex that it has locked already");
}

LIBC(int, pthread_mutex_timedlock, (pthread_mutex_t * mutex, const struct timespec *until))
{
    return t3e_libc_pthread_mutex_trylock(mutex) ? time_out(until) : 0;
}

LIBC(int, pthread_mutex_unlock, (pthread_mutex_t * mutex))
{
    if (!mutex->__data.__count)
        return kind_of(mutex) == PTHREAD_MUTEX_NORMAL ? 0 : EPERM;
    mutex->__data.__count--;
    return 0;
}

LIBC(int, pthread_mutex_destroy, (const pthread_mutex_t *mutex))
{
    return mutex->__data.__count ? EBUSY : 0;
}

LIBC_ALIAS(mtx_lock, pthread_mutex_lock);
LIBC_ALIAS(mtx_unlock, pthread_mutex_unlock);

LIBC(int, mtx_trylock, (pthread_mutex_t * mutex))
{
    return t3e_libc_pthread_mutex_trylock(mutex) ? thrd_busy : thrd_success;
}

LIBC(int, pthread_spin_lock, (pthread_spinlock_t * lock))
{
    if (pthread_spin_trylock(lock))
        wait_for_ever("pthread_spin_lock", "for a lock that it holds already");
    return 0;
}

/* `__readers` counts the read locks, or is WRITTEN. */
static const unsigned WRITTEN = UINT_MAX;

LIBC(int, pthread_rwlock_tryrdlock, (pthread_rwlock_t * lock))
{
    if (lock->__data.__readers == WRITTEN)
        return EBUSY;
    lock->__data.__readers++;
    return 0;
}

LIBC(int, pthread_rwlock_trywrlock, (pthread_rwlock_t * lock))
{
    if (lock->__data.__readers)
        return EBUSY;
    lock->__data.__readers = WRITTEN;
    return 0;
}

LIBC(int, pthread_rwlock_rdlock, (pthread_rwlock_t * lock))
{
    return t3e_libc_pthread_rwlock_tryrdlock(lock) ? EDEADLK : 0;
}

LIBC(int, pthread_rwlock_wrlock, (pthread_rwlock_t * lock))
{
    return t3e_libc_pthread_rwlock_trywrlock(lock) ? EDEADLK : 0;
}

LIBC(int, pthread_rwlock_unlock, (pthread_rwlock_t * lock))
{
    unsigned *readers = &lock->__data.__readers;
    *readers = *readers == WRITTEN || !*readers ? 0 : *readers - 1;
    return 0;
}

LIBC(int, pthread_cond_wait, (void))
{
    wait_for_ever("pthread_cond_wait", "for another thread, but a rank has only one");
}

LIBC_ALIAS(cnd_wait, pthread_cond_wait);

LIBC(int, pthread_cond_timedwait,
     (G_GNUC_UNUSED void *condition, G_GNUC_UNUSED void *mutex, const struct timespec *until))
{
    return time_out(until);
}

/* Only a signal's handler can post meanwhile. */
LIBC(int, sem_wait, (sem_t * semaphore))
{
    while (sem_trywait(semaphore) < 0)
        sleep_until(SYSTEM_CALL("sem_wait"), TIME_NEVER);
    return 0;
}

LIBC(int, sem_timedwait, (sem_t * semaphore, const struct timespec *until))
{
    return sem_trywait(semaphore) == 0 ? 0 : (int)posix_result(-time_out(until));
}

LIBC(int, pthread_once, (int *done, void (*function)(void)))
{
    if (!*done) {
        *done = true;
        UPCALL(function, 0);
    }
    return 0;
}

LIBC_ALIAS(call_once, pthread_once);

LIBC(pthread_t, pthread_self, (void))
{
    return (pthread_t)current_rank()->image.variables;
}

LIBC_ALIAS(thrd_current, pthread_self);

/* Destructors run only as a thread ends and others go on, so they are not kept. */
LIBC(int, pthread_key_create, (pthread_key_t * key))
{
    struct process *process = current_process();
    process->specifics = process->specifics ? process->specifics : g_ptr_array_new();
    if (process->specifics->len == PTHREAD_KEYS_MAX)
        return EAGAIN;
    g_ptr_array_add(process->specifics, NULL);
    *key = process->specifics->len - 1;
    return 0;
}

static void **specific(pthread_key_t key)
{
    GPtrArray *specifics = current_process()->specifics;
    return specifics && key < specifics->len ? &specifics->pdata[key] : NULL;
}

LIBC(void *, pthread_getspecific, (pthread_key_t key))
{
    return specific(key) ? *specific(key) : NULL;
}

LIBC(int, pthread_setspecific, (pthread_key_t key, void *value))
{
    if (!specific(key))
        return EINVAL;
    *specific(key) = value;
    return 0;
}

LIBC(int, pthread_key_delete, (pthread_key_t key))
{
    return t3e_libc_pthread_setspecific(key, NULL);
}

LIBC_ALIAS(tss_create, pthread_key_create);
LIBC_ALIAS(tss_get, pthread_getspecific);
LIBC_ALIAS(tss_set, pthread_setspecific);
LIBC_ALIAS(tss_delete, pthread_key_delete);

/* The end of a process's only thread. */
LIBC(void, pthread_exit, (void))
{
    t3e_libc_exit(0);
}

LIBC_ALIAS(thrd_exit, pthread_exit);

/* These prepare for what cannot happen: a fork, or a thread's cancellation. */
LIBC(int, register_atfork, (void))
{
    return 0;
}

LIBC_ALIAS(pthread_atfork, register_atfork);
LIBC_ALIAS(pthread_setcancelstate, register_atfork);
LIBC_ALIAS(pthread_setcanceltype, register_atfork);
LIBC_ALIAS(pthread_testcancel, register_atfork);
LIBC_ALIAS(pthread_register_cancel, register_atfork);
LIBC_ALIAS(pthread_unregister_cancel, register_atfork);
LIBC_ALIAS(pthread_setname_np, register_atfork);
