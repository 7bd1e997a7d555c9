/* The host's qsort takes memory that a killed rank would never give back, and its number of comparisons,
 * which are counted, varies with its version. This is a merge sort, stable as glibc's has long been. */
#include "kernel/libc/process.h"

#include <string.h>

struct sort {
    size_t bytes;  /* of an element */
    void *compare; /* the program's */
    void *argument;
    char *spare; /* for half the elements */
};

static void merge_sort(const struct sort *sort, char *first, size_t count)
{
    if (count < 2)
        return;
    size_t bytes = sort->bytes, half = count / 2;
    char *right = first + half * bytes, *end = first + count * bytes;
    merge_sort(sort, first, half);
    merge_sort(sort, right, count - half);
    char *left = memmove(sort->spare, first, half * bytes), *left_end = left + half * bytes;
    for (; left < left_end && right < end; first += bytes) {
        char **next =
            (int)UPCALL(sort->compare, WORD(left), WORD(right), WORD(sort->argument)) <= 0 ? &left : &right;
        memmove(first, *next, bytes);
        *next += bytes;
    }
    memmove(first, left, (size_t)(left_end - left));
}

LIBC(void, qsort_r, (void *first, size_t count, size_t bytes, void *compare, void *argument))
{
    if (count < 2)
        return;
    /* A real qsort cannot fail, so this is not held against the PE's memory. */
    struct heap *heap = &current_rank()->heap;
    struct sort sort = {bytes, compare, argument, heap_alloc(heap, count / 2 * bytes, HEAP_ALIGNMENT)};
    if (!sort.spare)
        crash_now(SIGSEGV, "qsort was given more elements than the PE's memory could hold");
    merge_sort(&sort, first, count);
    if (heap_size(heap, sort.spare))
        heap_free(heap, sort.spare);
}

LIBC(void, qsort, (void *first, size_t count, size_t bytes, void *compare))
{
    t3e_libc_qsort_r(first, count, bytes, compare, NULL);
}
