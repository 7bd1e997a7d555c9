/* A PE is a process of the trace. Its ranks, its servers and its messages are that process's threads,
 * because the spans of one thread may not overlap. Process 0 holds the applications and the system's log. */
#include "shell/trace.h"

#include "kernel/proc/app.h"
#include "pe/trace.h"
#include "pe/units.h"
#include "shell/outfile.h"
#include "shell/output.h"

#include <inttypes.h>

enum lane { LANE_SERVERS = 1, LANE_MESSAGES, LANES };
enum { LARGEST_RECORD = 4096 };

struct trace {
    struct tracer tracer;
    struct listener listener;
    struct machine *machine;
    struct outfile file;
    GHashTable *quoted;  /* name -> JSON string */
    GHashTable *threads; /* of the ranks */
    uint8_t *named;      /* by PE, a bit for it and for each lane that has its name */
    int64_t limit_bytes, bytes, left_out, messages;
    time_ns cut_ns;
};

#define TIME "%" PRId64 ".%03d"
#define MICROSECONDS(ns) (ns) / 1000, (int)((ns) % 1000)
#define EMIT(trace, format, ...)                                                                             \
    ((trace)->bytes += fprintf((trace)->file.stream, ",\n{" format "}", __VA_ARGS__))

static bool has_room(struct trace *trace)
{
    if (trace->bytes + LARGEST_RECORD <= trace->limit_bytes)
        return true;
    if (!trace->left_out++)
        trace->cut_ns = trace->machine->clock->now;
    return false;
}

static const char *quote(struct trace *trace, const char *name)
{
    char *quoted = g_hash_table_lookup(trace->quoted, name);
    if (!quoted) {
        g_autofree char *start = g_strndup(name, LARGEST_RECORD / 16);
        json_t *text = json_text(start);
        g_hash_table_insert(trace->quoted, g_strdup(name), quoted = json_dumps(text, JSON_ENCODE_ANY));
        json_decref(text);
    }
    return quoted;
}

static void name_pe(struct trace *trace, int32_t pe)
{
    const struct node *node = &trace->machine->nodes[pe];
    if (!trace->named[pe]) {
        EMIT(trace, "\"ph\":\"M\",\"name\":\"process_name\",\"pid\":%d,\"args\":{\"name\":\"%s %s\"}", pe + 1,
             node_name(trace->machine, node).text, role_names[node->role]);
        EMIT(trace, "\"ph\":\"M\",\"name\":\"process_sort_index\",\"pid\":%d,\"args\":{\"sort_index\":%d}",
             pe + 1, pe + 1);
    }
    trace->named[pe] |= 1;
}

/* Thread ids are distinct across the whole trace, as some viewers require. */
static int open_lane(struct trace *trace, int32_t pe, enum lane lane)
{
    static const char *const names[] = {[LANE_SERVERS] = "servers", [LANE_MESSAGES] = "messages"};
    int thread = trace->machine->count + 1 + pe * LANES + (int)lane;
    name_pe(trace, pe);
    if (!(trace->named[pe] & 1 << lane))
        EMIT(trace, "\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"%s\"}",
             pe + 1, thread, names[lane]);
    trace->named[pe] |= 1 << lane;
    return thread;
}

static void write_server_span(struct tracer *tracer, int32_t pe, const char *name, time_ns start, time_ns end)
{
    struct trace *trace = OWNER(tracer, struct trace, tracer);
    if (!has_room(trace))
        return;
    int thread = open_lane(trace, pe, LANE_SERVERS);
    EMIT(trace,
         "\"ph\":\"X\",\"name\":%s,\"cat\":\"server\",\"pid\":%d,\"tid\":%d,\"ts\":" TIME ",\"dur\":" TIME,
         quote(trace, name ? name : "server"), pe + 1, thread, MICROSECONDS(start),
         MICROSECONDS(end - start));
}

/* Ranks that share a PE take turns in mid-span, so each has a thread of its own, numbered after the lanes. */
static int open_rank(struct trace *trace, const struct rank_span *span)
{
    char key[48];
    g_snprintf(key, sizeof key, "%d %" PRIu64, span->pe, span->process);
    int thread = GPOINTER_TO_INT(g_hash_table_lookup(trace->threads, key));
    if (thread)
        return thread;
    name_pe(trace, span->pe);
    thread = (trace->machine->count + 1) * (LANES + 1) + (int)g_hash_table_size(trace->threads);
    g_hash_table_insert(trace->threads, g_strdup(key), GINT_TO_POINTER(thread));
    EMIT(trace, "\"ph\":\"M\",\"name\":\"thread_name\",\"pid\":%d,\"tid\":%d,\"args\":{\"name\":\"rank %d\"}",
         span->pe + 1, thread, span->rank);
    return thread;
}

static void write_rank_span(struct tracer *tracer, const struct rank_span *span)
{
    struct trace *trace = OWNER(tracer, struct trace, tracer);
    if (!has_room(trace))
        return;
    int thread = open_rank(trace, span);
    char message[64] = "";
    if (span->peer >= 0 && span->tag >= 0)
        g_snprintf(message, sizeof message, ",\"peer\":%d,\"tag\":%d", span->peer, span->tag);
    else if (span->peer >= 0)
        g_snprintf(message, sizeof message, ",\"peer\":%d", span->peer);
    EMIT(trace,
         "\"ph\":\"X\",\"name\":%s,\"cat\":\"%s\",\"pid\":%d,\"tid\":%d,\"ts\":" TIME ",\"dur\":" TIME
         ",\"args\":{\"rank\":%d%s%s%s}",
         quote(trace, span->call ? span->call : "compute"), span->call ? "call" : "compute", span->pe + 1,
         thread, MICROSECONDS(span->start), MICROSECONDS(span->end - span->start), span->rank, message,
         *span->place ? ",\"line\":" : "", *span->place ? quote(trace, span->place) : "");
}

/* An arrow needs a span at each end to hold on to. */
static void write_arrow_end(struct trace *trace, int32_t pe, bool is_start, int64_t bytes, time_ns when)
{
    int thread = open_lane(trace, pe, LANE_MESSAGES);
    EMIT(trace,
         "\"ph\":\"X\",\"name\":\"%s\",\"cat\":\"message\",\"pid\":%d,\"tid\":%d,\"ts\":" TIME
         ",\"dur\":0.001,\"args\":{\"bytes\":%" PRId64 "}",
         is_start ? "send" : "arrive", pe + 1, thread, MICROSECONDS(when), bytes);
    EMIT(trace,
         "\"ph\":%s,\"name\":\"message\",\"cat\":\"message\",\"id\":%" PRId64
         ",\"pid\":%d,\"tid\":%d,\"ts\":" TIME,
         is_start ? "\"s\"" : "\"f\",\"bp\":\"e\"", trace->messages, pe + 1, thread, MICROSECONDS(when));
}

static void write_message(struct tracer *tracer, int32_t from, int32_t to, int64_t bytes, time_ns sent,
                          time_ns arrived)
{
    struct trace *trace = OWNER(tracer, struct trace, tracer);
    if (!has_room(trace))
        return;
    trace->messages++;
    write_arrow_end(trace, from, true, bytes, sent);
    write_arrow_end(trace, to, false, bytes, arrived);
}

/* An arrow from where the request was sent to the span in which it was served. */
static void write_request(struct tracer *tracer, int32_t from, int32_t pe, time_ns sent, time_ns start)
{
    struct trace *trace = OWNER(tracer, struct trace, tracer);
    if (!has_room(trace))
        return;
    trace->messages++;
    int thread = open_lane(trace, from, LANE_MESSAGES);
    EMIT(trace,
         "\"ph\":\"s\",\"name\":\"request\",\"cat\":\"request\",\"id\":%" PRId64
         ",\"pid\":%d,\"tid\":%d,\"ts\":" TIME,
         trace->messages, from + 1, thread, MICROSECONDS(sent));
    thread = open_lane(trace, pe, LANE_SERVERS);
    EMIT(trace,
         "\"ph\":\"f\",\"bp\":\"e\",\"name\":\"request\",\"cat\":\"request\",\"id\":%" PRId64
         ",\"pid\":%d,\"tid\":%d,\"ts\":" TIME,
         trace->messages, pe + 1, thread, MICROSECONDS(start));
}

static void write_depth(struct tracer *tracer, int32_t pe, const char *queue, int64_t depth)
{
    struct trace *trace = OWNER(tracer, struct trace, tracer);
    if (!has_room(trace))
        return;
    int thread = open_lane(trace, pe, LANE_SERVERS);
    EMIT(trace,
         "\"ph\":\"C\",\"name\":\"%s queue\",\"cat\":\"queue\",\"pid\":%d,\"tid\":%d,\"ts\":" TIME
         ",\"args\":{\"depth\":%" PRId64 "}",
         queue, pe + 1, thread, MICROSECONDS(trace->machine->clock->now), depth);
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct trace *trace = OWNER(listener, struct trace, listener);
    const struct machine *machine = trace->machine;
    const struct app *app = notice->app;
    if (notice->kind == NOTICE_LOGGED && has_room(trace)) {
        EMIT(trace, "\"ph\":\"i\",\"s\":\"p\",\"name\":%s,\"cat\":\"log\",\"pid\":0,\"tid\":0,\"ts\":" TIME,
             quote(trace, g_array_index(machine->log, struct log_entry, machine->log->len - 1).text),
             MICROSECONDS(machine->clock->now));
    } else if (notice->kind == NOTICE_APP_ENDED && app->place.length && has_room(trace)) {
        for (int end = 0; end < 2; end++)
            EMIT(
                trace,
                "\"ph\":\"%c\",\"name\":%s,\"cat\":\"application\",\"id\":%d,\"pid\":0,\"tid\":0,\"ts\":" TIME
                ",\"args\":{\"apid\":%d,\"size\":%d}",
                end ? 'e' : 'b', quote(trace, app->name ? app->name : "job"), app->apid,
                MICROSECONDS(end ? machine->clock->now : app->start_ns), app->apid, app->size);
    }
}

struct trace *trace_open(const char *path, int64_t limit_bytes, GError **error)
{
    struct trace trace = {
        .tracer = {write_rank_span, write_server_span, write_message, write_request, write_depth},
        .listener = {hear},
        .limit_bytes = limit_bytes};
    if (!outfile_open(&trace.file, path, NULL, error))
        return NULL;
    trace.quoted = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free);
    trace.threads = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    trace.bytes =
        fprintf(trace.file.stream,
                "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n"
                "{\"ph\":\"M\",\"name\":\"process_name\",\"pid\":0,\"args\":{\"name\":\"applications\"}}");
    return g_memdup2(&trace, sizeof trace);
}

void trace_follow(struct trace *trace, struct machine *machine)
{
    trace->machine = machine;
    trace->named = g_new0(uint8_t, machine->count);
    machine->clock->tracer = &trace->tracer;
    machine_listen(machine, &trace->listener);
}

bool trace_close(struct trace *trace, GError **error)
{
    if (trace->machine) {
        trace->machine->clock->tracer = NULL;
        machine_unlisten(trace->machine, &trace->listener);
    }
    if (trace->left_out)
        output_note("warning: the trace reached its limit of %s at %s, and leaves out %s events; "
                    "--trace-limit raises it",
                    size_text(trace->limit_bytes).text, duration_text(trace->cut_ns).text,
                    count_text(trace->left_out).text);
    fprintf(trace->file.stream, "\n],\"otherData\":{\"left_out\":%" PRId64 "}}\n", trace->left_out);
    bool whole = outfile_commit(&trace->file, error);
    g_hash_table_unref(trace->quoted);
    g_hash_table_unref(trace->threads);
    g_free(trace->named);
    g_free(trace);
    return whole;
}
