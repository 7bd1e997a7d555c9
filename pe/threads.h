/* The host's threads. The main one runs the clock and all of the emulator. The others are libuv's pool, and
 * only ever compute ranks' stretches (stretch.h) or other work that shares nothing. */
#pragma once

#include "pe/base.h"

#include <pthread.h>
#include <uv.h>

enum { MOST_THREADS = 1024 };

/* What each thread has for itself. It cannot be C's thread-local data, since a program's own takes the place
 * of that. The offsets of the first seven are known to x86_64/thread.inc. */
struct host_thread {
    struct host_thread *self;
    struct task *task;    /* whose fiber it is running, or NULL */
    void *thread_pointer; /* to the host's thread-local data */
    int *error_number;    /* the host's errno */
    char *hook_stack_top;
    void *program_stack, *way_back; /* while a hook runs */

    void *resume[5];   /* where a fiber leaves to */
    const void *stack; /* these three are for the sanitizers */
    size_t stack_bytes;
    void *race_record;

    pthread_t id;
    struct host_thread *volatile awaited; /* whose stretch the main thread is waiting for, or NULL */
    int64_t resident_bytes;               /* when host_memory.c last looked */
};

extern struct host_thread main_thread;

#include "pe/x86_64/thread.h"

/* The task whose fiber is running, or NULL. It is global because programs' calls carry no context. */
#define current_task (this_thread()->task)

/* Makes the calling thread ready to run fibers. False if it was already. */
bool thread_prepare(void);

/* How many threads may compute, the main one included. It is the count of the host's cores unless it is set.
 * After the first threads_start it can only fall. */
int threads_count(void);
void threads_set_count(int count);

/* From the main thread: has the pool call `job`. False if no thread beyond the main one is free for it. */
bool threads_start(void (*job)(void *data), void *data);

/* uv_loop_init. */
int loop_open(uv_loop_t *loop);
