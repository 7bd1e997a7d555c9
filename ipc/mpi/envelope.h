/* A message between two ranks, for the files that carry out the protocols. */
#pragma once

#include "ipc/mpi/transfer.h"

/* Envelopes stay in order, but neither they nor answers wait behind a long message's data. */
enum envelope_lane { LANE_ENVELOPES, LANE_ANSWERS, LANE_DATA };

enum protocol { PROTOCOL_EAGER, PROTOCOL_SYNCHRONOUS, PROTOCOL_RENDEZVOUS };

/* One makes every leg of a transfer, there and back. */
struct envelope {
    struct message message;
    int64_t bytes;
    struct mpi_rank *sender;
    struct request *send; /* if it lends its buffer or waits for this envelope */
    char *data;           /* NULL while the data is in the send's buffer */
    const char *source;   /* the start of that buffer, only to prefetch */
    uint32_t serial;
    enum protocol protocol;
    bool is_buffered;                 /* it takes room in the sender's attached buffer */
    bool was_cancelled, send_waited;  /* the answer to a cancellation */
    struct request *receive;          /* once it is matched */
    struct checked_transfer *checked; /* its send's, under --check */
    struct arrival arrival;
    char own_data[];
};

/* For the send's peer, with room for that much data. */
struct envelope *envelope_new(struct request *send, int64_t data_bytes);

typedef void envelope_handler(struct message *message, struct endpoint *to);

/* Starts a leg, on which the network carries `bytes` of data. The handler must release the world. */
void envelope_post(struct envelope *envelope, struct rank *from, struct address to, enum envelope_lane lane,
                   int64_t bytes, envelope_handler *on_arrival, time_ns when);

/* The same, back to where it came from and without data. */
void envelope_answer(struct envelope *envelope, struct rank *from, envelope_handler *on_arrival,
                     time_ns when);

/* Gives back all that it holds at its sender, and frees it. */
void envelope_retire(struct envelope *envelope);

/* These move the data, or end the application if a buffer is not valid memory. The first takes it from the
 * send's buffer into `data`. The second sets the receive's status and cost too. */
void envelope_pack(struct envelope *envelope, const struct request *send);
void envelope_unpack(const struct envelope *envelope, struct request *receive);

/* Sets the status that a receive or a probe reports. */
void envelope_read(const struct envelope *envelope, struct request *receive);

/* Hints to the host's cache, which change no result. */
void envelope_prefetch_receiver(const struct world *world, const struct rank *receiver);
void envelope_prefetch_sender(const struct envelope *envelope);

static inline struct rank *send_peer(const struct request *send)
{
    return &send->mpi->rank->world->ranks[group_at(send->comm->peers, send->peer)];
}

static inline time_ns mpi_clock(const struct mpi_rank *mpi)
{
    return mpi->rank->task.pe->clock->now;
}
