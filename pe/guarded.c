#include "pe/guarded.h"

#include "pe/prefetch.h"

#include <string.h>

_Thread_local struct guard guard;

/* With many ranks a message's data is seldom in the host's cache. Beyond 2 KB glibc copies by `rep movsb`,
 * which on AMD's processors then takes twice as long as its loop does for a piece that was fetched ahead. */
static void copy_in_pieces(char *to, const char *from, size_t bytes)
{
    enum { PIECE_BYTES = 2048 };
    if ((uintptr_t)to - (uintptr_t)from < bytes) { /* a piece would overwrite the next */
        memmove(to, from, bytes);
        return;
    }
    for (size_t piece; bytes; bytes -= piece, to += piece, from += piece) {
        piece = MIN(bytes, PIECE_BYTES);
        prefetch(from, piece);
        prefetch(to, piece);
        memmove(to, from, piece);
    }
}

bool guarded_copy(void *to, const void *from, size_t bytes)
{
    if (!bytes)
        return true;
    if (!to || !from)
        return false;
    if (__builtin_setjmp(guard.failed))
        return false;
    guard.is_up = true;
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    copy_in_pieces(to, from, bytes);
    __atomic_signal_fence(__ATOMIC_SEQ_CST);
    guard.is_up = false;
    return true;
}
