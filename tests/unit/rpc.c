/* The order in which a PE serves its queues, and that every call ends once whatever dies. */
#include "tests/unit/unit.h"

#include "ipc/rpc.h"

enum { PES = 4, CALLS = 400 };

struct bench {
    struct clock clock;
    struct params *params;
    struct pe_array hardware;
    struct network *network;
    struct transport *transport;
    struct port ports[PES];
    struct server servers[PES];
    GString *order;
};

struct probe {
    struct rpc rpc;
    char name;
    int served, ended;
    enum rpc_status status;
};

static void serve(struct server *server, struct rpc *rpc)
{
    struct probe *probe = OWNER(rpc, struct probe, rpc);
    g_string_append_c(((struct bench *)server->state)->order, probe->name);
    probe->served++;
    rpc_reply(rpc);
}

static void done(struct rpc *rpc, enum rpc_status status)
{
    OWNER(rpc, struct probe, rpc)->ended++;
    OWNER(rpc, struct probe, rpc)->status = status;
}

static void bench_open(struct bench *bench, const char *depth)
{
    *bench = (struct bench){.params = params_new(), .order = g_string_new(NULL)};
    clock_init(&bench->clock);
    assert_true(params_set(bench->params, "ipc.queue_depth", depth, "test", NULL));
    assert_true(pe_array_init(&bench->hardware, &bench->clock, bench->params, PES, 0, NULL));
    bench->network = network_new(&bench->clock, topology_new("torus:2x2x1", NULL), bench->params, 1, NULL);
    bench->transport = transport_new(bench->network);
    for (int i = 0; i < PES; i++) {
        port_init(&bench->ports[i], bench->transport, &bench->hardware.pes[i], bench->params);
        port_open(&bench->ports[i]);
        bench->servers[i] = (struct server){"test", &bench->ports[i], bench};
    }
}

static void bench_close(struct bench *bench)
{
    transport_free(bench->transport);
    network_free(bench->network);
    pe_array_destroy(&bench->hardware);
    params_free(bench->params);
    clock_destroy(&bench->clock);
    g_string_free(bench->order, true);
}

static void call(struct bench *bench, struct probe *probe, int from, int to, enum queue_kind queue)
{
    static const struct operation operation = {"test", 100 * MICROSECOND, serve};
    *probe = (struct probe){{&bench->servers[to], &operation, queue, done}, "rxisp"[queue]};
    rpc_call(&bench->ports[from], &probe->rpc);
}

TEST(express_goes_first_and_the_other_queues_take_turns)
{
    static const enum queue_kind sent[] = {QUEUE_RPC,     QUEUE_RPC,     QUEUE_RPC,    QUEUE_IO_DONE,
                                           QUEUE_IO_DONE, QUEUE_IO_DONE, QUEUE_SERVER, QUEUE_PACKET,
                                           QUEUE_EXPRESS, QUEUE_EXPRESS};
    struct probe probes[G_N_ELEMENTS(sent)];
    struct bench bench;
    bench_open(&bench, "16");
    for (size_t i = 0; i < G_N_ELEMENTS(sent); i++)
        call(&bench, &probes[i], 1, 0, sent[i]);
    clock_run(&bench.clock, INT64_MAX);
    assert_string_equal(bench.order->str, "rispxixirr");
    bench_close(&bench);
}

TEST(every_call_ends_once_whatever_dies)
{
    for (uint64_t seed = 0; seed < 50; seed++) {
        static struct probe probes[CALLS];
        struct random random = {seed};
        struct bench bench;
        bench_open(&bench, "2");
        for (int i = 0; i < CALLS; i++) {
            int from = (int)random_below(&random, PES), to = (int)random_below(&random, PES);
            call(&bench, &probes[i], from, to, random_below(&random, QUEUE_KINDS));
            clock_run(&bench.clock, random_below(&random, 7));
            struct port *port = &bench.ports[random_below(&random, PES)];
            if (!port_is_open(port))
                port_open(port);
            else if (random_below(&random, 30) == 0)
                port_close(port);
        }
        clock_run(&bench.clock, INT64_MAX);
        for (int i = 0; i < CALLS; i++) {
            assert_int_equal(probes[i].ended, 1);
            assert_in_range(probes[i].served, probes[i].status == RPC_OK, 1);
        }
        for (int i = 0; i < PES; i++) {
            assert_int_equal(bench.hardware.pes[i].memory_used_bytes, 0);
            for (int kind = 0; port_is_open(&bench.ports[i]) && kind < QUEUE_KINDS; kind++)
                assert_int_equal(bench.ports[i].queues[kind].credits, 2);
        }
        bench_close(&bench);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(express_goes_first_and_the_other_queues_take_turns),
                                       cmocka_unit_test(every_call_ends_once_whatever_dies)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
