/* The profiling interface: the program's own shmem_long_p wraps the library's. */
#include "check.h"

#include <pshmem.h>

static long calls, box;

void shmem_long_p(long *dest, long value, int pe)
{
    calls++;
    pshmem_long_p(dest, value, pe);
}

int main(void)
{
    begin();
    shmem_p(&box, me + 1, right);
    shmem_barrier_all();
    CHECK(calls == 1 && box == left + 1);
    return end();
}
