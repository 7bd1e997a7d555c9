#include "pe/pages.h"

/* Each range is handed out upwards, and starts again once all of it is given back. */
static struct {
    uintptr_t first, room, next_offset;
    int64_t taken;
} ranges[ADDRESS_RANGES] = {
    [ADDRESSES_OF_EMULATOR] = {(uintptr_t)0x18 << 40, (uintptr_t)0x04 << 40},
    [ADDRESSES_OF_PROGRAMS] = {(uintptr_t)0x20 << 40, (uintptr_t)0x30 << 40},
};

void *addresses_take(enum address_range range, size_t bytes)
{
    uintptr_t offset = ranges[range].next_offset;
    if (!ranges[range].taken || offset + bytes > ranges[range].room)
        offset = 0;
    void *start = mmap((void *)(ranges[range].first + offset), bytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (start == MAP_FAILED)
        return NULL;
    madvise(start, bytes, MADV_NOHUGEPAGE);
    ranges[range].next_offset = offset + round_up(bytes, PAGE_BYTES);
    ranges[range].taken++;
    return start;
}

void addresses_give(enum address_range range, void *start, size_t bytes)
{
    munmap(start, bytes);
    ranges[range].taken--;
}
