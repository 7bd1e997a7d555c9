#include "torus/packet/router.h"

PARAM(classes, "network.classes", PARAM_CHOICE, "request-reply",
      "Which classes of packet have virtual channels of their own", .choices = SPLIT_CHOICES);
PARAM(adaptive, "network.adaptive", PARAM_CHOICE, "on",
      "Minimal adaptive routing; a sticky packet never leaves the escape channels",
      .choices = "off|on|sticky");
PARAM(sharing, "network.adaptive_channel", PARAM_CHOICE, "shared",
      "One adaptive channel for all classes, or one for each", .choices = "shared|per-class");
PARAM(escape_buffer, "network.escape_buffer", PARAM_INTEGER, "auto",
      "Packets that an escape channel holds; auto is 4, or what keeps a long link busy", .least = 1,
      .most = MOST_BUFFER);
PARAM(adaptive_buffer, "network.adaptive_buffer", PARAM_INTEGER, "auto",
      "Packets that an adaptive channel holds", .least = 1, .most = MOST_BUFFER);
PARAM(credit, "network.credit_cycles", PARAM_INTEGER, "2", "Cycles until a freed buffer can be used upstream",
      .least = 1, .most = MOST_CREDIT_CYCLES);
PARAM(allocator, "network.allocator", PARAM_CHOICE, "islip",
      "Outputs grant and inputs accept, or inputs nominate and outputs pick", .choices = "islip|nominate");
PARAM(priority, "network.priority", PARAM_CHOICE, "none",
      "Favour packets already in the network (rotary), or later classes (dependence)",
      .choices = PRIORITY_CHOICES);
PARAM(starvation, "network.starvation_cycles", PARAM_INTEGER, "0",
      "A packet that has waited this long goes first; 0 for no such rule", .most = MOST_STARVATION_CYCLES);
PARAM(straight, "network.prefer_straight", PARAM_CHOICE, "no", "Adaptive packets would rather not turn",
      .choices = "no|yes");
PARAM(room, "network.prefer_room", PARAM_CHOICE, "no",
      "Adaptive packets take the emptiest channel, escape or not", .choices = "no|yes");
PARAM(inputs, "network.local_inputs", PARAM_INTEGER, "1", "Ports from a node into its router", .least = 1,
      .most = 8);
PARAM(outputs, "network.local_outputs", PARAM_INTEGER, "1", "Ports from a router to its node", .least = 1,
      .most = 8);
PARAM(resend, "network.resend", PARAM_DURATION, "2us",
      "Time until a packet caught by a link fault is sent again", .most = MILLISECOND);

static int read_choice(const struct params *params, const char *name)
{
    return choice_index(param_find(name)->choices, params_text(params, name));
}

static int32_t read_buffer(const struct params *params, const char *name, const struct topology *topology)
{
    struct wire wire = wire_read(params);
    int64_t packets = params_integer(params, name), longest = 0;
    for (link_id link = 0; topology->speeds && link < topology->link_count; link++)
        longest = MAX(longest, link_extra_cycles(topology, link));
    for (node_id node = 0; topology->port_extra_cycles && node < topology->own_nodes; node++)
        longest = MAX(longest, port_extra_cycles(topology, node));
    int64_t round_trip = wire.hop_cycles + params_integer(params, "network.credit_cycles") + 2 * longest;
    return packets == PARAM_AUTO ? MAX(4, round_trip / (wire.data_flits + wire.header_flits) + 2) : packets;
}

struct router_design router_read(const struct params *params, const struct routing *routing)
{
    /* The adaptive channels take shortest ways, which would undo a detour. */
    enum adaptivity adaptivity = routing->minimal ? ADAPTIVE_OFF : read_choice(params, "network.adaptive");
    return (struct router_design){
        .hop_cycles = wire_read(params).hop_cycles,
        .credit_cycles = params_integer(params, "network.credit_cycles"),
        .resend_cycles =
            llround((double)params_integer(params, "network.resend") / wire_read(params).cycle_ns),
        .split = read_choice(params, "network.classes"),
        .adaptivity = adaptivity,
        .escape_channels = MAX(2, routing->channels),
        .escapes_needed = routing->channels,
        .adaptive_channels = adaptivity != ADAPTIVE_OFF,
        .shares_adaptive = params_is(params, "network.adaptive_channel", "shared"),
        .escape_buffer = read_buffer(params, "network.escape_buffer", routing->topology),
        .adaptive_buffer = read_buffer(params, "network.adaptive_buffer", routing->topology),
        .nominates = params_is(params, "network.allocator", "nominate"),
        .prefers_straight = params_is(params, "network.prefer_straight", "yes"),
        .seeks_room = params_is(params, "network.prefer_room", "yes"),
        .priority = read_choice(params, "network.priority"),
        .starvation_cycles = params_integer(params, "network.starvation_cycles"),
        .local_inputs = params_integer(params, "network.local_inputs"),
        .local_outputs = params_integer(params, "network.local_outputs"),
    };
}

struct router_design router_reference(void)
{
    return (struct router_design){.hop_cycles = 4,
                                  .credit_cycles = 2,
                                  .escape_channels = 2,
                                  .escape_buffer = 4,
                                  .adaptive_buffer = 4,
                                  .seeks_room = true,
                                  .local_inputs = 1,
                                  .local_outputs = 1};
}

/* Adds channels called "OWNER KIND", numbered where there are several, and returns their mask. */
static uint64_t add_channels(struct channel_plan *plan, int32_t count, int32_t slots, const char *owner,
                             const char *kind)
{
    uint64_t mask = 0;
    for (int32_t i = 0; i < count; i++, plan->count++) {
        if (plan->count >= MOST_CHANNELS)
            continue;
        char *name = plan->name[plan->count];
        g_snprintf(name, sizeof *plan->name, count > 1 ? "%s %s%d" : "%s %s", owner, kind, i);
        g_strstrip(name);
        plan->slots[plan->count] = slots;
        mask |= UINT64_C(1) << plan->count;
    }
    return mask;
}

/* Deals a run of channels out evenly to the escape channels that the routing function names. Those left over
 * serve them all, which is safe while each has one to itself. Where they are too few, the first must double.
 */
static void split_escape(const struct router_design *design, uint64_t *escape, uint64_t mask)
{
    int needed = MAX(2, design->escapes_needed), count = __builtin_popcountll(mask), each = count / needed;
    for (int named = 0; mask && named < needed; named++) {
        uint64_t own = each ? ((UINT64_C(1) << each) - 1) << named * each
                            : UINT64_C(1) << MAX(0, named - (needed - count));
        if (each && count % needed)
            own |= ((UINT64_C(1) << count % needed) - 1) << needed * each;
        for (int set = 0; set <= ESCAPE_ANY; set++)
            escape[set] |= set >> named & 1 ? own << __builtin_ctzll(mask) : 0;
    }
}

static void add_group(const struct router_design *design, struct channel_plan *plan, enum packet_class class)
{
    g_autofree char *class_name = choice_name(CLASS_CHOICES, class);
    const char *owner = design->split == CLASSES_COHERENCE ? class_name
                        : design->split == CLASSES_SHARED  ? ""
                        : class < CLASS_RESPONSE           ? "request"
                                                           : "reply";
    if (class == CLASS_SPECIAL) {
        /* It has no escape channels, so it must never wait for a buffer. */
        split_escape(design, plan->escape[class], add_channels(plan, 1, UNBOUNDED, "", class_name));
        return;
    }
    split_escape(design, plan->escape[class],
                 add_channels(plan, design->escape_channels, design->escape_buffer, owner, "VC"));
    if (class && design->shares_adaptive)
        plan->adaptive[class] = plan->adaptive[0];
    else
        plan->adaptive[class] = add_channels(plan, design->adaptive_channels, design->adaptive_buffer,
                                             design->shares_adaptive ? "" : owner, "adaptive");
}

bool router_plan(const struct router_design *design, struct channel_plan *plan, GError **error)
{
    static const uint8_t groups[][CLASS_COUNT] = {
        [CLASSES_REQUEST_REPLY] = {0, 0, 0, 0, 1, 1, 2}, [CLASSES_COHERENCE] = {0, 1, 2, 3, 4, 5, 6}};
    *plan = (struct channel_plan){0};
    for (int class = 0; class < CLASS_COUNT; class ++) {
        plan->group[class] = groups[design->split][class];
        if (!class || plan->group[class] != plan->group[class - 1]) {
            add_group(design, plan, class);
            continue;
        }
        split_escape(design, plan->escape[class], plan->escape[class - 1][ESCAPE_ANY]);
        plan->adaptive[class] = plan->adaptive[class - 1];
    }
    return plan->count <= MOST_CHANNELS ||
           fail(error, "that makes %d virtual channels a link, and the most is %d", plan->count,
                MOST_CHANNELS);
}
