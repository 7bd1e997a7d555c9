/* Finds a thread's own struct host_thread through the GS register, which no program uses. Its base is the
 * distance from main_thread to that structure, and so 0, as Linux leaves it, on the main thread. */
#pragma once

/* A fiber may go on on another thread, so the compiler must ask each time. */
__attribute__((always_inline)) static inline struct host_thread *this_thread(void)
{
    struct host_thread *thread;
    __asm__ volatile("mov %%gs:main_thread(%%rip), %0" : "=r"(thread));
    return thread;
}

void this_thread_set(struct host_thread *thread);
