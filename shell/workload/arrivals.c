/* When a stream's work starts. */
#include "shell/workload/plan.h"

static time_ns open_time(const struct stream *stream)
{
    time_ns total = 0;
    for (unsigned i = 0; i < stream->hours->len; i++) {
        const struct hours *hours = &g_array_index(stream->hours, struct hours, i);
        total += hours->until - hours->from;
    }
    return total;
}

double stream_daily_starts(const struct stream *stream)
{
    return (double)open_time(stream) / (double)stream->every_ns;
}

static void step(struct arrivals *arrivals, time_ns regular_gap)
{
    const struct stream *stream = arrivals->stream;
    arrivals->position_ns += stream->regular
                                 ? regular_gap
                                 : llround(random_exponential(&arrivals->random, (double)stream->every_ns));
    time_ns day = arrivals->position_ns / arrivals->open_ns, left = arrivals->position_ns % arrivals->open_ns;
    const struct hours *hours = &g_array_index(stream->hours, struct hours, 0);
    for (; left >= hours->until - hours->from; hours++)
        left -= hours->until - hours->from;
    arrivals->next_ns = MIN(day, TIME_LIMIT / DAY) * DAY + hours->from + left;
}

void arrivals_start(struct arrivals *arrivals, const struct stream *stream, uint64_t seed)
{
    g_autofree char *purpose =
        g_strjoin(" ", "workload", stream_kind_names[stream->kind], stream->name, NULL);
    *arrivals = (struct arrivals){stream, random_stream(seed, purpose), open_time(stream)};
    step(arrivals, 0);
}

void arrivals_advance(struct arrivals *arrivals)
{
    step(arrivals, arrivals->stream->every_ns);
}
