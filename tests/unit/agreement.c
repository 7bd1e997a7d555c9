/* The message model against the packet model, over seeded draws of a network, a pattern and a size. Each node
 * sends its messages of a step one after another, and starts the next step when it has had all of its own. */
#include "tests/unit/unit.h"

#include "torus/network.h"

#include <stdio.h>

enum {
    DRAWS = 200,
    STEPS = 3,
    MOST_NODES_DRAWN = 128,
    LEAST_BYTES = 64,
    SIZE_DOUBLINGS = 12,
    MOST_STEP_PACKETS = 1 << 15
};

static const char *const shapes[] = {"t3e:4x4x4",
                                     "torus:4x4x4",
                                     "torus:8x8",
                                     "torus:8x4x4",
                                     "ring:16",
                                     "ring:32",
                                     "mesh:8x8",
                                     "mesh:4x4x2",
                                     "hypercube:32",
                                     "fattree:64",
                                     "fattree:64,edge=20,blocking=4",
                                     "tree:32",
                                     "omega:64",
                                     "omega:64,radix=4",
                                     "crossbar:32",
                                     "hyperx:4x4,nodes=4",
                                     "dragonfly:p=2,a=4,h=2",
                                     "dragonfly:p=2,a=4,h=2,local=4,global=20",
                                     "file:cliques.anynet"};

/* The links and ports of bundled machines, and the time between one's sends. */
static const char *const wire_keys[] = {"network.mhz",         "network.flit_bytes",     "network.data_flits",
                                        "network.hop_cycles",  "network.node_bandwidth", "network.adaptive",
                                        "network.node_duplex", "network.node_ports"};
static const struct hardware {
    const char *name, *values[G_N_ELEMENTS(wire_keys)];
    time_ns send_ns;
} machines[] = {{"sn6702", {"75", "8", "8", "3", "340", "on", "half", "1"}, 2000},
                {"bgl", {"21.875", "8", "30", "2", "1050", "on", "full", "6"}, 1500},
                {"asci-red", {"100", "8", "16", "5", "400", "off", "full", "1"}, 6000},
                {"thunder", {"125", "8", "32", "4", "900", "on", "full", "1"}, 1200},
                {"supermuc", {"312.5", "16", "32", "32", "5000", "off", "full", "1"}, 600}};

enum pattern { PERMUTATION, SHIFT, NEIGHBOURS, RANDOM_RING, TRANSPOSE, HOT_SPOT, ALL_TO_ALL, PATTERNS };
static const char *const pattern_names[] = {"permutation", "shift",    "neighbours", "random-ring",
                                            "transpose",   "hot-spot", "all-to-all"};

struct draw {
    const char *shape;
    const struct hardware *machine;
    enum pattern pattern;
    int64_t bytes;
    struct random random;
};

struct message {
    struct parcel parcel;
    struct exchange *exchange;
    int step;
};

struct exchange {
    const struct draw *draw;
    struct clock clock;
    struct network *network;
    int32_t nodes, shift;
    node_id order[MOST_NODES_DRAWN], place[MOST_NODES_DRAWN]; /* a permutation, and its inverse */
    int32_t step[MOST_NODES_DRAWN], due[MOST_NODES_DRAWN][STEPS];
    struct message *messages, *unused;
};

/* Where a node's Nth message of a step goes, or -1 if it has no more. */
static node_id partner(const struct exchange *exchange, node_id node, int32_t nth)
{
    int32_t nodes = exchange->nodes, side = (int32_t)sqrt(nodes), sign = nth % 2 ? -1 : 1;
    switch (exchange->draw->pattern) {
    case PERMUTATION:
        return nth < 1 ? exchange->order[node] : -1;
    case SHIFT:
        return nth < 2 ? (node + nodes + sign * exchange->shift) % nodes : -1;
    case NEIGHBOURS:
        return nth < 4 ? (node + nodes + sign * (nth < 2 ? 1 : side)) % nodes : -1;
    case RANDOM_RING:
        return nth < 2 ? exchange->order[(exchange->place[node] + nodes + sign) % nodes] : -1;
    case TRANSPOSE:
        return nth < 1 && node < side * side ? node % side * side + node / side : -1;
    case HOT_SPOT:
        return nth < 1 ? exchange->shift : -1;
    default:
        return nth < nodes - 1 ? (node + 1 + nth) % nodes : -1;
    }
}

static void arrive(struct parcel *parcel);

static void send_step(struct exchange *exchange, node_id node, int step)
{
    node_id to;
    for (int32_t nth = 0; (to = partner(exchange, node, nth)) >= 0; nth++) {
        if (to == node)
            continue;
        struct message *message = exchange->unused++;
        *message = (struct message){
            {.from = node, .to = to, .bytes = exchange->draw->bytes, .arrive = arrive}, exchange, step};
        network_send(exchange->network, &message->parcel,
                     exchange->clock.now + (nth + 1) * exchange->draw->machine->send_ns);
    }
}

static void go_on(struct exchange *exchange, node_id node)
{
    for (int32_t *step = &exchange->step[node]; *step + 1 < STEPS && !exchange->due[node][*step];)
        send_step(exchange, node, ++*step);
}

static void arrive(struct parcel *parcel)
{
    const struct message *message = OWNER(parcel, struct message, parcel);
    message->exchange->due[parcel->to][message->step]--;
    go_on(message->exchange, parcel->to);
}

/* Returns the messages of a step. */
static int32_t plan(struct exchange *exchange)
{
    struct random random = exchange->draw->random;
    exchange->shift = 1 + (int32_t)random_below(&random, exchange->nodes - 1);
    for (node_id node = 0; node < exchange->nodes; node++) {
        uint32_t other = random_below(&random, node + 1);
        exchange->order[node] = exchange->order[other];
        exchange->order[other] = node;
    }
    for (node_id node = 0; node < exchange->nodes; node++)
        exchange->place[exchange->order[node]] = node;
    int32_t count = 0;
    for (node_id node = 0; node < exchange->nodes; node++) {
        for (node_id nth = 0, to; (to = partner(exchange, node, nth)) >= 0; nth++, count++) {
            for (int step = 0; step < STEPS; step++)
                exchange->due[to][step] += to != node;
        }
    }
    return count;
}

/* The time of all the steps. A draw's size is halved until a step is short enough to simulate. */
static time_ns run(struct draw *draw, const char *model)
{
    struct params *params = params_new();
    for (size_t i = 0; i < G_N_ELEMENTS(wire_keys); i++)
        assert_true(params_set(params, wire_keys[i], draw->machine->values[i], "test", NULL));
    assert_true(params_set(params, "network.model", model, "test", NULL));
    g_autofree char *in_data = g_strdup_printf(
        "file:%s/tests/data/%s", g_getenv("ROOT") ? g_getenv("ROOT") : ".", strchr(draw->shape, ':') + 1);
    struct exchange exchange = {draw};
    clock_init(&exchange.clock);
    exchange.network = network_new(
        &exchange.clock, topology_new(g_str_has_prefix(draw->shape, "file:") ? in_data : draw->shape, NULL),
        params, 1, NULL);
    exchange.nodes = exchange.network->topology->node_count;
    int32_t count = plan(&exchange);
    int64_t payload =
        params_integer(params, "network.flit_bytes") * params_integer(params, "network.data_flits");
    while (count * draw->bytes / payload > MOST_STEP_PACKETS)
        draw->bytes /= 2;
    exchange.unused = exchange.messages = g_new(struct message, (size_t)STEPS * count);
    for (node_id node = 0; node < exchange.nodes; node++) {
        send_step(&exchange, node, 0);
        go_on(&exchange, node);
    }
    clock_run(&exchange.clock, INT64_MAX);
    time_ns end_ns = exchange.clock.now;
    for (node_id node = 0; node < exchange.nodes; node++)
        assert_int_equal(exchange.due[node][STEPS - 1], 0);
    network_free(exchange.network);
    clock_destroy(&exchange.clock);
    g_free(exchange.messages);
    params_free(params);
    return end_ns;
}

static struct draw draw_case(int seed)
{
    struct draw draw = {.random = random_stream(seed, "agreement")};
    draw.shape = shapes[random_below(&draw.random, G_N_ELEMENTS(shapes))];
    draw.machine = &machines[random_below(&draw.random, G_N_ELEMENTS(machines))];
    draw.pattern = random_below(&draw.random, PATTERNS);
    draw.bytes = LEAST_BYTES << random_below(&draw.random, SIZE_DOUBLINGS + 1);
    return draw;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The model was fitted on seeds from 1,000 up. The aim for the second bound is 95%, which it does not yet
 * reach. */
TEST(the_models_agree)
{
    double errors[DRAWS];
    int near = 0;
    for (int seed = 0; seed < DRAWS; seed++) {
        struct draw draw = draw_case(seed);
        double ratio = (double)run(&draw, "message") / (double)run(&draw, "packet");
        errors[seed] = fabs(ratio - 1);
        near += errors[seed] <= 0.25;
        if (errors[seed] > 0.25)
            printf("seed %d: %.2f times the packet model for %s of %d bytes on %s, with the links of %s\n",
                   seed, ratio, pattern_names[draw.pattern], (int)draw.bytes, draw.shape, draw.machine->name);
    }
    qsort(errors, DRAWS, sizeof *errors, by_size);
    printf("%d draws: the median differs by %.1f%%, %d are within 25%%, and the worst differs by %.0f%%\n",
           DRAWS, 100 * errors[DRAWS / 2], near, 100 * errors[DRAWS - 1]);
    assert_true(errors[DRAWS / 2] <= 0.10);
    assert_true(near >= 0.90 * DRAWS);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_models_agree)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
