#include "shell/workload/player.h"

#include "kernel/sched/placement.h"
#include "pe/cpu.h"
#include "pe/units.h"
#include "shell/operands.h"

static struct feed *feeds_end(const struct player *player)
{
    return player->feeds + player->plan->streams->len;
}

static bool has_more(const struct feed *feed)
{
    return feed->arrivals.next_ns < feed->player->until_ns;
}

bool player_is_over(const struct player *player)
{
    for (const struct feed *feed = player->feeds; feed < feeds_end(player); feed++) {
        if (feed->running || has_more(feed))
            return player->deadlocked;
    }
    return true;
}

static struct app job_request(const struct stream *stream)
{
    return (struct app){.name = stream->name,
                        .label = stream->label,
                        .size = (int32_t)stream->pes,
                        .wanted_base = -1,
                        .memory_bytes = stream->memory_bytes};
}

static void submit_job(struct feed *feed)
{
    const struct stream *stream = feed->stream;
    struct played_job job = {&timed_app_new((int32_t)stream->pes, stream->run_ns)->app, feed};
    job.app->name = stream->name;
    job.app->label = stream->label;
    job.app->memory_bytes = stream->memory_bytes;
    job.app->limit_ns = stream->run_ns;
    job.app->unlogged = job.app->ends_in_time = job.app->restart = true;
    job.app->owner = feed;
    g_array_append_val(feed->player->jobs, job);
    grm_submit(feed->player->machine->grm, job.app);
}

/* False if it must wait for a process to end, or for a boot. */
static bool start_one(struct feed *feed, time_ns due_ns)
{
    struct machine *machine = feed->player->machine;
    if (feed->stream->kind == STREAM_JOBS) {
        submit_job(feed);
        return true;
    }
    if (machine->state != MACHINE_UP || feed->running == feed->stream->at_once)
        return false;
    logical_pe pe = placement_command_pe(machine, feed->stream->memory_bytes);
    if (pe >= 0)
        synthetic_start(&feed->processes, machine->map[pe], due_ns);
    return pe >= 0;
}

static void start_due(struct event *event)
{
    struct feed *feed = OWNER(event, struct feed, due);
    struct player *player = feed->player;
    struct clock *clock = player->machine->clock;
    for (; has_more(feed); arrivals_advance(&feed->arrivals)) {
        time_ns due_ns = feed->arrivals.next_ns + player->offset_ns;
        if (due_ns > clock->now)
            clock_schedule(clock, event, due_ns);
        if (due_ns > clock->now || !start_one(feed, due_ns))
            return;
        feed->running++;
        feed->started++;
    }
}

/* One of its processes or jobs is gone, or the machine is up again. */
static void feed_resume(struct feed *feed)
{
    struct player *player = feed->player;
    if (has_more(feed) && !event_scheduled(&feed->due))
        clock_schedule(player->machine->clock, &feed->due, player->machine->clock->now);
    if (player->deadlocked || (!feed->running && player_is_over(player)))
        player->done(player);
}

static void process_ended(struct synthetic_group *group, bool completed, time_ns due_ns)
{
    struct feed *feed = OWNER(group, struct feed, processes);
    feed->player->deadlocked |= group->deadlocked;
    feed->running--;
    feed->lost += !completed;
    feed->completed += completed;
    if (completed) {
        feed->cpu_s += (double)group->work->cpu_ns / SECOND;
        feed->elapsed_s += (double)(group->machine->clock->now - due_ns) / SECOND;
    }
    feed_resume(feed);
}

static void run_ended(struct feed *feed, const struct app *app)
{
    if (!app_has_ended(app)) {
        feed->player->requeued++;
        return;
    }
    feed->running--;
    if (app->state == APP_EXITED) {
        feed->completed++;
        feed->cpu_s += (double)app->size * (double)feed->stream->run_ns / SECOND;
        feed->elapsed_s += (double)(app->end_ns - app->submit_ns) / SECOND;
    } else {
        feed->lost++;
    }
    feed_resume(feed);
}

static void hear(struct listener *listener, const struct notice *notice)
{
    struct player *player = OWNER(listener, struct player, listener);
    player->faults += notice->kind == NOTICE_PE_DOWN;
    player->reboots += notice->kind == NOTICE_MAPPED;
    for (struct feed *feed = player->feeds; feed < feeds_end(player); feed++) {
        if (notice->kind == NOTICE_BOOTED)
            feed_resume(feed);
        else if (notice->kind == NOTICE_APP_ENDED && notice->app->owner == feed)
            run_ended(feed, notice->app);
    }
}

static char *find_refusal(const struct machine *machine, const struct stream *stream)
{
    g_autoptr(GError) error = NULL;
    struct app request = job_request(stream);
    if (stream->kind == STREAM_JOBS)
        return placement_check_healthy(machine->grm, &request, &error) ? NULL : g_strdup(error->message);
    for (node_id i = 0; i < machine->count; i++) {
        if (machine->nodes[i].role == ROLE_CMD && machine->nodes[i].pe->memory_bytes >= stream->memory_bytes)
            return NULL;
    }
    return g_strdup_printf("no command PE has %s of memory", size_text(stream->memory_bytes).text);
}

static void prepare(struct feed *feed, struct player *player, const struct stream *stream)
{
    *feed =
        (struct feed){player, stream, .due.fire = start_due, .refusal = find_refusal(player->machine, stream),
                      .processes = {player->machine, stream->name, &stream->work,
                                    stream->kind == STREAM_NETWORK, &player->random, process_ended}};
    arrivals_start(&feed->arrivals, stream, player->machine->seed);
    while (feed->arrivals.next_ns < player->from_ns && has_more(feed))
        arrivals_advance(&feed->arrivals);
    for (; feed->refusal && has_more(feed); feed->skipped++)
        arrivals_advance(&feed->arrivals);
}

static bool refuse_empty(const struct player *player, GError **error)
{
    for (const struct feed *feed = player->feeds; feed < feeds_end(player); feed++) {
        if (feed->skipped)
            return fail(error, "%s can run none of it; for the stream on line %d, %s", player->machine->name,
                        feed->stream->line, feed->refusal);
    }
    return fail(error, "none of its work starts from %s until %s", duration_text(player->from_ns).text,
                duration_text(player->until_ns).text);
}

bool player_start(struct player *player, struct machine *machine, GError **error)
{
    const GPtrArray *streams = player->plan->streams;
    player->machine = machine;
    player->until_ns = MIN(player->until_ns, player->plan->days * DAY);
    player->offset_ns = machine->clock->now - player->from_ns;
    player->feeds = g_new(struct feed, streams->len);
    player->jobs = g_array_new(false, false, sizeof(struct played_job));
    player->random = random_stream(machine->seed, "workload files");
    for (unsigned i = 0; i < streams->len; i++)
        prepare(&player->feeds[i], player, streams->pdata[i]);
    if (player->from_ns >= player->until_ns)
        return fail(error, "it ends at %s, before --from", duration_text(player->until_ns).text);
    if (player_is_over(player))
        return refuse_empty(player, error);
    if (!check_time(player->until_ns + player->offset_ns, error))
        return false;
    player->listener.hear = hear;
    machine_listen(machine, &player->listener);
    for (struct feed *feed = player->feeds; feed < feeds_end(player); feed++)
        feed_resume(feed);
    return true;
}

void player_stop(struct player *player)
{
    if (!player->machine)
        return;
    machine_unlisten(player->machine, &player->listener);
    for (struct feed *feed = player->feeds; feed < feeds_end(player); feed++)
        synthetic_kill(&feed->processes);
    for (struct feed *feed = player->feeds; feed < feeds_end(player); feed++) {
        clock_cancel(player->machine->clock, &feed->due);
        g_free(feed->refusal);
    }
    for (unsigned i = 0; i < player->jobs->len; i++)
        g_array_index(player->jobs, struct played_job, i).app->owner = NULL;
    g_array_unref(player->jobs);
    g_free(player->feeds);
}
