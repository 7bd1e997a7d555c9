/* C++'s random_device, which would ask the processor. Here it draws from the rank's own stream. */
#include "kernel/libc/process.h"

LIBC(uint32_t, _ZNSt13random_device9_M_getvalEv, (void))
{
    return (uint32_t)random_next(&current_rank()->entropy);
}
