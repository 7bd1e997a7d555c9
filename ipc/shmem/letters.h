/* The messages of collectives. They are kept until read, so collectives may follow each other with no barrier
 * between, and need no work arrays. Members call a set's collectives in the same order, so the next letter
 * from a member is the one wanted; if it is of another kind or size, the program is at fault. */
#pragma once

#include "ipc/shmem/state.h"

enum sh_kind { SH_SYNC, SH_BROADCAST, SH_COLLECT, SH_FCOLLECT, SH_ALLTOALL, SH_REDUCE };

/* One rank's part in one collective. */
struct sh_collective {
    struct shmem_rank *sh;
    struct sh_set set;
    enum sh_kind kind;
    /* All members must agree on these. */
    size_t bytes;
    int32_t root;
    const char *operation; /* of a reduction */
};

/* Members are counted round the set, so `to` and `from` may be from -size up. Sending copies the data. */
void sh_send(const struct sh_collective *collective, int64_t to, const void *data, size_t bytes);
void sh_receive(const struct sh_collective *collective, int64_t from, void *data, size_t bytes);

void sh_letters_drop(struct shmem_rank *sh);
