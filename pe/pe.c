/* PEs and their libuv loops. Work is posted to a loop, which then gets exactly one turn. */
#include "pe/pe.h"

#include "pe/threads.h"
#include "pe/units.h"

#include <sys/resource.h>

PARAM(cores, "pe.cores", PARAM_INTEGER, "1", "Cores in each PE, and so the most for mpprun --ppn", .least = 1,
      .most = 4096);
PARAM(core_latency, "pe.core_latency", PARAM_DURATION, "200ns",
      "What a message takes from one core of a PE to another; an estimate", .least = 1, .most = SECOND);
PARAM(core_bandwidth, "pe.core_bandwidth", PARAM_INTEGER, "10000",
      "MB/s that all messages between a PE's cores share; an estimate", .least = 1, .most = 100000000);
PARAM(memory, "pe.memory", PARAM_SIZE, "128M", "Memory of each PE", .least = 1 << 20);
PARAM(large_memory, "pe.large_memory", PARAM_SIZE, "512M", "Memory of the PEs in pe.large", .least = 1 << 20);
PARAM(large, "pe.large", PARAM_TEXT, "", "The range of PEs that have more memory, by their first numbers");

enum {
    LARGEST_T3E =
        2176, /* a loop keeps a table indexed by descriptor, so memory grows with the count squared */
    SHARED_LOOPS = 8,
    DESCRIPTORS_A_LOOP = 6, /* 4, and up to 2 more where libuv uses io_uring */
    FILES_A_PE = 2,         /* loops are shared sooner than leave programs fewer */
    SPARE_DESCRIPTORS = 64,
    LEAST_DESCRIPTORS = 32,
};

struct pe_loop {
    struct work *posted;
    struct pe_open_loop *open;
};

struct pe_open_loop {
    uv_loop_t uv;
    uv_idle_t turn;
};

static int64_t raise_descriptor_limit(void)
{
    struct rlimit limit;
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = limit.rlim_max;
    setrlimit(RLIMIT_NOFILE, &limit);
    return (int64_t)MIN(limit.rlim_cur, INT32_MAX);
}

static int32_t loops_allowed(int32_t pes, int32_t wish, int64_t descriptors)
{
    int32_t wanted = wish ? MIN(wish, pes) : pes;
    if (wanted <= LARGEST_T3E &&
        wanted * (DESCRIPTORS_A_LOOP + FILES_A_PE) + SPARE_DESCRIPTORS <= descriptors)
        return wanted;
    return MIN(wanted, descriptors >= 2 * SPARE_DESCRIPTORS ? SHARED_LOOPS : 1);
}

bool pe_array_init(struct pe_array *array, struct clock *clock, const struct params *params, int32_t count,
                   int32_t most_loops, GError **error)
{
    int64_t first = 0, last = -1, bytes = params_integer(params, "pe.memory");
    int64_t large_bytes = MAX(bytes, params_integer(params, "pe.large_memory"));
    const char *range = params_text(params, "pe.large");
    if (*range && !parse_range(range, count - 1, &first, &last, error))
        return params_blame(params, "pe.large", error);

    int64_t descriptors = raise_descriptor_limit();
    if (descriptors < LEAST_DESCRIPTORS)
        return fail(error, "the host allows only %d open files, and t3e needs %d: raise 'ulimit -n'",
                    (int)descriptors, LEAST_DESCRIPTORS);
    *array = (struct pe_array){.count = count, .loop_count = loops_allowed(count, most_loops, descriptors)};
    array->spare_descriptors =
        descriptors - array->loop_count * DESCRIPTORS_A_LOOP - MIN(SPARE_DESCRIPTORS, descriptors / 2);
    array->loops = g_new0(struct pe_loop, array->loop_count);
    array->pes = g_new(struct pe, count);
    array->holds = g_new0(struct hold_group, count / HOLD_GROUP_PES + 1);
    int32_t core_count = (int32_t)params_integer(params, "pe.cores");
    double byte_ns = 1000.0 / (double)params_integer(params, "pe.core_bandwidth");
    time_ns latency_ns = params_integer(params, "pe.core_latency");
    for (int32_t i = 0; i < count; i++) {
        array->pes[i] = (struct pe){.clock = clock,
                                    .loop = &array->loops[i % array->loop_count],
                                    .number = i,
                                    .holds = &array->holds[i / HOLD_GROUP_PES],
                                    .cores = core_count,
                                    .core_byte_ns = byte_ns,
                                    .core_latency_ns = latency_ns,
                                    .settled_ns = clock->now,
                                    .memory_bytes = i >= first && i <= last ? large_bytes : bytes};
    }
    return true;
}

void pe_array_destroy(struct pe_array *array)
{
    for (int32_t i = 0; i < array->loop_count; i++) {
        struct pe_open_loop *open = array->loops[i].open;
        if (!open)
            continue;
        uv_close((uv_handle_t *)&open->turn, NULL);
        uv_run(&open->uv, UV_RUN_DEFAULT);
        uv_loop_close(&open->uv);
        g_free(open);
    }
    g_free(array->loops);
    g_free(array->holds);
    g_free(array->pes);
}

/* The idle handle is active only while work is posted, so a turn ends when that and all the host I/O that it
 * started are done. */
static void run_posted(uv_idle_t *turn)
{
    struct pe_loop *loop = turn->data;
    struct work *work = g_steal_pointer(&loop->posted);
    uv_idle_stop(turn);
    work->run(work);
}

uv_loop_t *pe_loop(struct pe *pe)
{
    struct pe_loop *loop = pe->loop;
    if (G_UNLIKELY(!loop->open)) {
        loop->open = g_new0(struct pe_open_loop, 1);
        int status = loop_open(&loop->open->uv);
        if (status < 0)
            g_error("cannot open a libuv loop (%s): try a smaller --loops", uv_strerror(status));
        uv_idle_init(&loop->open->uv, &loop->open->turn);
        loop->open->turn.data = loop;
    }
    return &loop->open->uv;
}

static void take_turn(struct event *event)
{
    struct work *work = OWNER(event, struct work, event);
    if (work->skips_turn) {
        work->run(work);
        return;
    }
    uv_loop_t *loop = pe_loop(work->pe);
    work->pe->loop->posted = work;
    uv_idle_start(&work->pe->loop->open->turn, run_posted);
    uv_run(loop, UV_RUN_DEFAULT);
}

void work_schedule(struct work *work, struct pe *pe, time_ns when)
{
    work->pe = pe;
    work->event.fire = take_turn;
    clock_schedule(pe->clock, &work->event, when);
}

void work_cancel(struct work *work)
{
    if (work->pe)
        clock_cancel(work->pe->clock, &work->event);
}
