/* The symmetric heap on PEs of 128 MB, and what a program may ask about addresses. */
#include "check.h"

#define MB ((size_t)1 << 20)

static void limits(void)
{
    CHECK(!shmem_malloc(0) && !shmem_malloc(129 * MB) && !shmem_malloc(SIZE_MAX));
    CHECK(!shmem_calloc(SIZE_MAX / 2, 4));
    for (int i = 0; i < 3; i++) {
        char *most = shmem_malloc(100 * MB);
        CHECK(most && !shmem_malloc(100 * MB));
        shmem_p(most + 100 * MB - 1, 1, right);
        shmem_free(most);
    }
}

static void resizing(void)
{
    long *block = shmalloc(sizeof *block), *after = shmem_align(4096, sizeof *after);
    CHECK((uintptr_t)after % 4096 == 0);
    *block = *after = me + 1;
    block = shrealloc(block, MB);
    CHECK(shmem_g(block, right) == right + 1 && *after == me + 1);
    CHECK(!shmem_realloc(block, 200 * MB) && *block == me + 1);
    shfree(block);
    block = shmem_calloc(MB / sizeof *block, sizeof *block);
    CHECK(shmem_g(block, right) == 0);
}

int main(void)
{
    static int global;
    int local = 0;
    begin();
    limits();
    resizing();
    CHECK(shmem_addr_accessible(&global, right) && !shmem_addr_accessible(&local, right));
    CHECK(shmem_pe_accessible(pes - 1) && !shmem_pe_accessible(pes) && !shmem_pe_accessible(-1));
    CHECK(shmem_ptr(&global, me) == &global && (pes == 1 || !shmem_ptr(&global, right)));
    return end();
}
