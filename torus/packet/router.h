/* The one router of the packet model, as parameters. The reference router, the T3E's and the Alpha 21364's
 * are settings of it. */
#pragma once

#include "torus/routing.h"
#include "torus/wire.h"

/* In the order of dependence: serving a packet may need one of a later class, never one of an earlier. */
enum packet_class {
    CLASS_READ_IO,
    CLASS_WRITE_IO,
    CLASS_REQUEST,
    CLASS_FORWARD,
    CLASS_RESPONSE,
    CLASS_BLOCK_RESPONSE,
    CLASS_SPECIAL, /* it outranks the rest */
    CLASS_COUNT,
};

/* These follow the choices of their keys, in order. */
enum class_split { CLASSES_SHARED, CLASSES_REQUEST_REPLY, CLASSES_COHERENCE };
enum adaptivity { ADAPTIVE_OFF, ADAPTIVE_ON, ADAPTIVE_STICKY };
enum priority { PRIORITY_ROTARY = 1, PRIORITY_DEPENDENCE = 2 };

#define CLASS_CHOICES "read-io|write-io|request|forward|response|block-response|special"
#define SPLIT_CHOICES "shared|request-reply|coherence"
#define PRIORITY_CHOICES "none|rotary|dependence|rotary+dependence"

enum { CHANNEL_NAME_BYTES = 32, MOST_STARVATION_CYCLES = 100000 };
enum { MOST_CHANNELS = 64, MOST_CREDIT_CYCLES = 64, MOST_BUFFER = 1 << 16, UNBOUNDED = INT32_MAX };

struct router_design {
    int32_t hop_cycles, credit_cycles, resend_cycles;
    enum class_split split;
    enum adaptivity adaptivity;
    int32_t escape_channels, adaptive_channels; /* for each group of classes */
    int32_t escapes_needed;                     /* by the routing function; 0 stands for 2 */
    bool shares_adaptive;                       /* among the groups */
    int32_t escape_buffer, adaptive_buffer;     /* packets a channel */
    bool nominates;                             /* inputs choose before outputs; iSLIP is the reverse */
    bool prefers_straight;
    bool seeks_room; /* an adaptive packet that may return from the escape takes the emptiest channel */
    enum priority priority;
    int32_t starvation_cycles; /* 0 for no such rule */
    int32_t local_inputs, local_outputs;
    bool shares_port; /* a node feeds or drains the network, but not both at once */
};

/* Which virtual channels of a link each class may use, as bit masks. */
struct channel_plan {
    int32_t count;
    uint8_t group[CLASS_COUNT];                   /* classes of one group share their channels */
    uint64_t escape[CLASS_COUNT][ESCAPE_ANY + 1]; /* by a hop's `channels` */
    uint64_t adaptive[CLASS_COUNT];
    int32_t slots[MOST_CHANNELS];
    char name[MOST_CHANNELS][CHANNEL_NAME_BYTES];
};

/* The machine's own, with the escape channels that its routing needs. */
struct router_design router_read(const struct params *params, const struct routing *routing);

/* The input-queued router that BookSim's figures are for, with two escape channels and no adaptive one. */
struct router_design router_reference(void);

/* Fails if the design needs more than MOST_CHANNELS. */
bool router_plan(const struct router_design *design, struct channel_plan *plan, GError **error);

/* I/O keeps to one path, and a read does not pass a write. */
static inline bool class_is_ordered(enum packet_class class)
{
    return class <= CLASS_WRITE_IO;
}
