/* The host's qsort takes memory that a killed rank would never give back, and its number of comparisons,
 * which are counted, varies with its version. This is a merge sort, stable as glibc's has long been. */
#include "kernel/libc/process.h"

#include <string.h>

struct sort {
    size_t bytes; /* of an element */
    int (*compare)(const void *a, const void *b, void *argument);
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
    char *left = memcpy(sort->spare, first, half * bytes), *left_end = left + half * bytes;
    for (; left < left_end && right < end; first += bytes) {
        char **next = sort->compare(left, right, sort->argument) <= 0 ? &left : &right;
        memcpy(first, *next, bytes);
        *next += bytes;
    }
    memcpy(first, left, (size_t)(left_end - left));
}

LIBC(void, qsort_r,
     (void *first, size_t count, size_t bytes, int (*compare)(const void *, const void *, void *),
      void *argument))
{
    if (count < 2)
        return;
    /* A real qsort cannot fail, so this is not held against the PE's memory. */
    struct heap *heap = &current_rank()->heap;
    struct sort sort = {bytes, compare, argument, heap_alloc(heap, count / 2 * bytes, HEAP_ALIGNMENT)};
    if (!sort.spare) {
        qsort_r(first, count, bytes, compare, argument);
        return;
    }
    merge_sort(&sort, first, count);
    heap_free(heap, sort.spare);
}

static int compare_plainly(const void *a, const void *b, void *compare)
{
    return ((int (*)(const void *, const void *))compare)(a, b);
}

LIBC(void, qsort, (void *first, size_t count, size_t bytes, int (*compare)(const void *, const void *)))
{
    t3e_libc_qsort_r(first, count, bytes, compare_plainly, (void *)compare);
}
