/* The GRM's queue: applications enter it, leave it or start, and a pass of the policy follows any change. */
#include "kernel/sched/queue.h"
#include "kernel/proc/rank_map.h"
#include "kernel/sched/backlog.h"
#include "kernel/sched/lanes.h"
#include "kernel/sched/policy.h"
#include "kernel/sched/psched.h"
#include "kernel/servers/servers.h"

static void request_pass(struct grm *grm)
{
    struct clock *clock = grm->machine->clock;
    if (grm_is_busy(grm) || (!grm->waiting.length && !gang_is_at_work(grm)))
        return;
    if (grm->rules.ideal)
        clock_schedule(clock, &grm->ideal_pass, clock->now);
    else
        work_schedule(&grm->pass, server_node(grm->server)->pe, clock->now);
}

struct app *grm_head(const struct grm *grm)
{
    if (grm_is_reordered(grm))
        return backlog_next(grm, NULL, (struct backlog_filter){INT32_MAX, INT32_MAX});
    const GList *link = grm->waiting.head;
    while (link && (((const struct app *)link->data)->stranded ||
                    !site_is_at(&grm->site, site_partition_of(&grm->site, link->data))))
        link = link->next;
    return link ? link->data : NULL;
}

static int compare_priorities(const void *a, const void *b, void *grm)
{
    const struct site *site = &((const struct grm *)grm)->site;
    int tiers = partition_tier(site_partition_of(site, *(struct app *const *)b)) -
                partition_tier(site_partition_of(site, *(struct app *const *)a));
    double x = grm_priority(grm, *(struct app *const *)a), y = grm_priority(grm, *(struct app *const *)b);
    return tiers ? tiers : (x > y) - (x < y);
}

GPtrArray *grm_queue(const struct grm *grm)
{
    GPtrArray *queue = g_ptr_array_sized_new(grm->waiting.length);
    for (const GList *link = grm->waiting.head; link; link = link->next)
        g_ptr_array_add(queue, link->data);
    g_ptr_array_sort_with_data(queue, compare_priorities, (void *)grm);
    return queue;
}

static void set_stranded(struct grm *grm, struct app *app, bool stranded)
{
    grm->stranded += stranded - app->stranded;
    app->stranded = stranded;
    if (stranded)
        backlog_remove(grm, app);
}

static bool is_stranded(const struct grm *grm, const struct app *app)
{
    bool may_be_held = app->terms.after || rules_limit_users(&grm->rules);
    return !placement_is_possible(grm, app) || (may_be_held && site_holds(grm, app, NULL));
}

/* After a start or an end, limits and dependencies may hold other applications than they did. */
static void review_holds(struct grm *grm)
{
    site_count_holdings(grm);
    grm->site.has_dependents = false;
    for (GList *link = grm->waiting.head; link; link = link->next) {
        struct app *app = link->data;
        bool stranded = is_stranded(grm, app);
        grm->site.has_dependents |= app->terms.after && stranded;
        grm->site.changed |= stranded != app->stranded;
        set_stranded(grm, app, stranded);
        backlog_add(grm, app);
    }
}

/* One that shares its PEs may take that many times as long. */
static void assess(struct grm *grm, struct app *app)
{
    bool bounded = app->limit_ns && app->limit_ns < FOREVER / grm->rules.gang;
    app->estimate_ns = bounded ? app->limit_ns * grm->rules.gang : FOREVER;
    set_stranded(grm, app, is_stranded(grm, app));
    grm->site.has_dependents |= app->terms.after != NULL;
}

void grm_reconsider(struct grm *grm)
{
    meter_read(grm);
    grm->meter.up = grm->machine->state == MACHINE_UP ? grm->up.total : 0;
    grm->meter.fragmented = 0;
    grm->largest = placement_largest(grm, &grm->up);
    grm->hard_labels = false;
    for (unsigned i = 0; i < grm->labels->len; i++)
        grm->hard_labels |= g_array_index(grm->labels, struct label, i).hard;
    lanes_rebuild(grm);
    site_count_holdings(grm);
    for (GList *link = grm->waiting.head; link; link = link->next) {
        assess(grm, link->data);
        backlog_add(grm, link->data);
    }
    grm->freed = grm->upset = true;
    request_pass(grm);
}

/* A new one belongs near the tail, and one that runs again near the head. */
static void enqueue(GQueue *waiting, struct app *app)
{
    GList *before = waiting->tail, *after = waiting->head;
    while (before && ((struct app *)before->data)->apid > app->apid &&
           ((struct app *)after->data)->apid < app->apid) {
        before = before->prev;
        after = after->next;
    }
    bool from_tail = !before || ((struct app *)before->data)->apid < app->apid;
    g_queue_insert_after_link(waiting, from_tail ? before : after->prev, &app->link);
}

void grm_accept(struct grm *grm, struct app *app)
{
    meter_read(grm);
    const struct partition *partition = site_partition_of(&grm->site, app);
    if (partition && !app->limit_ns)
        app->limit_ns = partition->limit_ns;
    app->accepted = true;
    app->particular = placement_is_particular(grm, app);
    grm->particular += app->particular;
    grm->boxes += app_box(app) != NULL;
    assess(grm, app);
    enqueue(&grm->waiting, app);
    if (grm_is_reordered(grm))
        backlog_add(grm, app);
    g_ptr_array_add(grm->arrivals, app);
    request_pass(grm);
}

void grm_withdraw(struct grm *grm, struct app *app)
{
    if (!app->accepted)
        return;
    meter_read(grm);
    if (grm->rules.policy->leaving && !app->on_command_pe)
        grm->rules.policy->leaving(grm, app);
    app->accepted = false;
    backlog_remove(grm, app);
    grm->particular -= app->particular;
    grm->boxes -= app_box(app) != NULL;
    grm->meter.fragmented = 0;
    grm->freed = true;
    set_stranded(grm, app, false);
    g_queue_unlink(app->state == APP_RUNNING ? &grm->running : &grm->waiting, &app->link);
    if (app->state == APP_RUNNING && app->lane >= 0)
        lanes_give(grm, app);
    else if (app->state == APP_RUNNING && !app->on_command_pe)
        grm_reconsider(grm);
    if (!grm->waiting.length)
        clock_cancel(grm->machine->clock, &grm->site.wake);
    request_pass(grm);
}

static void launch(struct grm *grm, struct app *app)
{
    backlog_remove(grm, app);
    g_queue_unlink(&grm->waiting, &app->link);
    g_queue_push_tail_link(&grm->running, &app->link);
    if (rules_limit_users(&grm->rules))
        review_holds(grm);
    app_launch(app);
}

bool grm_start_among(struct grm *grm, struct app *app, int32_t lane, const struct ranges *among)
{
    AUTO_RANGES scratch = {0};
    if (grm->site.reservations->len)
        among = placement_unreserved(grm, app, among, &scratch);
    if (!placement_pick(grm, app, among, &app->place))
        return false;
    app->lane = lane;
    app->row = grm->lanes[lane].row;
    app->due_ns = due_from(app, grm->machine->clock->now);
    lanes_take(grm, app);
    if (grm->rules.policy->started)
        grm->rules.policy->started(grm, app);
    launch(grm, app);
    return true;
}

static bool start_by_migration(struct grm *grm, struct app *app, int32_t lane)
{
    time_ns copying;
    if (!grm->rules.migrate || grm->rules.scattered || !balancer_make_room(grm, app, lane, &copying))
        return false;
    bool started = grm_start_among(grm, app, lane, &grm->lanes[lane].free);
    g_assert(started);
    psched_delay(app, copying);
    return true;
}

bool grm_start_in(struct grm *grm, struct app *app, int32_t lane)
{
    return grm_start_among(grm, app, lane, &grm->lanes[lane].free) || start_by_migration(grm, app, lane);
}

bool grm_try_start(struct grm *grm, struct app *app)
{
    for (int32_t first = 0, end = 0; first < grm->lane_count; first = end) {
        for (; end < grm->lane_count && grm->lanes[end].row == grm->lanes[first].row; end++) {
            if (grm_start_among(grm, app, end, &grm->lanes[end].free))
                return true;
        }
        for (int32_t lane = first; lane < end; lane++) {
            if (start_by_migration(grm, app, lane))
                return true;
        }
    }
    return false;
}

/* After this, no policy meets it: it runs, or it is stranded. */
static void start_if_command(struct grm *grm, struct app *app)
{
    if (!app->on_command_pe || app->state != APP_QUEUED || !app->accepted || app->stranded)
        return;
    logical_pe pe = placement_command_pe(grm->machine, app->memory_bytes);
    const struct node *wanted = app->wanted_base >= 0 ? grm->machine->map[app->wanted_base] : NULL;
    if (wanted && wanted->role == ROLE_CMD && !wanted->down)
        pe = wanted->logical; /* one that a fault has driven from there goes anywhere */
    ranges_copy(&app->place, RANGES_OF(pe, 1));
    app->lane = -1;
    launch(grm, app);
}

static int32_t count_fragments(const struct grm *grm)
{
    const struct app *head = grm->rules.scattered || grm->rules.gang > 1 ? NULL : grm_head(grm);
    if (!head)
        return 0;
    int32_t free = 0, longest = 0;
    for (int32_t i = 0; i < grm->lane_count; i++)
        free += grm->lanes[i].free.total;
    for (int32_t i = 0; free >= head->size && i < grm->lane_count; i++)
        longest = MAX(longest, ranges_longest(&grm->lanes[i].free));
    return free >= head->size && longest < head->size ? free : 0;
}

static void start_what_fits(struct grm *grm)
{
    for (GList *next, *link = grm->upset ? grm->waiting.head : NULL; link; link = next) {
        next = link->next;
        start_if_command(grm, link->data);
    }
    for (unsigned i = 0; i < grm->arrivals->len; i++)
        start_if_command(grm, grm->arrivals->pdata[i]);
    struct site *site = &grm->site;
    bool by_pool = site->pools > 1 && !grm->rules.policy->sees_all_pools;
    for (int32_t pool = 0; pool < (by_pool ? site->pools : 1); pool++) {
        site->pool = by_pool ? pool : -1;
        grm->rules.policy->pass(grm);
    }
    site->pool = -1;
}

/* Reservations and think times end without any application's doing. */
static void schedule_wake(struct grm *grm)
{
    struct site *site = &grm->site;
    struct clock *clock = grm->machine->clock;
    time_ns when =
        MIN(site_next_opening(site, clock->now), site->wanted_ns > clock->now ? site->wanted_ns : TIME_NEVER);
    for (GList *link = site->has_dependents ? grm->waiting.head : NULL; link; link = link->next) {
        time_ns release = site_release_time(link->data);
        when = release > clock->now ? MIN(when, release) : when;
    }
    if (when < TIME_NEVER && grm->waiting.length)
        clock_schedule(clock, &site->wake, when);
    else if (event_scheduled(&site->wake))
        clock_cancel(clock, &site->wake);
}

void queue_wake(struct event *event)
{
    struct grm *grm = OWNER(event, struct grm, site.wake);
    grm->freed = true;
    request_pass(grm);
}

/* A start that brings its user to a limit takes others out of the queue, and the policy then looks again. */
static void run_policy(struct grm *grm)
{
    struct site *site = &grm->site;
    if (site->reservations->len)
        site->changed |= site_drop_reservations(site, grm->machine->clock->now);
    if (site->has_dependents || rules_limit_users(&grm->rules))
        review_holds(grm);
    do {
        grm->freed |= site->changed;
        grm->upset |= site->changed;
        site->changed = false;
        start_what_fits(grm);
    } while (site->changed);
    grm->freed = grm->upset = false;
    schedule_wake(grm);
    grm->meter.fragmented = count_fragments(grm);
    gang_review(grm);
}

void queue_pass(struct grm *grm)
{
    meter_read(grm);
    if (grm->machine->state == MACHINE_UP)
        run_policy(grm);
    for (unsigned i = 0; i < grm->arrivals->len; i++) {
        struct app *app = grm->arrivals->pdata[i];
        app->considered = true;
        backlog_add(grm, app);
        if (app->state == APP_QUEUED)
            machine_notify(grm->machine, (struct notice){.kind = NOTICE_APP_QUEUED, .app = app});
    }
    if (grm->arrivals->len)
        g_ptr_array_set_size(grm->arrivals, 0);
}
