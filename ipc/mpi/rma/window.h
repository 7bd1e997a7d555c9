/* Windows, and the orders that ranks send to each other's.
 *
 * An order is carried out when it arrives, without the target's CPU, and then returns to its origin as the
 * answer. Orders from one rank to another keep their order. */
#pragma once

#include "ipc/coll/op.h"
#include "ipc/mpi/request.h"

#include <stdalign.h>

enum lock { LOCK_NONE, LOCK_EXCLUSIVE = MPI_LOCK_EXCLUSIVE, LOCK_SHARED = MPI_LOCK_SHARED };

/* What an origin knows of one target. */
struct target {
    int32_t unanswered, fetching;   /* orders, and those of them that bring data back */
    int32_t posts;                  /* heard, less the epochs started */
    uint8_t lock;                   /* the enum lock of the epoch */
    bool holds_lock;                /* was granted it, as opposed to asserting MPI_MODE_NOCHECK */
    bool is_started, has_completed; /* is in the group of MPI_Win_start; of MPI_Win_post, and is done */
};

enum { TARGETS_A_PAGE = 32 };

struct region {
    uintptr_t start, end;
};

/* Shared by the ranks of a window. It stands for the table of addresses that each would keep. */
struct roster {
    int32_t remaining;
    struct window *windows[];
};

/* The program is handed pointers to these, so they are a copy in its own memory. */
struct window_attributes {
    MPI_Aint bytes;
    int unit, flavor, model;
};

struct window {
    struct object object;
    struct mpi_rank *mpi;
    struct comm *comm; /* its own */
    struct roster *roster;
    struct info *info;
    char *base;
    MPI_Aint bytes;
    int unit, flavor;
    bool was_block; /* under --check: its memory was a block from malloc when it was made */
    struct window_attributes *shown;
    struct region *regions; /* attached to a dynamic window, in order */
    int32_t region_count, region_capacity;

    /* As an origin. */
    struct target **pages;
    struct target all; /* the sums of `unanswered` and `fetching` */
    int64_t bytes_under_way;
    bool in_fence, fence_used, locked_all, unchecked;
    int32_t locks;         /* by MPI_Win_lock */
    struct group *started; /* NULL outside an epoch, like `posted` */
    const struct window_wait *wait;
    struct chain queued; /* a rank waits for one lock at a time */
    enum lock wanted;

    /* As a target. */
    struct group *posted;
    int32_t completions;
    int32_t readers, writer; /* `writer` is a rank, or -1 */
    struct chain lock_queue; /* of windows, by `queued` */
};

struct order;

/* Runs at the target. False if the answer is to wait for order_answer_late. */
typedef bool order_action(struct order *order, struct window *window);

struct order {
    struct message message;
    order_action *act;
    struct window *origin;
    int32_t target;
    int64_t bytes_out, bytes_back, bytes_held;

    struct buffer place;  /* in the target's memory; its type is held */
    struct buffer result; /* in the origin's, if its type is set, and then held */
    struct buffer items;  /* what travels, in `data` */
    struct request *request;
    struct reducer reducer;
    alignas(16) char data[];
};

/* Raises unless it is valid, and makes its handler the one for this call's errors. */
struct window *window_get(struct mpi_rank *mpi, MPI_Win handle);

/* Raises unless it is a rank of the window. */
void window_check_rank(const struct window *window, int rank);

struct target *window_target(struct window *window, int32_t rank);

/* The target's memory for a transfer. Raises unless all of it is in the window. */
struct buffer window_place(const struct window *window, int32_t rank, MPI_Aint place, int count,
                           MPI_Datatype type);

/* Raises unless an epoch allows access to the target, and waits for its lock or its post if need be. */
void epoch_enter(struct window *window, int32_t rank);

/* Under MPI_Win_lock_all, takes the target's lock if this is the first access. */
void lock_on_demand(struct window *window, int32_t rank);

/* Raises if there are other assertions than those. */
void assertions_check(struct mpi_rank *mpi, int assertions, int allowed);

/* With `bytes` of data. Waits first if too much is under way. Nothing may raise before it is sent. */
struct order *order_new(struct window *window, int32_t target, order_action *act, int64_t bytes);
void order_send(struct order *order);

/* Answers an order without data that `origin` sent to that window. */
void order_answer_late(struct window *origin, struct window *window);

/* What a rank is blocked for in a window. */
struct window_wait {
    struct wait wait;
    struct window *window;
    bool (*is_over)(const struct window_wait *wait);
    const struct target *target;
    int32_t rank;
};

void window_wait(const struct window_wait *wait);

/* Wakes the window's rank if its wait is over. */
void window_changed(struct window *window);

/* Until all orders to a target, or to `&window->all`, are answered; or only those that bring data back. */
void window_flush(struct window *window, const struct target *target);
void window_flush_local(struct window *window, const struct target *target);
