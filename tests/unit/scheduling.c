/* Seeded storms over every policy and placement, checked after each event against plain models. */
#include "tests/unit/unit.h"

#include "kernel/boot.h"
#include "kernel/machine_file.h"
#include "kernel/proc/timed_app.h"
#include "kernel/sched/backlog.h"
#include "kernel/sched/plan.h"
#include "kernel/sched/psched.h"
#include "pe/names.h"
#include "pe/random.h"

enum { PES = 24, JOBS = 120 };

static const char *const policies[] = {"fcfs", "easy", "conservative", "sjf", "fairshare"};

struct storm {
    struct clock clock;
    struct machine *machine;
    struct grm *grm;
    struct random random;
    struct event act;
    bool rough;                    /* faults, reboots, kills, moves and labels */
    time_ns promised_ns[JOBS + 1]; /* by apid, or 0 */
};

static int32_t below(struct storm *storm, int32_t bound)
{
    return (int32_t)random_below(&storm->random, bound);
}

static void submit(struct storm *storm)
{
    static const char *const users[] = {"a", "b", "c"};
    struct timed_app *timed =
        timed_app_new(1 + below(storm, 1 + below(storm, PES)), (1 + below(storm, 60)) * SECOND);
    struct app *app = &timed->app;
    app->name = "job";
    app->user = users[below(storm, 3)];
    app->limit_ns = timed->run_ns + below(storm, 3) * 20 * SECOND;
    app->ideal = storm->grm->rules.ideal;
    app->unlogged = app->ends_in_time = app->restart = true;
    if (storm->rough) {
        timed->checkpoints = (struct checkpoints){below(storm, 2) * 7 * SECOND, SECOND};
        app->limit_ns *= below(storm, 10) > 0;
        app->label = app->size <= 8 && !below(storm, 5) ? name_intern("L") : NULL;
        app->wanted_base = app->size <= 4 && !app->label && !below(storm, 8) ? below(storm, 12) : -1;
    }
    grm_submit(storm->grm, app);
}

static void disturb(struct storm *storm)
{
    struct machine *machine = storm->machine;
    struct node *node = &machine->nodes[below(storm, below(storm, 8) ? PES : machine->count)];
    struct app *app = grm_find(storm->grm, storm->grm->apps->len - below(storm, 12));
    struct rules rules = storm->grm->rules;
    int32_t choice = below(storm, 24);
    if (choice == 0 && !node->broken)
        machine_fault_pe(machine, node, "panicked");
    else if (choice == 1)
        machine_reboot(machine);
    else if (choice == 2 && app && !app_has_ended(app))
        app_end(app, APP_KILLED, STATUS_KILLED, NULL);
    else if (choice == 3) {
        rules.policy = policy_find(policies[below(storm, G_N_ELEMENTS(policies))], NULL);
        rules.scattered = below(storm, 2);
        rules.gang = 1 + below(storm, 3);
        grm_set_rules(storm->grm, below(storm, 4) ? storm->grm->rules : rules);
    } else if (choice < 12 && storm->grm->running.length)
        psched_migrate(
            storm->grm,
            g_queue_peek_nth(&storm->grm->running, below(storm, (int32_t)storm->grm->running.length)),
            below(storm, PES), NULL);
}

static void act(struct event *event)
{
    struct storm *storm = OWNER(event, struct storm, act);
    submit(storm);
    if (storm->rough)
        disturb(storm);
    time_ns gap =
        below(storm, 3) ? below(storm, 15) * SECOND : below(storm, 500) * MICROSECOND * storm->rough;
    if (storm->grm->apps->len < JOBS)
        clock_schedule(&storm->clock, event, storm->clock.now + gap);
}

static void check_places(const struct grm *grm)
{
    uint32_t rows[MOST_GANG] = {0}, computing = 0;
    for (const GList *link = grm->running.head; link; link = link->next) {
        const struct app *app = link->data;
        uint32_t pes = 0;
        RANGES_EACH (&app->place, pe) {
            assert_false(pe >= grm->machine->pool_size || grm->machine->map[pe]->down);
            assert_true(!app->label || labels_at(grm->labels, pe));
            pes |= 1U << pe;
        }
        assert_int_equal(__builtin_popcount(pes), app->size);
        assert_true(app->wanted_base < 0 || app->wanted_base == app->place.runs->first);
        assert_false(rows[app->row] & pes);
        rows[app->row] |= pes;
        pes *= app->activity == ACTIVITY_REPLAYING;
        assert_false(computing & pes);
        computing |= pes;
    }
}

static void check_backlog(struct storm *storm)
{
    int32_t size = below(storm, PES + 1);
    struct backlog_filter filter = {size, below(storm, size + 1), below(storm, 100) * SECOND};
    g_autoptr(GPtrArray) queue = grm_queue(storm->grm);
    const struct app *found = NULL;
    for (unsigned i = 0; i < queue->len; i++) {
        const struct app *app = queue->pdata[i];
        if (!app->stranded && app->size <= size &&
            (app->size <= filter.long_size || app->estimate_ns <= filter.estimate_ns))
            assert_ptr_equal(found = backlog_next(storm->grm, found, filter), app);
    }
    assert_null(backlog_next(storm->grm, found, filter));
}

/* When it would fit if nothing else started, by the estimates. */
static time_ns earliest_fit(const struct grm *grm, const struct app *waiting)
{
    time_ns earliest = TIME_NEVER;
    for (const GList *end = grm->running.head; end; end = end->next) {
        time_ns when = ((const struct app *)end->data)->due_ns;
        AUTO_RANGES free = {0};
        ranges_add(&free, (struct range){0, PES});
        for (const GList *link = grm->running.head; link; link = link->next) {
            if (((const struct app *)link->data)->due_ns > when)
                ranges_remove_all(&free, &((const struct app *)link->data)->place);
        }
        if ((grm->rules.scattered || grm->rules.migrate ? free.total : ranges_longest(&free)) >=
            waiting->size)
            earliest = MIN(earliest, when);
    }
    return earliest;
}

/* EASY promises the head its first fit, and conservative promises everyone the first booking. */
static void note_promises(struct storm *storm)
{
    for (const GList *link = storm->grm->waiting.head; link; link = link->next) {
        const struct app *app = link->data;
        time_ns *promise = &storm->promised_ns[app->apid];
        if (!*promise && (app->booking || (!link->prev && !storm->grm->rules.policy->priority)))
            *promise = app->booking ? app->booking->start_ns : earliest_fit(storm->grm, app);
    }
}

static void run_checked(struct storm *storm)
{
    for (int events = 0; !clock_idle(&storm->clock); events++) {
        assert_true(events < 1000000);
        clock_run(&storm->clock, 1);
        check_places(storm->grm);
        if (grm_is_busy(storm->grm) || (!storm->grm->rules.ideal && events % 8))
            continue;
        check_backlog(storm);
        if (!storm->rough)
            note_promises(storm);
    }
}

static void check_ends(const struct storm *storm)
{
    time_ns active = 0;
    for (unsigned i = 0; i < JOBS; i++) {
        const struct timed_app *timed = OWNER(storm->grm->apps->pdata[i], struct timed_app, app);
        assert_true(timed->app.state == APP_KILLED ||
                    (timed->app.state == APP_EXITED && timed->saved_ns == timed->run_ns));
        assert_true(!storm->promised_ns[i + 1] || timed->app.start_ns <= storm->promised_ns[i + 1]);
        active += (timed->saved_ns + timed->lost_ns + timed->checkpointing_ns) * timed->app.size;
    }
    assert_true(meter_read(storm->grm)->active[ACTIVITY_REPLAYING] == active);
}

static void weather(uint64_t seed, bool rough)
{
    struct storm storm = {.random = {seed}, .act.fire = act, .rough = rough};
    struct params *params = machine_file_load("t3e:24", "", NULL);
    assert_true(params_set(params, "boot.time", "20s", "test", NULL));
    assert_true(
        params_set(params, "labels.L", rough && seed / 15 % 2 ? "16-23 hard" : "16-23", "test", NULL));
    clock_init(&storm.clock);
    storm.machine = machine_new((struct machine_setup){&storm.clock, params, "test", seed, 1}, NULL);
    storm.grm = storm.machine->grm;
    grm_set_rules(storm.grm,
                  (struct rules){policy_find(policies[seed % 5], NULL), seed % 3 == 1, seed % 3 == 2,
                                 rough ? 1 + below(&storm, 2) : 1, 10 * SECOND, !rough || below(&storm, 2)});
    clock_schedule(&storm.clock, &storm.act, 0);
    run_checked(&storm);
    for (node_id i = 0; i < storm.machine->count; i++)
        storm.machine->nodes[i].broken = false;
    labels_set(storm.grm->labels, "L", (struct range){16, 8}, false, NULL);
    machine_reboot(storm.machine);
    run_checked(&storm);
    check_ends(&storm);
    machine_free(storm.machine);
    clock_destroy(&storm.clock);
}

static void weather_all(bool rough)
{
    const char *wanted = getenv("T3E_SEEDS");
    for (uint64_t seed = 0, seeds = wanted ? strtoull(wanted, NULL, 10) : 60; seed < seeds; seed++) {
        print_message("seed %d\n", (int)seed);
        weather(seed, rough);
    }
}

TEST(backfilling_keeps_its_promises)
{
    weather_all(false);
}

TEST(every_job_ends_once_in_a_storm)
{
    weather_all(true);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(backfilling_keeps_its_promises),
                                       cmocka_unit_test(every_job_ends_once_in_a_storm)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
