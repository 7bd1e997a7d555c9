/* PEs and their libuv loops. Work is posted to a loop, which then gets exactly one turn. */
#include "pe/pe.h"

#include "pe/units.h"

#include <sys/resource.h>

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
};

struct pe_loop {
    struct work *posted;
    struct pe_open_loop *open;
};

struct pe_open_loop {
    uv_loop_t uv;
    uv_idle_t turn;
    bool has_polled;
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
    return MIN(wanted, SHARED_LOOPS);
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
    *array = (struct pe_array){.count = count, .loop_count = loops_allowed(count, most_loops, descriptors)};
    array->spare_descriptors = descriptors - array->loop_count * DESCRIPTORS_A_LOOP - SPARE_DESCRIPTORS;
    array->loops = g_new0(struct pe_loop, array->loop_count);
    array->pes = g_new(struct pe, count);
    for (int32_t i = 0; i < count; i++) {
        array->pes[i] = (struct pe){.clock = clock,
                                    .loop = &array->loops[i % array->loop_count],
                                    .number = i,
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
    g_free(array->pes);
}

static void run_posted(uv_idle_t *turn)
{
    struct pe_loop *loop = turn->data;
    struct work *work = g_steal_pointer(&loop->posted);
    work->run(work);
}

uv_loop_t *pe_loop(struct pe *pe)
{
    struct pe_loop *loop = pe->loop;
    if (G_UNLIKELY(!loop->open)) {
        loop->open = g_new0(struct pe_open_loop, 1);
        int status = uv_loop_init(&loop->open->uv);
        if (status < 0)
            g_error("cannot open a libuv loop (%s): try a smaller --loops", uv_strerror(status));
        uv_idle_init(&loop->open->uv, &loop->open->turn);
        loop->open->turn.data = loop;
        uv_idle_start(&loop->open->turn, run_posted);
    }
    return &loop->open->uv;
}

/* A PE's host I/O is complete within its turn, so only libuv's own descriptors are watched, and they never
 * fire. Polling them would double the cost of a message, and libuv skips the poll where it counts none. The
 * first turn has to poll, since that registers them. */
static void take_turn(struct event *event)
{
    struct work *work = OWNER(event, struct work, event);
    work->pe->loop->posted = work;
    uv_loop_t *loop = pe_loop(work->pe);
    struct pe_open_loop *open = work->pe->loop->open;
    unsigned watched = loop->nfds;
    loop->nfds = open->has_polled ? 0 : watched;
    uv_run(loop, UV_RUN_NOWAIT);
    loop->nfds = watched;
    open->has_polled = true;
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
