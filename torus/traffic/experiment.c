/* Warms a network up, measures it, and judges whether it kept up. */
#include "torus/traffic/driver.h"

enum { SLICE_CYCLES = 64, SLICE_NODE_CYCLES = 1 << 18, QUIET_CYCLES = 500, LEAST_WAIT = 4000 };

/* A load that is in doubt runs on for this many more spans, each twice the measured cycles. */
enum { DOUBT_SPANS = 4 };
#define NEARLY_FULL 0.95

static void sample_add(struct sample *sample, const struct cargo *cargo, int32_t hops, int64_t cycle)
{
    tally_add(&sample->latency, cycle - cargo->born);
    sample->hops += hops;
    sample->flits += cargo->flits;
}

void run_record(struct run *run, const struct cargo *cargo, int32_t hops, int64_t cycle)
{
    struct source_tally *source = &run->measurement->sources[cargo->from];
    source->delivered++;
    run->measurement->delivered++;
    run->measurement->last_arrival = cycle;
    run->next_inquest = cycle + QUIET_CYCLES;
    if (cargo->born >= run->start && cargo->born < run->end)
        sample_add(&run->born_within, cargo, hops, cycle);
    if (cycle >= run->start && cycle < run->end) {
        sample_add(&run->arrived_within, cargo, hops, cycle);
        source->packets++;
        source->cycles += cycle - cargo->born;
    }
}

static void crossed(struct fabric_client *client, const struct cargo *cargo, link_id link, int lane)
{
    struct run *run = run_of(client);
    if (!run->counts_flits)
        return;
    run->carried[link] += cargo->flits;
    run->measurement->channel_flits[lane] += cargo->flits;
}

static void look_for_deadlock(struct run *run)
{
    run->measurement->deadlock = fabric_deadlock(run->fabric);
    if (run->measurement->deadlock)
        run->measurement->outcome = OUTCOME_DEADLOCK;
    run->next_inquest = 2 * fabric_cycle(run->fabric) - run->measurement->last_arrival;
}

static bool is_over(const struct run *run)
{
    return run->measurement->outcome >= OUTCOME_DEADLOCK;
}

static double fraction_done(const struct run *run)
{
    const GArray *trace = run->experiment->trace;
    return trace ? (double)run->measurement->delivered / trace->len
                 : MIN(1, (double)fabric_cycle(run->fabric) / (double)run->end);
}

/* Simulates a few cycles, none from `limit` on. */
static void step(struct run *run, int64_t limit)
{
    const struct experiment *experiment = run->experiment;
    int64_t from = MAX(fabric_cycle(run->fabric), fabric_packets(run->fabric) ? 0 : run->next_birth);
    int64_t end = MIN(limit, from + CLAMP(SLICE_NODE_CYCLES / experiment->endpoints.count, 1, SLICE_CYCLES));
    if (experiment->driver->advance)
        experiment->driver->advance(run, end);
    else
        fabric_advance(run->fabric, end);
    if (end > run->next_inquest && experiment->driver->created(run) > run->measurement->delivered)
        look_for_deadlock(run);
    if (experiment->goes_on && !experiment->goes_on(experiment, fraction_done(run)))
        run->measurement->outcome = OUTCOME_INTERRUPTED;
}

static void run_until(struct run *run, int64_t cycle)
{
    while (!is_over(run) && fabric_cycle(run->fabric) < cycle)
        step(run, cycle);
}

static void find_busiest(struct run *run, int64_t cycles)
{
    struct measurement *measurement = run->measurement;
    for (link_id link = 0; link < run->experiment->routing->topology->link_count; link++) {
        struct busy_link busy = {link, MIN(1, (double)run->carried[link] *
                                                  link_flit_cycles(run->experiment->routing->topology, link) /
                                                  (double)cycles)};
        for (int i = 0; i < BUSIEST_LINKS && busy.utilization > 0; i++) {
            struct busy_link held = measurement->busiest[i];
            if (busy.utilization <= held.utilization)
                continue;
            measurement->busiest[i] = busy;
            measurement->busiest_count = MAX(measurement->busiest_count, i + 1);
            busy = held;
        }
    }
}

static void close_window(struct run *run, int64_t cycles)
{
    run->measurement->accepted = (double)run->arrived_within.flits / (double)cycles / MAX(1, run->senders);
    run->measurement->measured_cycles = cycles;
    run->counts_flits = false;
    find_busiest(run, cycles);
}

struct census {
    int64_t wanted, backlog; /* packets so far, and those of them that have not arrived */
};

static struct census take_census(const struct run *run)
{
    const struct driver *driver = run->experiment->driver;
    int64_t wanted = driver->created(run) + (driver->held_back ? driver->held_back(run) : 0);
    return (struct census){wanted, wanted - run->measurement->delivered};
}

/* By more than a hundredth of the traffic, and by more than chance would make it. */
static bool backlog_grows(struct census before, struct census after)
{
    double growth = (double)(after.backlog - before.backlog);
    return growth > 0.01 * (double)(after.wanted - before.wanted) &&
           growth > 4 * sqrt((double)(before.backlog + after.backlog));
}

/* The traffic goes on meanwhile, so that the last of them meet the same load as the first. */
static void await_measured(struct run *run, int64_t count)
{
    int64_t limit = run->end + MAX(run->end, LEAST_WAIT + 200 * run->experiment->design.hop_cycles);
    while (!is_over(run) && run->born_within.latency.count < count && fabric_cycle(run->fabric) < limit)
        step(run, limit);
    if (!is_over(run) && run->born_within.latency.count < count)
        run->measurement->outcome = OUTCOME_SATURATED;
}

/* A link or a bus that is hardly ever idle may be just beyond what it can carry. */
static bool is_in_doubt(const struct run *run)
{
    const struct measurement *measurement = run->measurement;
    if (run->experiment->routing->topology->is_bus)
        return measurement->accepted * run->senders > NEARLY_FULL;
    return measurement->busiest_count && measurement->busiest[0].utilization > NEARLY_FULL;
}

/* A few flows that fall behind are lost in the sum of all, so each node is watched, and for longer. */
static bool some_flow_falls_behind(struct run *run)
{
    int32_t nodes = run->experiment->routing->topology->own_nodes;
    struct flow {
        struct census first, last;
        int rises;
    };
    g_autofree struct flow *flows = g_new0(struct flow, nodes + 1); /* the last is the whole network */
    for (int span = 0; span <= DOUBT_SPANS; span++) {
        run_until(run, fabric_cycle(run->fabric) + (span ? 2 * run->experiment->cycles : 0));
        for (node_id node = 0; node <= nodes; node++) {
            int64_t wanted = node < nodes ? run->experiment->driver->created_by(run, node) : 0;
            struct census now =
                node < nodes ? (struct census){wanted, wanted - run->measurement->sources[node].delivered}
                             : take_census(run);
            flows[node].rises += span && now.backlog > flows[node].last.backlog;
            flows[node].first = span ? flows[node].first : now;
            flows[node].last = now;
        }
    }
    for (node_id node = 0; node <= nodes; node++) {
        if (flows[node].rises >= DOUBT_SPANS - 1 && backlog_grows(flows[node].first, flows[node].last))
            return true;
    }
    return false;
}

static void drain(struct run *run)
{
    while (!is_over(run) && (fabric_packets(run->fabric) || run->next_birth))
        step(run, CYCLE_NEVER);
}

static void measure_load(struct run *run)
{
    const struct experiment *experiment = run->experiment;
    struct measurement *measurement = run->measurement;
    run_until(run, run->start);
    run->counts_flits = true;
    int64_t unmeasured = experiment->driver->created(run);
    /* Even a stable network's backlog grows while it first fills. */
    run_until(run, run->end / 4);
    struct census before = take_census(run);
    run_until(run, run->end);
    close_window(run, experiment->cycles);
    if (!is_over(run) && backlog_grows(before, take_census(run)))
        measurement->outcome = OUTCOME_SATURATED;
    if (measurement->outcome == OUTCOME_STABLE)
        await_measured(run, experiment->driver->created(run) - unmeasured);
    if (measurement->outcome == OUTCOME_STABLE && experiment->driver->created_by && !experiment->drains &&
        is_in_doubt(run) && some_flow_falls_behind(run) && !is_over(run))
        measurement->outcome = OUTCOME_SATURATED;
    if (experiment->drains)
        drain(run);
    if (measurement->outcome == OUTCOME_SATURATED)
        look_for_deadlock(run);
}

static void summarize(struct run *run)
{
    struct measurement *measurement = run->measurement;
    bool whole = measurement->outcome == OUTCOME_STABLE;
    struct sample *chosen = whole ? &run->born_within : &run->arrived_within;
    tally_finish(whole ? &run->arrived_within.latency : &run->born_within.latency);
    measurement->latency = tally_finish(&chosen->latency);
    measurement->hops = (double)chosen->hops / (double)MAX(1, measurement->latency.count);
    measurement->created = run->experiment->driver->created(run);
}

bool experiment_run(const struct experiment *experiment, struct measurement *measurement, GError **error)
{
    g_autofree int64_t *carried = g_new0(int64_t, experiment->routing->topology->link_count + 1);
    int64_t end = experiment->trace ? CYCLE_NEVER : experiment->warmup + experiment->cycles;
    struct run run = {.experiment = experiment,
                      .measurement = measurement,
                      .client.crossed = crossed,
                      .carried = carried,
                      .counts_flits = experiment->trace,
                      .senders = experiment->endpoints.count,
                      .start = experiment->trace ? 0 : experiment->warmup,
                      .end = end,
                      .stop = experiment->drains ? end : CYCLE_NEVER,
                      .next_inquest = QUIET_CYCLES};
    *measurement = (struct measurement){
        .offered = experiment->load,
        .sources = g_new0(struct source_tally, experiment->routing->topology->node_count)};
    experiment->routing->random = random_stream(experiment->seed, "routing");
    run.fabric = fabric_new(experiment->routing, &experiment->design, &run.client, error);
    if (!run.fabric)
        return false;
    run.born_within.latency = tally_new();
    run.arrived_within.latency = tally_new();
    experiment->driver->start(&run);
    if (experiment->trace) {
        drain(&run);
        close_window(&run, measurement->last_arrival + 1);
    } else {
        measure_load(&run);
    }
    summarize(&run);
    if (experiment->driver->finish)
        experiment->driver->finish(&run);
    fabric_free(run.fabric);
    return true;
}

void measurement_clear(struct measurement *measurement)
{
    g_clear_pointer(&measurement->sources, g_free);
    g_clear_pointer(&measurement->deadlock, g_array_unref);
}
