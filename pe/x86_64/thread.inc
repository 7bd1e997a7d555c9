/* The fields of the running thread's struct host_thread: see thread.h. */
#define THREAD_TASK %gs:main_thread+8(%rip)
#define THREAD_POINTER %gs:main_thread+16(%rip)
#define THREAD_ERRNO %gs:main_thread+24(%rip)
#define THREAD_HOOK_STACK %gs:main_thread+32(%rip)
#define THREAD_PROGRAM_STACK %gs:main_thread+40(%rip)
#define THREAD_WAY_BACK %gs:main_thread+48(%rip)
