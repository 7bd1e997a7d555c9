/* Randomness that a program asks the system for. It is the rank's own stream, from --seed. */
#include "kernel/libc/process.h"

#include <string.h>

LIBC(ssize_t, getrandom, (void *to, size_t bytes))
{
    struct rank *rank = SYSTEM_CALL("getrandom");
    charge_local_call(rank);
    random_fill(&rank->entropy, to, bytes);
    return (ssize_t)bytes;
}

LIBC(int, getentropy, (void *to, size_t bytes))
{
    enum { MOST_BYTES = 256 };
    if (bytes > MOST_BYTES)
        return (int)posix_result(-EIO);
    t3e_libc_getrandom(to, bytes);
    return 0;
}

LIBC(void, arc4random_buf, (void *to, size_t bytes))
{
    t3e_libc_getrandom(to, bytes);
}

LIBC(uint32_t, arc4random, (void))
{
    return (uint32_t)random_next(&current_rank()->entropy);
}

LIBC(uint32_t, arc4random_uniform, (uint32_t bound))
{
    return random_below(&current_rank()->entropy, bound);
}

LIBC(char *, strfry, (char *text))
{
    for (size_t left = strlen(text); left > 1; left--) {
        size_t other = t3e_libc_arc4random_uniform((uint32_t)left);
        char last = text[left - 1];
        text[left - 1] = text[other];
        text[other] = last;
    }
    return text;
}
